"""A case's `options` for paretrace. They have the names of its JSON parameters, which it ignores if misspelt."""

from swapshot.replayers.options import KnownOptions

_SWITCHES = (
    "noscreen",
    "offscreen",
    "multithread",
    "debug",
    "forceSingleWindow",
    "finishBeforeSwap",
    "flushWork",
    "runAllCalls",
    "overrideFailOnShaderError",
    "removeUnusedVertexAttributes",
    "storeProgramInformation",
    "dmaSharedMem",
)
_NUMBERS = (
    "msaa",
    "overrideMSAA",
    "colorBitsRed",
    "colorBitsGreen",
    "colorBitsBlue",
    "colorBitsAlpha",
    "depthBits",
    "stencilBits",
    "forceAnisotropicLevel",
    "forceVRS",
    "singlesurface",
    "fpslimit",
    "eglSurfaceCompressionFixedRate",
    "eglImageCompressionFixedRate",
    "glesTextureCompressionFixedRate",
)

# Parameters that paretrace knows and a case may not give, by how their names start.
_REFUSED = {
    ("script", "perf"): "it starts other programs or counters",
    ("snapshot", "frames"): "use the column `target_call` or `target_swap`",
    ("file",): "use the column `trace`",
    ("overrideResolution", "overrideWidth", "overrideHeight"): "use the columns `width` and `height`",
    ("width", "height"): "use the columns `width` and `height`",
    ("loop", "preload", "callStats", "collectors", "instrumentation"): "it is for benchmarks",
    ("step",): "it waits for keys to be pressed",
    ("loadShaderCache", "saveShaderCache", "cacheOnly"): "the driver under test must compile the shaders",
    ("threadId", "landscape"): "paretrace documents it, but never reads it",
}

OPTIONS = KnownOptions(replayer="paretrace", switches=_SWITCHES, numbers=_NUMBERS, refused=_REFUSED)
