"""Replayers, and the places where they run."""
