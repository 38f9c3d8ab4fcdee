"""A RenderDoc capture is made, delivered with a manifest, and then judged."""
