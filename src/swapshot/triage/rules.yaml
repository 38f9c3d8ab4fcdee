# What swapshot knows about failures. A workspace's config/triage.yaml has the same form; see docs/reference/failures.md.
# Where several rules match one line, the first wins.

rules:
  # The trace file
  - kind: trace-unreadable
    blame: config
    match:
      - '^error: failed to open (?!/dev/|drm )'
      - '^error: could not open .* for reading'
      - 'in_file\w*\.cpp,\d+: Failed to open '
      - 'Failed to open [^:]*\.(?:pat|trace|gfxr)\b'
      - 'Permission to access file: .* is denied'
    remedy: Correct the trace's path. On Android, also give the replayer access to storage.

  - kind: trace-damaged
    blame: trace
    match:
      - '^The trace is cut short'  # an adapter's words
      - 'error: unknown event -?\d+'
      - 'error: \(\w+\) unknown call detail'
      - 'error: unknown type -?\d+'
      - 'error: unexpected type -?\d+'
      - 'error: zstd decompression failed'
      - 'seems to be an invalid trace file'
      - 'Failed to read first chunk'
      - 'Incomplete block at end of file'
      - 'Failed to read (?:file header|[\w -]+ block)'
      - 'invalid four character code'
      - '(?i)file is corrupt'
      - 'funcId \d+ is out of range'
      - 'unsupported trace format version \d{3}'  # no tracer is that new
      - 'Unsupported file format version\D{0,3}\d{3}'
      - 'trace_file_brotli\.cpp.*Assertion'  # Brotli has no signature, so apitrace takes any strange file for it
    remedy: &compare >-
      Compare the file's checksum with the original's (it may be truncated, or a Git LFS pointer), or record it again.

  - kind: trace-damaged
    blame: trace
    survivable: true  # the recording of a program that crashed ends so too
    match: 'unexpected end of file while reading trace'
    remedy: *compare

  # The tracer's own warnings
  - kind: trace-unsupported
    blame: trace
    match:
      - 'apitrace: warning: .*user (?:memory )?arrays .*(?:not|longer) supported'
      - 'apitrace: warning: .*trace will be incorrect'
    remedy: apitrace could not record these vertex arrays. Record again with the arrays in buffer objects.

  - kind: trace-unsupported
    blame: trace
    survivable: true
    match: ['apitrace: warning: \w+ not fully supported', 'apitrace: warning: .*MAP_\w+_BIT\S* unsupported']
    remedy: >-
      apitrace does not record what is written to this kind of mapping.
      Hide that extension from the program, and record again.

  - kind: replayer-too-old
    blame: replayer
    match:
      - 'unsupported trace format version'
      - 'Unsupported file format version'
      - 'replayer likely too old'
      - 'Required replayer version is'
    remedy: Upgrade the replayer to at least the version that recorded the trace.

  # paretrace's own set-up
  - kind: egl-config-rejected
    blame: config
    match: 'Failed EGL sanity check'
    when: ['EGL_SAMPLES: +-1', 'No stored EGL config for this tid']
    remedy: >-
      The trace stores no EGL config, and paretrace's default of -1 samples can never pass. Replay with `-msaa 0`
      (JSON `"msaa": 0`), and with `-noscreen` in place of `-offscreen` if the trace has no window.
      swapshot does so by itself unless the case's `options` say otherwise.

  - kind: egl-config-rejected
    blame: config
    match: 'No suitable EGL configuration found'
    remedy: >-
      The driver has no EGL config with as many bits or samples as the recorded one. For 32-bit depth, ask for 24
      (JSON `"depthBits": 24`; in a case's `options`, `depthBits=24`). Or lower `colorBitsRed` and the other colour
      options to 8, or `msaa` to 0.

  - kind: egl-config-rejected
    blame: config
    match: 'Failed EGL sanity check'
    remedy: >-
      Ask for a config that the device offers: `-msaa 0` (JSON `"msaa": 0`; in a case's `options`, `msaa=0`) or a sample
      count that it has, or other bit depths with `-overrideEGL`. A trace with no window needs `-noscreen -msaa 0`,
      without `-offscreen`.

  - kind: offscreen-zero-size
    blame: config
    match: ['Offscreen Framebuffer incomplete: FBO ?\d+, (?:0 x \d+|\d+ x 0\b)', 'requires MSAA = -1']
    remedy: >-
      The trace has no window for `-offscreen` to take its size from. Replay with `-noscreen -msaa 0` and without
      `-offscreen` (JSON `"noscreen": true, "msaa": 0, "offscreen": false`). In swapshot, remove `offscreen` from the
      case's `options`.

  # The target
  - kind: no-display
    blame: config
    match:
      - '(?i)unable to open display'
      - '(?i)unable to initialize EGL display'
      - 'waffle_display_connect failed'
      - 'error: unable to get EGL display'
      - 'Failed to create a window for use with surface creation'
    remedy: >-
      Install Xvfb or set DISPLAY, or give paretrace `-noscreen`. With WAFFLE_PLATFORM, eglretrace must be a build with
      waffle, and gbm needs a render node and wayland a compositor. `swapshot doctor` checks the backend.

  - kind: context-unavailable
    blame: config
    match:
      - 'error: failed to create .{1,60} context'
      - 'waffle_context_create failed'
      - 'context mismatch: expected'
      - 'GLXBadFBConfig'
      - 'error: failed to create OpenGL visual'
      - 'error: waffle_config_choose failed'
      - 'error: waffle_display_supports_context_api failed'
      - 'Failed to create GLES \(\d+\) context'
      - 'EGL (?:pbuffer|context) creation failed'
    remedy: Replay on a backend that offers this GL version, and unset overrides such as MESA_GL_VERSION_OVERRIDE.

  - kind: tool-missing
    blame: config
    match: ['error: unavailable function eglGetProcAddress']
    remedy: eglretrace opens libEGL.so and libGLESv2.so by those names. On Debian, install libegl-dev and libgles-dev.

  - kind: library-missing
    blame: config
    survivable: true  # a child process, or a driver that is not the one in use
    match:
      - 'error while loading shared libraries: '
      - 'symbol lookup error: '
      - 'java\.lang\.UnsatisfiedLinkError: '
      - 'CANNOT LINK EXECUTABLE'
      - 'dyld\S*: Library not loaded: '
      - 'failed to load MobileGL: '
      - 'error: couldn''t find libGL\.so'
      - 'version `[\w.]+'' not found \(required by '
    remedy: Install the library that is missing, or build the replayer, driver or layer against this machine's libraries.

  - kind: gpu-absent
    blame: config
    match: ['The override will not be applied', 'vkCreateInstance returned error value VK_ERROR_INCOMPATIBLE_DRIVER']
    remedy: Choose a Vulkan driver and a `--gpu` that this machine has. `swapshot doctor` lists its devices.

  - kind: bad-option
    blame: config
    match:
      - 'Invalid command-line setting'
      - 'Ignoring (?:invalid screenshot frame range|unrecognized screenshot format)'
      - 'Screenshot could not be created'
    remedy: Check the replayer's arguments against its `--help`. In swapshot they come from `args` and `options`.

  - kind: bad-argument
    blame: config
    match: ['^Unknown argument: ', '^\S*retrace\S*: unrecognized option ']
    remedy: Check the replayer's arguments against its `--help`. In swapshot they come from `args` and `options`.

  - kind: no-picture
    blame: config
    survivable: true
    match: 'retrace completed but did not create expected snapshot'
    remedy: Choose a target_call at which a context is current and a framebuffer is bound, such as a draw.

  - kind: window-in-use
    blame: replayer
    match: 'VK_ERROR_NATIVE_WINDOW_IN_USE_KHR that does not match.*Replay cannot continue'
    remedy: >-
      The trace makes a second surface, and the replayer has only one window on Android. Replay one surface with
      `--surface-index`, or none with `--swapchain offscreen`.

  - kind: feature-missing
    blame: config
    blame_with_layer: layer
    match:
      - 'error: unavailable function \w+'
      - 'Mandatory extension \S+ not supported'
      - 'Function \S+ not available on replay'
      - 'hardware unsupported or incompatible'
      - '(?<!capture file: )VK_ERROR_(?:EXTENSION|FEATURE)_NOT_PRESENT.*Replay cannot continue'
    remedy: Replay on a GPU, driver or layer that has this feature, or skip the case on this backend.

  - kind: shader-build-failed
    blame: layer
    survivable: true
    match: 'LIBGL: FPE .*(?:compile|link) failed'  # shaders that gl4es wrote itself
    remedy: >-
      The layer generated a shader that the driver refuses.
      Report it to the layer's developers, with the driver's message.

  - kind: shader-build-failed
    blame: trace
    survivable: true
    match:
      - 'warning: compilation failed'
      - 'warning: link failed'
      - 'Error in compiling shader \d+'
      - 'Error in linking program \d+'
    remedy: >-
      Record again with portable shaders and no program binaries. If the shader builds without the translation layer,
      report it to the layer's developers.

  - kind: layer-crash
    blame: layer
    match: ['/[A-Z]+\]: .*Assertion failed', 'MobileGL.*Assertion failed']
    remedy: Try the layer's other backend, bisect its builds, and report the assertion.

  - kind: gpu-fault
    blame: driver
    match:
      - 'IOCTL_KGSL_\w+\) failed: errno 35'
      - '\bEGL_CONTEXT_LOST\b'
      - '(?<!capture file: )VK_ERROR_DEVICE_LOST'
      - 'GPU device lost error'
      - '(?:amdgpu|radeon|radv\S*): The CS has been (?:rejected \(-125\)|cancelled)'
      - 'amdgpu.* ring \S+ timeout'
      - 'GPU HANG: ecode'
      - 'Failed to submit batchbuffer: Input/output error'
      - 'NVRM: Xid \S+ (?:8|13|31|32|43|69|79|109),'
      - '(?i)GPU (?:hang detected|lockup)'
      - 'gpu sched timeout'
      - '(?i)zink: DEVICE LOST'
    remedy: The GPU hung and was reset. Reboot, narrow the trace to one draw, and report it to the vendor.

  # The device
  - kind: system-server-crash
    blame: device
    any_process: true
    match: ['Fatal signal \d+.*\(system_server\)', '\bF[ /]system_server\b', '>>> system_server <<<']
    remedy: Android's system server crashed. Reboot the device and replay.

  # MobileGL had a working context by then, so the device did not take the surface away at start-up.
  - kind: surface-lost
    blame: layer
    match: ['EGL surface creation failed: 0x300[bB]', 'Vulkan error \(?-1000000001', 'VK_ERROR_SURFACE_LOST_KHR']
    when: 'OpenGL ES capabilities:'
    remedy: The surface was lost after the layer had started, so suspect the layer. Report it with the replay's log.

  - kind: angle-surface-lost
    blame: device
    match: ['EGL surface creation failed: 0x300[bB]', 'Vulkan error \(?-1000000001']
    remedy: &wake Wake and unlock the screen, lock its rotation, and replay.

  - kind: angle-surface-lost
    blame: device
    match: 'VK_ERROR_SURFACE_LOST_KHR'
    when: '\bANGLE\b'
    remedy: *wake

  - kind: surface-lost
    blame: device
    match:
      - 'BufferQueue has been abandoned'
      - 'error queuing buffer to SurfaceTexture, -19'  # the app's side of it
      - '(?<!capture file: )VK_ERROR_SURFACE_LOST_KHR'
      - '(?<!capture file: )VK_ERROR_OUT_OF_DATE_KHR'
    remedy: *wake

  - kind: out-of-memory
    blame: device
    blame_on_host: config
    match:
      - '(?:lowmemorykiller|lmkd).*Kill '''
      - '(?:lowmemorykiller|lmkd).*Killing '''
      - '(?:lowmemorykiller|lmkd).*Reclaim '''
      - 'reason=\d+ \(LOW_MEMORY\)'
      - '^The app was killed for lack of memory'  # from android/evidence.py
      - 'Out of memory: Killed process \d+ \(\w*(?:retrace|trace_)'
      - 'error: failed to allocate \d+ bytes'
      - '(?i)out of memory error'
      - '(?<!capture file: )VK_ERROR_OUT_OF_(?:DEVICE|HOST)_MEMORY.*Replay cannot continue'
      - 'std::bad_alloc''?$'
    remedy: Free memory or run fewer jobs at once, trim the trace, or set `capture` to `never`.

  - kind: install-failed
    blame: device
    match:
      - 'INSTALL_FAILED_INSUFFICIENT_STORAGE'
      - 'failed to (?:copy|install) .*No space left'
      - 'failed to install .*not enough space'
    remedy: Free storage on the device.

  - kind: install-failed
    blame: config
    match: 'INSTALL_FAILED_(?:UPDATE_INCOMPATIBLE|VERSION_DOWNGRADE)'
    remedy: The installed app is newer or has another signature. Uninstall it first.

  - kind: install-failed
    blame: config
    match: 'INSTALL_FAILED_DEPRECATED_SDK_VERSION'
    remedy: Install with `adb install --bypass-low-target-sdk-block`.

  - kind: device-unreachable
    blame: device
    match: ['device unauthorized', 'device still authorizing']
    remedy: Unlock the device and allow USB debugging from this computer.

  - kind: device-unreachable
    blame: device
    match:
      - 'device ''[^'']*'' not found'
      - 'error: device not found'
      - 'device offline'
      - 'no devices/emulators found'
      - 'Connection lost to remote server'
    remedy: Reconnect the device, and check that `adb devices` lists it as `device`.

  - kind: device-unavailable
    blame: device
    match: '\bdevice-unavailable\b'
    remedy: Reconnect or reboot the device, and check that `adb get-state` says `device`.

  - kind: install-failed
    blame: config
    match: ['INSTALL_(?:PARSE_)?FAILED_[A-Z]', 'adb: failed to install ', 'failed to copy .*: remote ']
    remedy: Use an APK that suits the device's Android version and ABI, allow installs over USB, and check the path.

  - kind: capture-attach-failed
    blame: config
    match: ['Couldn''t make JDWP connection', 'Failed to inject using JDWP']
    remedy: Use a debuggable build of the app, and close Android Studio and any other debugger.

  # Certainly fatal, but silent on whose fault it is
  - kind: java-exception
    blame: unknown
    survivable: true
    match: 'AndroidRuntime.*\.[A-Z]\w*(?:Exception|Error)\b'
    when: 'FATAL EXCEPTION'
    remedy: Report the exception to the app's developers; `adb logcat -b crash -d` has its stack.

  - kind: unknown
    blame: unknown
    survivable: true
    match: ['\[c\d+,f\d+\] \S', 'Replay cannot continue']
    remedy: The replayer gave up with this message. If you know its cause, add a rule to config/triage.yaml.

noise:
  - 'does not match the result from the capture file(?!.*Replay cannot continue)'
  - 'libEGL warning|avc: +denied|^\d+: message: |^\d+ (?:@\d+ )?\w+\(.*\)'
  - 'warning: context mismatch'  # a compatible context took its place

finished:
  - 'Rendered \d+ frames in'
  - 'Frame cnt = \d+'
  - 'Never rendered anything'
  - '(?:Replay|Measured|Measurement range) FPS: '

fatal:
  - 'Fatal signal \d+'
  - '(?i)(?:^|\d |: )Segmentation fault'
  - '(?:^|\d )Aborted(?: \(core dumped\)|$|  )'
  - '(?i)(?:abort|Bus error|Illegal instruction|Floating point exception|Trace/breakpoint trap) +\(core dumped\)'
  - '(?:^|\d )Bus error(?:$|  )'
  - '(?:^|\d )Illegal instruction(?:$|  )'
  - 'killed by SIG[A-Z]+'
  - 'was killed by signal \d+'
  - 'terminated (?:with|by) (?:signal \d+|(?:signal )?SIG[A-Z]+)'
  - 'died with <Signals\.SIG'
  - 'apitrace: warning: caught exception 0xc'  # on Windows
  - '^The app crashed'  # from android/evidence.py
  - 'exited due to signal (?!9\b)\d+'
  - 'APP CRASH\(NATIVE\)'
  - '(?:^|\d )Killed(?:$|  )'
  - '(?i)(?:retrace|replay\w*|process|command\b.*) timed out'
  - '(?i)timed out after \d+(?:\.\d+)? ?s'
  - '(?i)^(?:error: )?timeout\b(?:: [a-z]+ | after | expired| reached)'
  - 'ANR in '

layers:
  - 'LIBGL: Initialising gl4es'
  - '(?:^|[ /\[])MobileGL(?:ues|TraceRunner)?\b(?![/.-])'
  - 'MOBILEGL_TRACE_GL_'
  - '^\[[\d:. -]+\] \[(?:Android|Linux|Windows) [^\]]*/INFO\]: '
  - '(?i)renderer.{0,12}\b(?:ANGLE|zink|gl4es)\b'

facts:
  - name: gpu
    match:
      - 'Renderer Name: +(.+)'
      - '^(?:OpenGL )?Renderer: +(.+)'
      - 'GL_RENDERER ?[:=] *(.+)'
      - 'renderer string: (.+)'
      - 'Activating new GL context: [^/]+ / (.+?) / '
  - name: vendor
    match: ['Renderer Vendor: +(.+)', '^Vendor: +(.+)', 'GL_VENDOR ?[:=] *(.+)']
  - name: driver
    match:
      - '(?:Renderer|Driver) Version: +(.+)'
      - '^Version: (OpenGL.+)'
      - 'GL_VERSION ?[:=] *(.+)'
      - 'OpenGL version string: (.+)'
      - 'Activating new GL context: [^/]+ / .+? / (.+)'
      - 'Driver Path +: (.+)'
  - name: os
    match: ['Build fingerprint: ''(.+)''', 'Operating System: +(\S.*)', '^Win[\d.]+-(?:32|64)$']

# The first entry that fits a frame decides.
owners:
  - owner: skip  # CodeXL's pass-through wrappers
    paths: ['*/spies/*', '*/spies64/*', '*/amdtopen?lserver/*']
  - owner: replayer
    modules: ['*glretrace*', 'libretrace*', '*paretrace*', '*gfxrecon*', '*renderdoc*', 'mobilegl_trace_replay*']
    functions: [
      'retrace_*', 'retrace::*', 'glretrace::*', 'glstate::*', 'glws::*', 'trace::Parser::*', 'retracer::*',
      'gfxrecon::*', 'WrappedOpenGL::*', 'WrappedVulkan::*',
    ]
  - owner: layer
    modules: ['libMobileGL*', 'libgl4es*', 'libng_gl4es*', 'lib*_angle.*', 'zink*', 'libEGL.dll', 'libGLESv2.dll']
    functions: ['gl4es_*', 'MobileGL::*', 'zink_*']
  - owner: skip
    modules: [
      'libc.*', 'libc-*', 'libm.*', 'libdl.*', 'libpthread*', 'libc++*', 'libstdc++*', 'libgcc_s*', 'ld-*', 'linker*',
      'linux-vdso*', '?vdso?', 'libasan*', 'libclang_rt*', 'libart*', 'libbase.so', 'liblog.so', 'libutils.so',
      'libsigchain*', 'app_process*', '*.oat', '*.odex', '*.vdex', '*.jar', '*jit-cache*', 'ntdll*', 'kernel32*',
      'kernelbase*', 'vcruntime*', 'msvc*', 'ucrtbase*', 'libsystem_*', 'libdyld*', dyld, 'libobjc*',
    ]
    paths: ['*sysdeps/*', '*nptl/*', '*/glibc*', '*/libstdc++*', '/usr/include/*', '*libsanitizer/*', '*malloc.c:*']
    functions: [
      abort, raise, gsignal, malloc, calloc, realloc, free, memcpy, memmove, memset, strlen, 'malloc_*', '_int_*',
      '__GI_*', '__libc_*', '__assert*', '__mem*', '__str*', '__pthread_*', '__cxa_*', '__cxxabi*', '__gnu_cxx::*',
      'std::*', 'operator new*', 'operator delete*', start_thread, _start,
    ]
  - owner: driver
    modules: [
      'libGLES_*', 'libGLESv2_*', 'libGLESv1_CM_*', 'libEGL_*', 'libGLX_*', 'libmali*', 'libllvm-*', 'libLLVM.*',
      'libgsl*', 'libadreno*', 'vulkan.*.so', '*_dri.so', 'libgallium*', 'libvulkan_*', 'libdrm_*', 'libnvidia-*',
      'nvoglv*', 'nvopencl*', 'amdocl*', 'libamdocl*', 'amdvlk*', 'atio*', 'ig*icd*', 'igdrcl*', 'igvk*', 'libsrv_um*',
      'libIMGegl*', GLEngine, GLRendererFloat, '*GLDriver*', AppleMetalOpenGLRenderer, 'AGXMetal*',
    ]
  # Folder names come after module names: a replayer or a driver may lie in any folder.
  - owner: layer
    paths: ['*gl4es*/src/*', '*gl4es*/libGL.so*', '*/libANGLE/*', '*/drivers/zink/*', '*MobileGL*/*.cpp:*']
  - owner: driver
    paths: [
      '/vendor/*', '/system/vendor/*', '*/DriverStore/*', '*src/gallium/*', '*src/mesa/*', '*/mesa*/src/*',
      '*src/amd/*', '*src/intel/*', '*src/freedreno/*', '*src/panfrost/*', '*src/broadcom/*', '*src/nouveau/*',
      '*src/compiler/nir/*', '*src/compiler/glsl/*',
    ]
    functions: ['_mesa_*']
  - owner: replayer
    paths: ['retrace/*.cpp:*', '*/retrace/*.cpp:*', '*/retracer/*.cpp:*', '*lib/trace/trace_*', '*/renderdoc/*.cpp:*']
  - owner: dispatcher  # skipped where the system keeps it
    modules: [
      'libEGL.so*', 'libGL.so*', 'libGLX.so*', 'libOpenGL.so*', 'libGLESv?.so*', 'libGLESv1_CM.so*', 'libGLdispatch*',
      'libglapi*', 'libvulkan.so*', 'libOpenCL.so*', 'opengl32.dll', 'opencl.dll', 'vulkan-1.dll',
      opengl32, libGL.dylib,
    ]
