"""Register RenderDoc's Vulkan layer for our own replays alone, with no root and no change to the user's files."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from swapshot.host.user_cache import own_cache
from swapshot.records.files import digest_of, write_json

_PREFIX = "VK_LAYER_RENDERDOC_Capture"  # of the library's entry points
_ENTRY_POINTS = ("GetInstanceProcAddr", "GetDeviceProcAddr", "NegotiateLoaderLayerInterfaceVersion")
_BEFORE_AN_INSTANCE = "EnumerateInstanceExtensionProperties"
_ENABLE = {"ENABLE_VULKAN_RENDERDOC_CAPTURE": "1"}
_LAYERS = "vulkan/implicit_layer.d"
_REGISTRIES = ("/etc", "/usr/share", "/usr/local/share", "~/.local/share")  # where RenderDoc's installers put it
_MORE_REGISTRIES = ("XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS")  # which the loader reads


def layer_variables(library: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """With these, the Vulkan loader takes this library as its layer, and no other copy of RenderDoc."""
    named = filter(None, ":".join(inherited.get(name, "") for name in _MORE_REGISTRIES).split(":"))
    registries = [*map(os.path.expanduser, _REGISTRIES), *named]
    manifests = (path for folder in registries for path in Path(folder, _LAYERS).glob("renderdoc*.json"))
    texts = " ".join(path.read_text(errors="replace") for path in manifests if os.access(path, os.R_OK))
    others_off = dict.fromkeys(re.findall(r"DISABLE_VULKAN_RENDERDOC_CAPTURE\w*", texts), "1")
    folders = f"{_registered(library)}:{inherited.get('XDG_CONFIG_DIRS') or '/etc/xdg'}"
    return _ENABLE | others_off | {"XDG_CONFIG_DIRS": folders}


def _registered(library: Path) -> Path:
    layer = {
        "name": "VK_LAYER_SWAPSHOT_RenderDoc",  # of two layers with one name, the loader may take either
        "description": "RenderDoc, as swapshot loads it",
        "type": "GLOBAL",
        "library_path": str(library),
        "api_version": "1.4.0",  # the loader warns of a layer that is older than the program asks for
        "implementation_version": "1",
        "functions": {f"vk{name}": f"{_PREFIX}{name}" for name in _ENTRY_POINTS},
        "pre_instance_functions": {f"vk{_BEFORE_AN_INSTANCE}": f"{_PREFIX}{_BEFORE_AN_INSTANCE}"},
        "instance_extensions": [{"name": "VK_EXT_debug_utils", "spec_version": "1"}],
        "enable_environment": _ENABLE,
        "disable_environment": {"SWAPSHOT_NO_VULKAN_CAPTURE": "1"},  # the loader insists on one
    }
    folder = own_cache() / f"vulkan-layer-{digest_of(layer)}"
    if not (manifest := folder / _LAYERS / "renderdoc.json").is_file():
        write_json(manifest, {"file_format_version": "1.1.2", "layer": layer})
    return folder
