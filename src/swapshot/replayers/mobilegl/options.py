"""A case's `options` for MobileGL. They have the names of its app's extras, on the desktop too."""

from swapshot.replayers.options import KnownOptions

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

OPTIONS = KnownOptions(replayer="MobileGL", switches=_SWITCHES, texts=_TEXTS, refused=_REFUSED)


def check_angle(mode: str, options: dict[str, str]) -> list[str]:
    """The app bundles several builds of ANGLE, and has no default among them."""
    if mode != "DirectGLES" or OPTIONS.check(options) or options.get("angle_variant"):
        return []
    mistake = "use_angle needs an angle_variant on a phone: add one that the APK has, as in angle_variant=ec889e6ea831."
    return [mistake] if OPTIONS.typed(options).get("use_angle") else []
