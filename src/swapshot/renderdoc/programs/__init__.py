"""Programs that `launch` runs in RenderDoc's interpreter. They import only `renderdoc` and the standard library.

Each defines `main(tell, **arguments)`, and says what it learns through `tell(**facts)` as soon as it knows it.
"""
