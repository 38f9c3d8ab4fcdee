"""RenderDoc as a replayer, whose trace is a capture."""
