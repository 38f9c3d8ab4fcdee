"""Replay GL traces on every backend, capture the frame and judge the picture."""
