"""Where a backend's jobs run, if that is not on any core or node."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from swapshot.plan.names import backend_folder
from swapshot.plan.plan import Plan
from swapshot.records.files import digest_of
from swapshot.run.agenda import Agenda
from swapshot.run.inquiries import backends_of


class Place(NamedTuple):
    """A copy of a rule, for one backend."""

    original: str
    step: str
    backend: str
    resources: dict[str, int | str]
    threads: int  # waiting for a phone takes no core
    local: bool  # it talks to a phone or a server, which is reached and locked from the scheduler's machine

    @property
    def name(self) -> str:
        return f"{self.original}_on_{self.backend}"

    @property
    def pattern(self) -> str:
        return re.escape(self.backend)


def pool_of(plan: Plan, backend: str) -> dict[str, int]:
    """The resource that stands for a backend's phones, and how many there are. Backends may share it."""
    build = plan.builds[backend]
    if not build.pool or not build.backend.phones:
        return {}
    # With no phone, jobs still start: they fail at once, and say why.
    name = digest_of(build.backend.phones.adb_server, sorted(build.pool.serials))[:8]
    return {f"phones_{name}": max(1, len(build.pool.serials))}


def places(agenda: Agenda, rule: str) -> Iterator[Place]:
    plan, step = agenda.plan, rule.removesuffix("_if_any")
    for name, build in plan.builds.items():
        backend, used = build.backend, {name}
        if step in ("diagnose", "minimize"):
            used = used.union(*(names for names in map(backends_of, agenda.inquiries or ()) if names[0] == name))
        phones = {pool: 1 for one in sorted(used) for pool in pool_of(plan, one)}
        local = bool(phones or (backend.renderdoc.remote and step not in ("replay", "capture")))
        if step == "validate_capture" and backend.capture_api != "vulkan":
            phones = {}  # this machine can replay it
        asked = plan.corpus.settings.backends[name].resources
        node = {key: int(value) if value.isdecimal() else value for key, value in asked.items()}
        if node or local:
            yield Place(rule, step, backend_folder(name), {**node, **phones}, 0 if phones else 1, local)
