"""This machine: child processes, its X display and its GL libraries."""
