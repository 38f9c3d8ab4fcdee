"""A program that prints, as JSON, the Vulkan devices that its environment offers."""

import contextlib
import json
import os
from ctypes import CDLL, byref, c_uint32, c_void_p, create_string_buffer

INSTANCE_CREATE_INFO = (c_uint32 * 16)(1)  # its type, and zeros
MOST = 64
PROPERTIES_BYTES, DEVICE_NAME_AT = 1024, 20


def devices(vulkan: CDLL) -> list[str]:
    instance, count, found = c_void_p(), c_uint32(MOST), (c_void_p * MOST)()
    if vulkan.vkCreateInstance(INSTANCE_CREATE_INFO, None, byref(instance)):
        return []
    if vulkan.vkEnumeratePhysicalDevices(instance, byref(count), found) < 0:
        return []
    names = []
    for device in found[: count.value]:
        properties = create_string_buffer(PROPERTIES_BYTES)
        vulkan.vkGetPhysicalDeviceProperties(c_void_p(device), properties)
        names.append(properties.raw[DEVICE_NAME_AT:].partition(b"\0")[0].decode(errors="replace"))
    return names


if __name__ == "__main__":
    with contextlib.suppress(OSError):
        loader = CDLL("libvulkan.so.1")
        print("\n" + json.dumps({"devices": devices(loader)}), flush=True)
    os._exit(0)  # some drivers crash in their exit handlers
