"""`swapshot clean`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from swapshot.records import layout

_DRY_RUN = "List what would be deleted, without deleting it."


def clean(dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help=_DRY_RUN)] = False) -> None:
    """Free disk space without losing a current result.

    This deletes unpacked traces, the drivers' shader caches, the files of the last bisection, and the results of pairs
    that are no longer in the table. It also empties the caches of downloads and unpacked traces that all your
    workspaces share.
    """
    from rich.filesize import decimal

    from swapshot.host.bounded_cache import trim
    from swapshot.host.user_cache import download_cache, unpacked_cache
    from swapshot.plan.lock import workspace_lock
    from swapshot.plan.plan import make_plan

    plan = make_plan()
    kept = {pair.folder for pair in plan.pairs}
    maps = [pair.steps.map_swap for pair in plan.pairs if pair.steps]
    kept |= {spec.folder for spec in maps}
    # A trace's records are filed by its content. Without them, one that is only away for now would be replayed again.
    roots = [layout.PAIRS, layout.TRACES] if all(spec.source.sha256 for spec in maps) else [layout.PAIRS]
    kept |= {folder.parent for folder in kept}
    with workspace_lock():
        own = layout.FETCHED, layout.UNPACKED, layout.HOMES, layout.RUN, layout.BISECT, Path(".snakemake/log")
        caches = [folder for folder in own if folder.exists()]
        unlisted = [folder for root in roots for folder in _unlisted(root, kept)]
        freed = 0
        for folder in caches + unlisted:
            size = sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
            freed += size
            print(f"{decimal(size):>10}  {folder}")
            if not dry_run:
                shutil.rmtree(folder)
    for shared in (download_cache(), unpacked_cache()):
        if size := trim(shared, 0, dry_run):
            freed += size
            print(f"{decimal(size):>10}  {shared}")
    print(f"{'Would free' if dry_run else 'Freed'} {decimal(freed)}.")


def _unlisted(root: Path, kept: set[Path]) -> list[Path]:
    """Results lie two folders deep. A folder that is not kept goes with all that is in it."""
    folders = sorted([*root.glob("*/"), *root.glob("*/*/")])
    return [folder for folder in folders if folder not in kept and (folder.parent == root or folder.parent in kept)]
