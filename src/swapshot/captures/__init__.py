"""What becomes of a capture after the replay: it is delivered with a manifest, and then judged."""
