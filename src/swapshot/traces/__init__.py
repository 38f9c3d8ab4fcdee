"""Trace files: unpacking them, reading their calls and finding their swaps."""
