"""What `doctor` looks at."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from swapshot.checks.check import Check
from swapshot.checks.egl_names import eglretrace_lacks_them
from swapshot.checks.local import local_checks
from swapshot.checks.phones import phone_checks
from swapshot.corpus.load import load_settings
from swapshot.corpus.settings import BackendSettings
from swapshot.downloads.urls import is_url
from swapshot.host.compiler import compiler
from swapshot.host.display import has_display
from swapshot.host.system import REPLAYS_HERE, how_to_install
from swapshot.plan.backends import resolve_backends, unprobed
from swapshot.plan.plan import Plan, make_plan
from swapshot.records import layout
from swapshot.records.errors import StepError, UsageError
from swapshot.records.hashes import FileHashes
from swapshot.records.specs import Backend, RenderDocSettings
from swapshot.renderdoc import install, launch
from swapshot.replayers.registry import needs_our_display
from swapshot.triage.rules import load_rules


def all_checks(examples: Path) -> Iterator[Check]:
    yield from _tools(examples)
    if not layout.CONFIG.exists():
        yield _display([unprobed("", BackendSettings())])
        yield _renderdoc(RenderDocSettings())
        yield Check("warning", "workspace", f"There is no {layout.CONFIG} here.", "Make one: swapshot init DIR")
        return
    try:
        settings = load_settings()
    except UsageError:
        settings = None  # the plan lists these mistakes together with the table's
    try:
        load_rules()
        plan = make_plan()
        builds, of_table = plan.builds, list(_corpus(plan))
    except UsageError as error:
        builds, of_table = {}, [Check("problem", "workspace", mistake) for mistake in error.args]
    if settings:
        # People set up their backends before they have a table.
        builds = builds or resolve_backends(settings, set(settings.backends), FileHashes())
        yield _display([build.backend for build in builds.values()])
        yield from map(_renderdoc, {build.backend.renderdoc for build in builds.values()})
    yield from of_table
    for build in builds.values():
        yield from (Check("problem", build.backend.name, mistake) for mistake in build.absent + build.absent_here)
        if build.backend.phones:
            yield from phone_checks(build.backend)
        elif REPLAYS_HERE:
            yield from local_checks(build)


def _tools(examples: Path) -> Iterator[Check]:
    path = shutil.which("apitrace")
    remedy = how_to_install("apitrace", "Unpack apitrace from apitrace.github.io, and add its bin folder to PATH.")
    yield Check("ok" if path else "problem", "apitrace", path or "Not on PATH.", remedy)
    if not REPLAYS_HERE:
        return
    if eglretrace_lacks_them(examples):
        finding = "eglretrace needs libEGL.so, without a version number, and that file is missing."
        yield Check("problem", "apitrace", finding, "apt install libegl-dev libgles-dev")
    path = compiler()
    finding = path or "Not found, so swapshot can neither capture here nor see which driver a replay loads."
    yield Check("ok" if path else "warning", "C compiler", finding, "apt install gcc libc6-dev")


def _display(backends: list[Backend]) -> Check:
    is_needed = any(backend.phones or needs_our_display(backend) for backend in backends)  # captures replay here
    if not (is_needed and REPLAYS_HERE):
        return Check("ok", "display", "No backend needs DISPLAY or an Xvfb.")
    if screen := os.environ.get("DISPLAY"):
        return Check("ok", "display", f"DISPLAY is {screen}")
    if has_display({}):
        return Check("ok", "display", "DISPLAY is not set, so each run starts its own Xvfb.")
    return Check("problem", "display", "DISPLAY is not set, and Xvfb is not on PATH.", "apt install xvfb")


def _renderdoc(settings: RenderDocSettings) -> Check:
    found = install.find(settings)
    if REPLAYS_HERE and (obstacle := found.cannot_capture("vulkan")):
        return Check("warning", "RenderDoc", "Pictures are scored, but nothing is captured on this machine.", obstacle)
    lacks_x = not (found.module or has_display({}))  # which is no problem for headless backends
    if obstacle := found.cannot_examine() or ("qrenderdoc needs DISPLAY or an Xvfb." if lacks_x else ""):
        return Check("warning", "RenderDoc", "Captures cannot be checked, so they will be unverified.", obstacle)
    try:
        finding = f"{launch.version(found)}, from {found.examiner}"
    except StepError as error:
        return Check("problem", "RenderDoc", str(error))
    if REPLAYS_HERE and (obstacle := found.cannot_capture("gl")):
        return Check("warning", "RenderDoc", f"{finding}. It cannot capture GL on this machine.", obstacle)
    return Check("ok", "RenderDoc", finding)


def _corpus(plan: Plan) -> Iterator[Check]:
    table = plan.corpus.table.path
    yield Check("ok", "workspace", f"{table} lists {len(plan.pairs)} pairs.")
    cases = [entry.case for entry in plan.corpus.entries if not entry.skipped]
    local = {path for case in cases for path in (case.trace, *case.golden) if not is_url(path)}
    for path in sorted(path for path in local if not plan.hashes.of(path)):
        yield Check(
            "problem", "workspace", f"{path} cannot be read.", f"Restore the file, or correct its row in {table}."
        )
