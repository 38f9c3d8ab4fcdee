"""Which files this process has in common with another, which may be on a cluster's node or in a container."""

import os
import socket
from collections.abc import Iterable
from pathlib import Path

from swapshot.host.system import REPLAYS_HERE

_NETWORK = (
    "nfs",
    "cifs",
    "smb",
    "lustre",
    "gpfs",
    "ceph",
    "beegfs",
    "afs",
    "panfs",
    "wekafs",
    "9p",
    "virtiofs",
    "fuse.",
)


def mount_namespace() -> str:
    return str(Path("/proc/self/ns/mnt").readlink()) if REPLAYS_HERE else ""


def this_machine() -> str:
    """Two processes with the same answer see the same files."""
    return f"{socket.gethostname()} {mount_namespace()}"


def on_shared_storage(paths: Iterable[str]) -> set[str]:
    """Those that lie on the workspace's file system or on a network's, so that other machines see them too."""
    import psutil

    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}

    def mount_of(path: str) -> Path:
        real = Path(os.path.realpath(path))
        return next((folder for folder in (real, *real.parents) if folder in kinds), Path("/"))

    workspace, mounts = mount_of("."), {path: mount_of(path) for path in paths}
    return {path for path, mount in mounts.items() if mount == workspace or kinds.get(mount, "").startswith(_NETWORK)}
