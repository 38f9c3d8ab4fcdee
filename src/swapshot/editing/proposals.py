"""The backends that a new workspace starts with: those that make a GL context on this machine."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from swapshot.corpus.settings import BackendSettings
from swapshot.drivers.software import is_software
from swapshot.host.display import Platform, has_display
from swapshot.host.system import REPLAYS_HERE
from swapshot.plan.backends import probe_backends, unprobed
from swapshot.replayers.registry import platform_of, replayer_named, replayers_by_mode

_SURFACELESS = {"WAFFLE_PLATFORM": "surfaceless_egl"}
_FOREIGN_GOLDENS = "Goldens will come from llvmpipe. To test a GPU against them, set `tolerance: normal` in `defaults`."
# Two words at least, as "zink" or "D3D12" alone would fit a software renderer. Versions follow in brackets.
_MODEL = re.compile(r"[^ ,/]* ?.*?(?= \(|[,/]|$)")


class Proposal(NamedTuple):
    name: str  # of several with one name, the first that works is taken
    what: str
    platform: Platform
    settings: BackendSettings  # without a `renderer`, it is for a GPU


class Proposed(NamedTuple):
    config: str
    findings: list[str]


def propose(demo_config: str) -> Proposed:
    """The demo's config.yaml with this machine's backends, or as it is if none works."""
    if not REPLAYS_HERE:
        return _on_phones(demo_config)
    candidates = [*_on_gpus(), *_in_software(demo_config)]
    usable = [one for one in candidates if platform_of(unprobed(one.name, one.settings)) == one.platform]
    probes = probe_backends({one.what: one.settings for one in usable})
    backends: dict[str, BackendSettings] = {}
    findings = []
    for one in (one for one in candidates if one.name not in backends):
        renderers = sorted(set(probes[one.what].renderers.values())) if one in usable else []
        pattern = one.settings.renderer or next((pattern_for(name) for name in renderers if not is_software(name)), "")
        if pattern and renderers and all(re.match(pattern, name) for name in renderers):
            backends[one.name] = one.settings.model_copy(update={"renderer": pattern})
            findings.append(f"{one.name}: {one.what} renders with {renderers[0]}.")
        else:
            findings.append(f"Left out {one.what}: {_why_not(one, renderers)}")
    if not backends:
        return Proposed(
            demo_config, [*findings, "No backend works here, so the config has the demo's. Run `swapshot doctor`."]
        )
    if "llvmpipe" in backends and any(one.name in backends and not one.settings.renderer for one in candidates):
        findings.append(_FOREIGN_GOLDENS)
    return Proposed(_config(demo_config, backends), findings)


def _on_phones(demo_config: str) -> Proposed:
    modes = replayers_by_mode()
    entries = (f"  {mode}:\n    replayer: {replayer}\n    devices: any\n" for mode, replayer in modes.items())
    finding = f"Traces replay locally only on Linux, so the backends are {' and '.join(modes)}, on any phone."
    return Proposed(_with_backends(demo_config, next(iter(modes)), entries), [finding])


def pattern_for(renderer: str) -> str:
    """It fits this GPU whatever the versions of its driver and kernel."""
    model = _MODEL.match(renderer)
    assert model
    return re.escape(model[0]).replace("\\ ", " ").replace("\\-", "-")


def _on_gpus() -> Iterator[Proposal]:
    if os.environ.get("DISPLAY"):
        yield Proposal("desktop", "the X display", "x11", _on_x({}))
    elif os.environ.get("WAYLAND_DISPLAY"):
        yield Proposal("desktop", "the Wayland display", "wayland", BackendSettings(env={"WAFFLE_PLATFORM": "wayland"}))
    nodes = sorted(Path("/dev/dri").glob("renderD*"))
    if len(nodes) < 2:  # it is the way of Mesa's CI, and NVIDIA's driver needs no node; but only gbm can name one
        yield Proposal("gpu0", "surfaceless EGL", "surfaceless", BackendSettings(env=_SURFACELESS))
    for number, node in enumerate(nodes):
        env = {"WAFFLE_PLATFORM": "gbm", "WAFFLE_GBM_DEVICE": str(node)}
        yield Proposal(f"gpu{number}", str(node), "gbm", BackendSettings(env=env))


def _in_software(demo_config: str) -> Iterator[Proposal]:
    """Under X if possible, as RenderDoc captures only what is presented to a window."""
    for name, keys in yaml.load(demo_config, yaml.BaseLoader)["backends"].items():
        if keys["replayer"] != BackendSettings().replayer:
            continue
        if has_display({}):
            yield Proposal(name, f"Mesa's {name}", "x11", _on_x(keys["env"], name))
        else:
            settings = BackendSettings(env=keys["env"] | _SURFACELESS, renderer=name)
            yield Proposal(name, f"Mesa's {name}", "surfaceless", settings)


def _on_x(env: dict[str, str], renderer: str = "") -> BackendSettings:
    settings = BackendSettings(env=env, renderer=renderer)
    if platform_of(unprobed("", settings)) == "x11":
        return settings
    return BackendSettings(env=env | {"WAFFLE_PLATFORM": "x11_egl"}, renderer=renderer)  # over an inherited one


def _why_not(proposal: Proposal, renderers: list[str]) -> str:
    if renderers:
        return f"it renders with {' and '.join(renderers)}."
    backend = unprobed(proposal.name, proposal.settings)
    lacks = replayer_named(backend.replayer).TRAITS.lacks
    if platform_of(backend) != proposal.platform and lacks and (lack := lacks(backend)):
        return lack.evidence
    return "no GL context can be made there."


def _config(demo_config: str, backends: dict[str, BackendSettings]) -> str:
    reference = "llvmpipe" if "llvmpipe" in backends else next(iter(backends))
    entries = (
        f"  {name}:\n    replayer: {own.replayer}\n    env: {_inline(own.env)}\n    renderer: {_inline(own.renderer)}\n"
        for name, own in backends.items()
    )
    return _with_backends(demo_config, reference, entries)


def _with_backends(demo_config: str, reference: str, entries: Iterable[str]) -> str:
    head = demo_config.replace("\r\n", "\n").partition("\nbackends:\n")[0]  # git may have converted it
    return re.sub("(?m)^reference: .*", f"reference: {reference}", head) + "\nbackends:\n" + "\n".join(entries)


def _inline(value: object) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1000).strip()[1:-1]
