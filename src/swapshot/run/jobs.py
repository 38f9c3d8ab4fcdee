"""What the rules ask about their jobs. Cluster jobs parse the Snakefile again, and read this from a file."""

import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from swapshot.plan.pairs import Steps
from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.records.specs import Spec
from swapshot.run.location import WORKFLOW

SAVED_JOBS = layout.STATE / "jobs.json"
_POOL = "phones_"


class Job(msgspec.Struct, frozen=True):
    subject: str  # for progress lines
    digest: str
    spec: str  # JSON
    records: list[str]  # of the steps before
    files: list[str]  # the user's, whose content is in the digest
    resources: dict[str, int | str]
    tethered: bool  # it talks to a phone or a server, which is reached and locked from the scheduler's machine


class Placement(NamedTuple):
    """Where one backend's jobs of a rule run."""

    rule: str
    backend: str  # a pattern for the wildcard
    resources: dict[str, int | str]
    tethered: bool


class Rule:
    """The functions of wildcards for one rule, whose output is `record`."""

    def __init__(self, jobs: dict[str, Job], record: str) -> None:
        self._jobs = jobs
        self.record = record
        self.name = Path(record).stem
        self.status = str(layout.status_of(Path(record)))

    def _own_jobs(self) -> dict[str, Job]:
        step = f"/{self.name}.json"
        return {record: job for record, job in self._jobs.items() if record.endswith(step)}

    def _job(self, wildcards: Any) -> Job:
        return self._jobs[self.record.format(**wildcards)]

    def records(self, wildcards: Any) -> list[str]:
        return self._job(wildcards).records

    def files(self, wildcards: Any) -> list[str]:
        return self._job(wildcards).files

    def digest(self, wildcards: Any) -> str:
        return self._job(wildcards).digest

    def command(self, wildcards: Any, output: Any) -> str:
        """Snakemake takes no param that asks for `output` as a reason to rerun, so paths and timeouts are none."""
        script = WORKFLOW / "scripts" / f"{self.name}.py"
        return "exec " + shlex.join([sys.executable, "-P", str(script), self._job(wildcards).spec])

    def threads(self, wildcards: Any) -> int:
        """Waiting for a phone takes no core."""
        return 0 if any(name.startswith(_POOL) for name in self._job(wildcards).resources) else 1

    @property
    def placements(self) -> list[Placement]:
        by_backend = {Path(record).parent.name: job for record, job in self._own_jobs().items()}
        return [
            Placement(f"{self.name}_on_{backend}", re.escape(backend), job.resources, job.tethered)
            for backend, job in sorted(by_backend.items())
            if job.resources or job.tethered
        ]

    @property
    def resources(self) -> dict[str, Callable[[Any], int | str | None]]:
        """The pools of phones. Other resources need a `Placement`, since Snakemake cannot leave them out by job."""
        names = {name for job in self._own_jobs().values() for name in job.resources if name.startswith(_POOL)}
        return {name: self._resource(name) for name in sorted(names)}

    def _resource(self, name: str) -> Callable[[Any], int | str | None]:
        return lambda wildcards: self._job(wildcards).resources.get(name)


def pool_resource(plan: Plan, backend: str) -> dict[str, int]:
    """The resource that stands for a backend's phones, and how many there are. Backends may share it."""
    build = plan.builds[backend]
    if not build.pool or not build.backend.phones:
        return {}
    # With no phone, jobs still start: they fail at once, and say why.
    name = digest_of(build.backend.phones.adb_server, sorted(build.pool.serials))[:8]
    return {_POOL + name: max(1, len(build.pool.serials))}


def node_resources(plan: Plan, backend: str) -> dict[str, int | str]:
    """What a backend's replays ask of a cluster."""
    asked = plan.corpus.settings.backends[backend].resources
    return {name: int(value) if value.isdecimal() else value for name, value in asked.items()}


def jobs_of(plan: Plan) -> dict[str, Job]:
    """Every job, by its record."""
    jobs: dict[str, Job] = {}
    for pair in plan.pairs:
        if pair.steps:
            jobs.update(_pair_jobs(plan, pair.steps))
    return jobs


def job(
    spec: Spec,
    subject: str,
    after: Spec | None,
    files: Sequence[str] = (),
    resources: Mapping[str, int | str] = {},
    tethered: bool = False,
) -> tuple[str, Job]:
    # A missing input would stop the whole run. Left out, it fails only this step, with a cause.
    # So would braces, which Snakemake takes for a wildcard. The digest covers such a file all the same.
    present = [path for path in files if Path(path).is_file() and "{" not in path]
    text = msgspec.json.encode(spec).decode()
    return spec.record, Job(
        subject, spec.digest, text, [after.record] if after else [], present, {**resources}, tethered
    )


def _pair_jobs(plan: Plan, steps: Steps) -> list[tuple[str, Job]]:
    backend = steps.replay.backend
    phone = dict.fromkeys(pool_resource(plan, backend.name), 1)
    node = node_resources(plan, backend.name)
    trace, pair = steps.unpack.source.path, f"{steps.replay.case} on {backend.name}"
    jobs = [
        job(steps.unpack, trace, None, files=[trace]),
        job(steps.map_swap, steps.replay.case, steps.unpack),
        job(steps.replay, pair, steps.map_swap, resources=node | phone, tethered=bool(phone)),
        job(steps.score, pair, steps.replay, files=steps.score.goldens),
    ]
    if steps.pull_capture and steps.validate_capture:
        validator = node | phone if backend.capture_api == "vulkan" else node
        tethered = bool(phone or backend.renderdoc.remote)
        jobs.append(job(steps.pull_capture, pair, steps.replay, resources=phone))
        jobs.append(job(steps.validate_capture, pair, steps.pull_capture, resources=validator, tethered=tethered))
    return jobs
