"""Programs that `launch` runs in RenderDoc's interpreter. They import only `renderdoc` and the standard library.

Each is named `file.function`, takes `(tell, **arguments)`, and calls `tell(**facts)` as soon as it knows them.
"""
