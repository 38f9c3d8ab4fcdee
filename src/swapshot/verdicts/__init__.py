"""The verdict on each pair, what changed since a baseline, and whether that lets a merge through."""
