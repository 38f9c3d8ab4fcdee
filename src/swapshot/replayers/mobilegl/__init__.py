"""MobileGL's trace replayer."""
