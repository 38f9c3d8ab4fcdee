"""RenderDoc: finding it, capturing a frame with it and replaying a capture. Its Python API never enters this process."""
