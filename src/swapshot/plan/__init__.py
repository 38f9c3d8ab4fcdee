"""From the corpus to the spec and digest of every step, and back from records to what is current."""
