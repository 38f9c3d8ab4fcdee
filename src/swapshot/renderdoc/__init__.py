"""RenderDoc: finding it, capturing with it and replaying a capture. Its Python API never enters this process."""
