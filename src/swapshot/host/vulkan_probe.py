"""A program that prints, as JSON, the Vulkan devices and layers that its environment offers."""

import contextlib
import json
import os
from ctypes import CDLL, byref, c_uint32, c_void_p, create_string_buffer

INSTANCE_CREATE_INFO = (c_uint32 * 16)(1)  # its type, and zeros
MOST = 64
LAYER_BYTES, PROPERTIES_BYTES, DEVICE_NAME_AT = 520, 1024, 20


def text_at(raw: bytes, start: int) -> str:
    return raw[start:].partition(b"\0")[0].decode(errors="replace")


def layers(vulkan: CDLL) -> list[str]:
    count, found = c_uint32(MOST), create_string_buffer(MOST * LAYER_BYTES)
    vulkan.vkEnumerateInstanceLayerProperties(byref(count), found)
    return [text_at(found.raw, index * LAYER_BYTES) for index in range(count.value)]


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
        names.append(text_at(properties.raw, DEVICE_NAME_AT))
    return names


if __name__ == "__main__":
    with contextlib.suppress(OSError):
        loader = CDLL("libvulkan.so.1")
        print("\n" + json.dumps({"devices": devices(loader), "layers": layers(loader)}), flush=True)
    os._exit(0)  # some drivers crash in their exit handlers
