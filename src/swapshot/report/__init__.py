"""The files and terminal output that show the verdicts."""
