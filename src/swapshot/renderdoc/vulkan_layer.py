"""Register RenderDoc's Vulkan layer for our own replays alone, with no root and no change to the user's files."""

from pathlib import Path

from swapshot.host.user_cache import own_cache
from swapshot.records.files import digest_of, write_json

_NAME = "VK_LAYER_RENDERDOC_Capture"
_ENTRY_POINTS = ("GetInstanceProcAddr", "GetDeviceProcAddr", "NegotiateLoaderLayerInterfaceVersion")
_BEFORE_AN_INSTANCE = "EnumerateInstanceExtensionProperties"


def registered(library: Path) -> Path:
    """A folder for XDG_CONFIG_DIRS, in which the Vulkan loader finds this library as an implicit layer."""
    layer = {
        "name": _NAME,
        "description": "RenderDoc, as swapshot loads it",
        "type": "GLOBAL",
        "library_path": str(library),
        "api_version": "1.4.0",  # the loader warns of a layer that is older than the program asks for
        "implementation_version": "1",
        "functions": {f"vk{name}": f"{_NAME}{name}" for name in _ENTRY_POINTS},
        "pre_instance_functions": {f"vk{_BEFORE_AN_INSTANCE}": f"{_NAME}{_BEFORE_AN_INSTANCE}"},
        "instance_extensions": [{"name": "VK_EXT_debug_utils", "spec_version": "1"}],
        "enable_environment": {"ENABLE_VULKAN_RENDERDOC_CAPTURE": "1"},
        "disable_environment": {"SWAPSHOT_NO_VULKAN_CAPTURE": "1"},  # the loader insists on one
    }
    folder = own_cache() / f"vulkan-layer-{digest_of(layer)}"
    if not (manifest := folder / "vulkan/implicit_layer.d/renderdoc.json").is_file():
        write_json(manifest, {"file_format_version": "1.1.2", "layer": layer})
    return folder
