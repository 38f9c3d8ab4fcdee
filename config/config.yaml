# yaml-language-server: $schema=config.schema.json
# README.md in this folder explains every key.

cases: config/cases.csv
# The backend whose pictures you trust. New goldens come from it, and `diagnose` compares other backends with it.
reference: llvmpipe

# Values for the cells that a row of the cases table leaves empty.
defaults:
  threshold: 0.99
  # Use `strict` if the goldens come from the same driver or a related one, and `normal` if they come from another GPU.
  tolerance: strict

backends:
  # This backend replays Vulkan traces. It is optional because not every distribution packages GFXReconstruct.
  lavapipe:
    replayer: gfxreconstruct
    env: {MESA_VK_DEVICE_SELECT: '10005:0'}  # lavapipe's vendor ID and device ID
    renderer: llvmpipe
    optional: true

  # Because GALLIUM_DRIVER is set, swapshot selects Mesa even if NVIDIA's driver is installed.
  llvmpipe:
    replayer: apitrace
    env: {GALLIUM_DRIVER: llvmpipe, LIBGL_ALWAYS_SOFTWARE: 1}
    renderer: llvmpipe

  # Zink runs GL on top of Vulkan, here on lavapipe, so RenderDoc captures its Vulkan calls.
  zink:
    replayer: apitrace
    env: {MESA_LOADER_DRIVER_OVERRIDE: zink, LIBGL_ALWAYS_SOFTWARE: 1, WAFFLE_PLATFORM: x11_egl}
    renderer: zink
