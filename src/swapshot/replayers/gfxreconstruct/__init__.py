"""GFXReconstruct's replayer of Vulkan traces."""
