# yaml-language-server: $schema=config.schema.json
# README.md, beside this file, explains every key.

cases: config/cases.csv
reference: llvmpipe

defaults:
  threshold: 0.99
  # For goldens from these drivers or their relatives. Give a row `normal` if its golden is from another GPU.
  tolerance: strict

backends:
  # Replays Vulkan traces. Not every distribution has GFXReconstruct, so the demo can do without.
  lavapipe:
    replayer: gfxreconstruct
    env: {MESA_VK_DEVICE_SELECT: '10005:0'}  # lavapipe's vendor and device
    renderer: llvmpipe
    optional: true

  # Naming one of Mesa's drivers selects Mesa, also where NVIDIA's driver is installed.
  llvmpipe:
    replayer: apitrace
    env: {GALLIUM_DRIVER: llvmpipe, LIBGL_ALWAYS_SOFTWARE: 1}
    renderer: llvmpipe

  # GL on top of Vulkan (lavapipe), so its captures are Vulkan captures.
  zink:
    replayer: apitrace
    env: {MESA_LOADER_DRIVER_OVERRIDE: zink, LIBGL_ALWAYS_SOFTWARE: 1, WAFFLE_PLATFORM: x11_egl}
    renderer: zink
