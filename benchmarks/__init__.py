"""Each module's `measure()` gives rows of what was measured, its target and the result."""
