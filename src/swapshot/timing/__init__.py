"""Whether one backend is slower than another."""
