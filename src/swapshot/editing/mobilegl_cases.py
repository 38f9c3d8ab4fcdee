"""Read MobileGL's trace_cases.json so that each case gets the verdict that MobileGL would give it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from swapshot.editing.foreign import Foreign, ForeignCase
from swapshot.editing.table_edit import Cells
from swapshot.editing.wording import some
from swapshot.records.errors import UsageError
from swapshot.records.specs import Region
from swapshot.replayers.mobilegl.adapter import TRAITS

_Text = Annotated[str, Meta(min_length=1)]
_FileName = Annotated[str, Meta(pattern=r"^[^|]+$")]
_Offset = Annotated[int, Meta(ge=0)]
_Mode = Literal["DirectGLES", "DirectVulkan"]

# MobileGL's runners know these two cases by the end of their names.
_ITERATION_RP = "-iris-iterationrp-in-world"
_BLISS = "-iris-bliss-in-world"
_BLISS_ON_ANGLE = "use_angle=true|angle_variant=90a62123d794|avoid_angle_llvmpipe_sampler_mipmap_min_filter=true"


class _Manifest(Struct):
    cases: list[dict[str, Any]]
    defaults: dict[str, Any] = {}
    android_smoke: list[str] = []


class _Override(Struct, forbid_unknown_fields=True):
    golden: _FileName | None = None
    alternate_golden: _FileName | None = None
    ssim_threshold: float | None = None


class _ManifestCase(Struct, kw_only=True):
    name: _Text
    trace_archive: _Text
    golden: _FileName
    target_call: int
    trace_file: str = ""
    alternate_golden: Annotated[str, Meta(pattern=r"^[^|]*$")] = ""
    width: int = 0
    height: int = 0
    ssim_threshold: float = 0.99
    crop_x: _Offset = 0
    crop_y: _Offset = 0
    crop_width: int = 0
    crop_height: int = 0
    timeout_seconds: float = 900
    coherent_as_flush: bool = False
    avoid_angle_llvmpipe_explicit_lod_bias: bool = False
    ci: bool = True
    ci_backends: Annotated[tuple[_Mode, ...], Meta(min_length=1)] | None = None
    backend_overrides: dict[_Mode, _Override] = {}
    verify: bool = False
    split: bool = True
    derived_from: str = ""

    @property
    def backends(self) -> tuple[str, ...]:
        return self.ci_backends or tuple(TRAITS.modes)


def read_mobilegl(path: Path, data: Any, folder: Path | None) -> Foreign:
    try:
        manifest = msgspec.convert(_without_nulls(data), _Manifest)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {error}. Correct that key.") from error
    foreign = Foreign(
        folder=folder or path.parent / "fixtures",
        backends={mode: {"replayer": "mobilegl", "devices": "any"} for mode in TRAITS.modes},
        backend_advice="They use any attached phone. Set `apk` to have the build under test installed.",
        source="MobileGL keeps them in Git LFS. Use `git lfs pull`, or import again with --mirror URL.",
    )
    for case in _cases(path, manifest):
        smoke = case.name in manifest.android_smoke
        cells = {backend: _cells(case, backend, foreign.folder, smoke) for backend in case.backends}
        foreign.cases.append(ForeignCase(case.name, cells, case.derived_from and f"Derived from {case.derived_from}"))
        if not case.ci:
            foreign.notes.append(f"{case.name} has `ci: false`, so it is skipped. Clear its `expect` to run it.")
        if case.name.endswith(_ITERATION_RP):
            foreign.notes.append(f"{case.name} gets the option itrp_fix, as it does in MobileGL's runner.")
        if case.name.endswith(_BLISS):
            foreign.left_out.append(
                f"the options that MobileGL gives {case.name} on ANGLE only. For ANGLE, add: {_BLISS_ON_ANGLE}"
            )
    names = {case.name for case in foreign.cases}
    strays = [name for name in manifest.android_smoke if name not in names]
    foreign.left_out += [f"{name!r} of `android_smoke`, which is not a case" for name in strays]
    foreign.left_out += _unknown_keys(data, manifest)
    return foreign


def _without_nulls(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value is not None}


def _cases(path: Path, manifest: _Manifest) -> list[_ManifestCase]:
    cases: dict[str, _ManifestCase] = {}
    mistakes = []
    for number, keys in enumerate(manifest.cases, 1):
        place = f"{path}: case {number} ({keys.get('name', 'no name')})"
        try:
            case = msgspec.convert(_without_nulls(manifest.defaults | keys), _ManifestCase, strict=False)
        except msgspec.ValidationError as error:
            mistakes.append(f"{place}: {error}. Correct that key, here or in `defaults`.")
            continue
        if cases.setdefault(case.name, case) is not case:
            mistakes.append(f"{place}: an earlier case has this name. Rename one.")
        for backend, override in case.backend_overrides.items():
            if backend not in case.backends:
                mistakes.append(f"{place}: `backend_overrides` has {backend} and `ci_backends` does not. Correct one.")
            if override.alternate_golden and not override.golden:
                mistakes.append(f"{place}: the override for {backend} has an `alternate_golden`. Add its `golden`.")
    if mistakes:
        raise UsageError(*mistakes)
    return list(cases.values())


def _cells(case: _ManifestCase, backend: Any, folder: Path, smoke: bool) -> Cells:
    override = case.backend_overrides.get(backend, _Override())
    pictures = override if override.golden else case  # an overriding golden also discards the shared alternate
    crop = Region(max(case.crop_width, 0), max(case.crop_height, 0), case.crop_x, case.crop_y)
    options = {
        "coherent_as_flush": case.coherent_as_flush,
        "avoid_angle_llvmpipe_explicit_lod_bias": case.avoid_angle_llvmpipe_explicit_lod_bias,
        "itrp_fix": case.name.endswith(_ITERATION_RP),
    }
    tags = {"verify": case.verify, "split": case.split and case.ci, "android_smoke": smoke}
    return {
        "trace": (folder / case.trace_archive).as_posix(),
        "trace_file": case.trace_file,
        "target_call": case.target_call,
        "golden": "|".join((folder / name).as_posix() for name in (pictures.golden, pictures.alternate_golden) if name),
        "metric": "ssim_global",
        "threshold": case.ssim_threshold if override.ssim_threshold is None else override.ssim_threshold,
        "tile_threshold": 0,
        "tolerance": "ssim-only",
        "crop": "" if crop == Region(0, 0, 0, 0) else str(crop),
        "width": max(case.width, 0) or "",
        "height": max(case.height, 0) or "",
        "timeout": case.timeout_seconds,
        "options": "|".join(f"{key}=true" for key, is_on in options.items() if is_on),
        "tags": "|".join(tag for tag, is_on in tags.items() if is_on),
        "expect": "" if case.ci else "skip",
        "reason": "" if case.ci else "MobileGL's CI does not run it (ci: false).",
    }


def _unknown_keys(data: dict[str, Any], manifest: _Manifest) -> Iterator[str]:
    places = defaultdict(list)
    for key in data:
        if key not in _Manifest.__struct_fields__:
            places[key].append("the top level")
    for place, keys in [("defaults", manifest.defaults), *((str(case.get("name")), case) for case in manifest.cases)]:
        for key in keys:
            if key not in _ManifestCase.__struct_fields__:
                places[key].append(place)
    return (f"the unknown key {key!r}, in {some(names)}" for key, names in places.items())
