"""`swapshot bisect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swapshot.cli.options import Backends, Cases, Tags, selection_of
from swapshot.records import layout
from swapshot.records.errors import UsageError

if TYPE_CHECKING:
    from swapshot.bisecting.bisect import Bisection
    from swapshot.bisecting.repository import Commit, Repository

_REPO = "Bisect the git checkout in this folder, which holds the driver or layer."
_GOOD = "Start from this commit, at which the selected pairs pass."
_BAD = "End at this later commit, at which some of the selected pairs fail."
_BUILD = (
    "Build each commit with this shell command. It runs in --repo, and must put the build where the backend loads it."
)


def bisect(
    repo: Annotated[Path, typer.Option(metavar="DIR", exists=True, file_okay=False, help=_REPO)],
    good: Annotated[str, typer.Option(metavar="REV", help=_GOOD)],
    bad: Annotated[str, typer.Option(metavar="REV", help=_BAD)],
    build: Annotated[str, typer.Option(metavar="COMMAND", help=_BUILD)],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
) -> None:
    """Find the first commit of a driver or layer at which the selected pairs fail.

    Commits that do not build, or that fail in another way, are skipped. At the end, your branch is checked out and
    built again. The exit code is 0 if a single commit was found.
    """
    from swapshot.bisecting.bisect import Bisection
    from swapshot.bisecting.repository import Repository
    from swapshot.host.display import shared_display
    from swapshot.host.processes import interrupt_on_termination
    from swapshot.plan.lock import workspace_lock
    from swapshot.plan.plan import make_plan
    from swapshot.run.agenda import make_agenda
    from swapshot.run.fetching import fetch_all, keeping_downloads
    from swapshot.run.options import RunOptions

    repository = Repository(repo)
    ends = repository.commit(good, "--good"), repository.commit(bad, "--bad")
    if repository.is_ancestor(ends[1], ends[0]):
        raise UsageError(f"--bad ({ends[1]}) does not come after --good. Exchange the two, or give other commits.")
    repository.require_clean()
    interrupt_on_termination()
    with shared_display():
        agenda = make_agenda(make_plan(), RunOptions(selection=selection_of(cases, backends, tags)))
        with workspace_lock():
            agenda = fetch_all(agenda)
            agenda.plan.corpus.settings.downloads.unset_tokens()
            with keeping_downloads(agenda):
                bisection = Bisection(agenda.plan, agenda.selected, repository, build, repo.absolute())
                raise typer.Exit(_search(bisection, repository, *ends))


def _search(bisection: "Bisection", repository: "Repository", good: "Commit", bad: "Commit") -> int:
    from swapshot.bisecting.bisect import NoAnswerError
    from swapshot.escapes import printable

    start, is_restored = repository.commit(), False
    try:
        try:
            suspects = bisection.search(good, bad)
        except Exception:
            is_restored = bool(bisection.built) and repository.commit() == start and bisection.rebuild()
            raise
        is_restored = bisection.rebuild()
    except NoAnswerError as error:
        print(printable(str(error)))
        return 1
    finally:
        if any(path.is_file() for path in repository.aside.rglob("*")):
            print(printable(f"Files and changes that blocked a git checkout were saved in {repository.aside}."))
        if (now := repository.commit()) != start:
            print(printable(f"The checkout is still at {now}. Run `git bisect reset`, then check out {start}."))
        elif bisection.built and not is_restored:
            print(printable(f"The checkout is back at {start}, but was not built again. Build it before the next run."))
    print(f"\nThe pictures and logs of each step are in {layout.BISECT}.")
    if len(suspects) > 1:
        print("Some commits had to be skipped, so the first bad commit could be any of these:")
    for commit in suspects:
        print(printable(f"{'' if len(suspects) > 1 else 'First bad commit: '}{commit.id} {commit.title}"))
    return int(len(suspects) > 1)
