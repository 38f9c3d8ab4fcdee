"""A real Slurm cluster of one node, on loopback."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from swapshot.host.processes import child
from tests.support.waiting import wait_until

_PATH = f"{os.environ['PATH']}:/usr/sbin"
_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 State=UNKNOWN
PartitionName=plain Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
"""


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def cluster():
    """Yield a folder with `bin` (the client programs, bound to this cluster) and `jobs.txt` (the finished jobs)."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        conf, host = folder / "slurm.conf", socket.gethostname().partition(".")[0]
        conf.write_text(
            _CONF.format(folder=folder, host=host, user=getpass.getuser(), ports=[_free_port(), _free_port()])
        )
        (folder / "munge.key").write_bytes(os.urandom(128))
        for name in ("bin", "state", "spool"):
            (folder / name).mkdir()
        # Without SLURM_CONF, which a job's environment loses, srun would ask DNS for a controller.
        for name in ("sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun", "sshare"):
            (folder / "bin" / name).write_text(f'#!/bin/sh\nSLURM_CONF={conf} exec {shutil.which(name)} "$@"\n')
            (folder / "bin" / name).chmod(0o755)

        def daemon(line):
            log = stack.enter_context((folder / "daemons.log").open("a"))
            env = {"PATH": _PATH, "SLURM_CONF": str(conf)}
            stack.enter_context(child(shlex.split(line), env, stop=signal.SIGTERM, stdout=log, stderr=log))

        files = " ".join(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        daemon(f"munged --foreground --force --socket={folder}/munge.socket {files}")
        wait_until((folder / "munge.socket").exists)
        daemon("slurmctld -D")
        daemon("slurmd -D")
        wait_until(lambda: b"idle" in subprocess.run([folder / "bin/sinfo"], capture_output=True).stdout)
        yield folder
