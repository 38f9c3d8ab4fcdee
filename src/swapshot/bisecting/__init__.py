"""Find the commit at which pairs began to fail."""
