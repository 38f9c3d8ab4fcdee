"""What `launch` runs in RenderDoc's interpreter. It imports only `renderdoc` and the standard library.

The qrenderdoc of an official archive embeds Python 3.6, so these files keep to that, and quote their annotations.
A function of `replay` takes `(tell, **arguments)`, and calls `tell(**facts)` as soon as it knows them.
"""
