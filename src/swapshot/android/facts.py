"""What a phone says about itself. Nothing here changes it, and output that cannot be parsed is taken as unknown."""

import re

from msgspec import Struct

from swapshot.android.adb import Phone, script
from swapshot.records.phones import Phones

_SEVERE = 3  # the thermal status from which Android throttles hard
# A compositor that runs on Vulkan has no GLES line.
_NAME_THE_GPU = "dumpsys SurfaceFlinger | grep GLES: || cmd gpu vkjson | grep deviceName"
_WAKEFULNESS = re.compile(r"(?:mWakefulness|getWakefulnessLocked\(\))=(\w+)")  # the second is Samsung's Android 11


class System(Struct, frozen=True, kw_only=True):
    model: str
    fingerprint: str  # of the OS build
    sdk: int
    abi: str
    booted: bool
    gpu: str


class Condition(Struct, frozen=True, kw_only=True):
    battery: int | None  # per cent
    celsius: float | None  # of the battery
    thermal_status: int

    def needs_rest(self, settings: Phones) -> str:
        """Why a replay should wait."""
        if self.thermal_status >= _SEVERE:
            return f"is overheating (thermal status {self.thermal_status})"
        if self.celsius is not None and self.celsius > settings.max_celsius:
            return f"is too hot ({self.celsius:g} °C, over max_celsius {settings.max_celsius:g})"
        if self.battery is not None and self.battery < settings.min_battery:
            return f"is nearly flat ({self.battery}%, under min_battery {settings.min_battery})"
        return ""


def system(phone: Phone) -> System:
    properties = dict(re.findall(r"^\[(.+?)\]: \[(.*)\]$", phone.must("getprop"), re.MULTILINE))
    return System(
        model=properties.get("ro.product.model", ""),
        fingerprint=properties.get("ro.build.fingerprint", ""),
        sdk=int(properties.get("ro.build.version.sdk") or 0),
        abi=properties.get("ro.product.cpu.abi", ""),
        booted=properties.get("sys.boot_completed") == "1",
        gpu=parse_gpu(phone.ask(*script(_NAME_THE_GPU)).out),
    )


def condition(phone: Phone) -> Condition:
    return parse_condition(phone.ask(*script("dumpsys battery; dumpsys thermalservice")).out)


def asleep(phone: Phone) -> bool:
    state = _WAKEFULNESS.search(phone.ask(*script("dumpsys power | grep Wakefulness")).out)
    return bool(state and state[1] in ("Asleep", "Dozing", "Dreaming"))


def locked_screen(phone: Phone) -> bool:
    """Only a hint: some phones say so while they are in use."""
    return "isKeyguardShowing=true" in phone.ask(*script("dumpsys window | grep isKeyguardShowing")).out


def current_user(phone: Phone) -> int | None:
    number = phone.ask("am", "get-current-user").out
    return int(number) if number.isdecimal() else None


def free_bytes(phone: Phone) -> int | None:
    # The phone's shell counts in 32 bits, so the product is taken here.
    blocks = re.fullmatch(r"(\d+) (\d+)", phone.ask("stat", "-f", "-c", "%a %S", "/data/local/tmp").out)
    return int(blocks[1]) * int(blocks[2]) if blocks else None


def parse_gpu(text: str) -> str:
    """From `GLES: vendor, renderer, version` or Vulkan's `deviceName`. The version belongs to the OS build."""
    line = re.search(r"GLES: [^,]*(?:, Ltd\.|, Inc\.)?, (.*?)(?:, OpenGL ES.*)?$", text, re.MULTILINE)
    line = line or re.search(r'"deviceName" *: *"(.*?)"', text)
    return line[1].strip() if line else ""


def parse_condition(text: str) -> Condition:
    numbers = {key: int(value) for key, value in re.findall(r"^\s*([\w ]+): (-?\d+)\s*$", text, re.MULTILINE)}
    if "present: false" in text or "UPDATES STOPPED" in text:  # no battery, or values that will never change
        numbers.pop("level", None)
        numbers.pop("temperature", None)
    return Condition(
        battery=100 * numbers["level"] // (numbers.get("scale") or 100) if "level" in numbers else None,
        celsius=numbers["temperature"] / 10 if "temperature" in numbers else None,
        thermal_status=numbers.get("Thermal Status", 0),
    )
