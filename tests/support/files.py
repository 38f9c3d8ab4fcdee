"""What a command must leave alone."""

from pathlib import Path


def users_files(root=Path()):
    """The content of all but what swapshot may always write."""
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    ours = (".swapshot", ".snakemake", "results", "replays.txt", "replaced-goldens")
    return {str(path): (root / path).read_bytes() for path in paths if path.parts[0] not in ours}
