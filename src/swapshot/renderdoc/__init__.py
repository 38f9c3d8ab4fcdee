"""RenderDoc: finding it, capturing a frame with it and replaying a capture. Its module never enters this process."""
