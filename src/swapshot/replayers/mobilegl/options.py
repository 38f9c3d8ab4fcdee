"""A case's `options` for MobileGL. They have the names of its app's extras, on the desktop too."""

import difflib

from swapshot.records.errors import step_error

_SWITCHES = (
    "use_pbuffer",
    "use_angle",
    "coherent_as_flush",
    "avoid_angle_llvmpipe_sampler_mipmap_min_filter",
    "avoid_angle_llvmpipe_explicit_lod_bias",
    "itrp_fix",
    # What older builds have in place of itrp_fix.
    "fix_iterationrp_subgroup_scratch",
    "derive_num_subgroups",
    "iterationrp_fix_barrier",
)
_TEXTS = ("angle_variant", "texture_2d_dumps", "mobilegl_env")
_TRUTH = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

# Extras that the app knows and a case may not send, by how their names start.
_REFUSED = {
    ("mobilegl_spike_", "mobilegl_exec_"): "it starts a program in place of the replay",
    ("benchmark",): "a benchmark takes no picture",
    ("trace_path", "output_dir", "diff_path"): "swapshot chooses the paths",
    ("golden_path", "alternate_golden_path"): "use the column `golden`",
    ("target_",): "use the column `target_call` or `target_swap`",
    ("width", "height"): "use the columns `width` and `height`",
    ("ssim_threshold",): "use the column `threshold`",
    ("crop_",): "use the column `crop`",
    ("backend",): "use the backend's `mode`",
}


def check_options(options: dict[str, str]) -> list[str]:
    """The mistakes, a sentence each. The app itself ignores an extra that it does not know."""
    return [mistake for key, value in options.items() if (mistake := _mistake(key, value))]


def typed_options(options: dict[str, str]) -> dict[str, str | bool]:
    if mistakes := check_options(options):
        raise step_error(" ".join(mistakes), kind="bad-option", blame="config", remedy="Mend the case's `options`.")
    return {key: _TRUTH[value.lower()] if key in _SWITCHES else value for key, value in options.items()}


def _mistake(key: str, value: str) -> str:
    if key in _SWITCHES:
        return "" if value.lower() in _TRUTH else f"MobileGL's option {key} is true or false, not {value!r}."
    if key in _TEXTS:
        return ""
    for starts, reason in _REFUSED.items():
        if key.startswith(starts):
            return f"MobileGL's option {key} cannot be used: {reason}."
    known = (*_SWITCHES, *_TEXTS)
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"MobileGL has no option {key!r}: did you mean {close[0]!r}?"
    return f"MobileGL has no option {key!r}: use one of {', '.join(known)}."
