"""Bring traces and goldens from an HTTP server into the user's cache."""
