"""patrace's replayer."""
