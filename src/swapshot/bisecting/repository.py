"""The user's git repository, while it is being bisected."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from swapshot.records.errors import UsageError

Mark = Literal["good", "bad", "skip"]

_UNFINISHED = {
    "BISECT_START": "git bisect reset",
    "MERGE_HEAD": "git merge --abort",
    "rebase-merge": "git rebase --abort",
    "rebase-apply": "git rebase --abort",
    "CHERRY_PICK_HEAD": "git cherry-pick --abort",
}


class Commit(NamedTuple):
    id: str
    title: str

    def __str__(self) -> str:
        return f"{self.id[:10]} {self.title}"


class Repository:
    def __init__(self, folder: Path) -> None:
        if not shutil.which("git"):
            raise UsageError("bisect needs git. Install it.")
        self.folder = folder
        if (found := self._try("rev-parse", "--show-toplevel")).returncode:
            remedy = "Give the folder that holds the driver's source."
            raise UsageError(f"--repo: {folder} is not in a git checkout ({found.stdout.strip()}). {remedy}")
        self.folder = Path(found.stdout.splitlines()[-1])
        # What stands in a checkout's way goes here. Nothing ever clears it.
        self.aside = self._git_path("swapshot-aside") / time.strftime(f"%Y-%m-%d_%H-%M-%S_{os.getpid()}")
        self._checkouts = 0
        self._first_copies: dict[Path, Path] = {}

    def commit(self, revision: str = "HEAD", option: str = "--repo") -> Commit:
        found = self._try("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        if found.returncode:
            raise UsageError(f"{option}: {self.folder} has no commit {revision!r}. Correct it, or fetch it.")
        name = found.stdout.splitlines()[-1]
        return Commit(name, self._git("show", "--no-patch", "--no-show-signature", "--format=%s", name).strip())

    def is_ancestor(self, first: Commit, second: Commit) -> bool:
        return not self._try("merge-base", "--is-ancestor", first.id, second.id).returncode

    def require_clean(self) -> None:
        """Files that git does not track, such as a build, may be there."""
        for name, remedy in _UNFINISHED.items():
            if self._git_path(name).exists():
                raise UsageError(f"{self.folder}: a git operation is in progress. Finish it, or use `{remedy}`.")
        if changed := self._git("status", "--porcelain", "--untracked-files=no").splitlines():
            raise UsageError(f"{self.folder}: has uncommitted changes, as in {changed[0][3:]}. Commit or stash them.")

    @contextmanager
    def bisecting(self) -> Iterator[None]:
        """Afterwards the checkout is as it was. git's own checkouts would overwrite ignored files, so it makes none."""
        start, branch = self.commit(), self._git("branch", "--show-current").strip()
        try:
            self._git("bisect", "start", "--no-checkout")
            yield
        finally:
            self.check_out(start)
            self._git("bisect", "reset")
            if branch:
                self._git("switch", "--quiet", branch)
            self._put_back()

    def check_out(self, commit: Commit) -> None:
        self.set_changes_aside()
        added = self._git("diff", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", commit.id)
        for name in filter(None, added.split("\0")):
            if (path := self.folder / name).is_file() or path.is_symlink():
                copy = self.aside / str(self._checkouts) / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, copy)
                self._first_copies.setdefault(path, copy)
        self._git("checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit.id)

    def mark(self, mark: Mark, commit: Commit) -> list[Commit]:
        """Gives the commits that can be the first bad one, if the search is over."""
        said = self._try("bisect", mark, commit.id)
        if re.search(r"(?m)^[0-9a-f]{40,} is the first '?bad'? commit", said.stdout):
            return [self.commit("refs/bisect/bad")]
        if "ped commits left to test" in said.stdout:
            return [self.commit(name) for name in re.findall(r"(?m)^[0-9a-f]{40,}$", said.stdout)]
        self._check(said)
        return []

    def next_to_test(self) -> Commit:
        return self.commit("BISECT_HEAD")

    def set_changes_aside(self) -> None:
        """Those that a build, or the user, has made to tracked files meanwhile."""
        self._checkouts += 1
        if self._try("diff", "--quiet", "--ignore-submodules", "HEAD").returncode:
            self.aside.mkdir(parents=True, exist_ok=True)
            patch = self.aside / f"{self._checkouts}.patch"
            self._git("diff", "--binary", "--no-ext-diff", "--no-color", f"--output={patch}", "HEAD")
            self._git("reset", "--quiet", "--hard")

    def _put_back(self) -> None:
        """The untracked files that other commits have tracked ones in place of."""
        for path, copy in self._first_copies.items():
            if not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(copy, path)

    def _git_path(self, name: str) -> Path:
        return self.folder / self._git("rev-parse", "--git-path", name).strip()

    def _git(self, *arguments: str) -> str:
        return self._check(self._try(*arguments))

    def _check(self, ended: "subprocess.CompletedProcess[str]") -> str:
        if ended.returncode:
            raise UsageError(f"{self.folder}: `{' '.join(ended.args[:3])}` failed: {' '.join(ended.stdout.split())}")
        return ended.stdout

    def _try(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        """Out of Ctrl-C's reach, and waited for even then: a checkout that is cut short leaves a mixed tree."""
        with subprocess.Popen(
            ["git", *arguments],
            cwd=self.folder,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="surrogateescape",
            start_new_session=True,
        ) as git:
            try:
                said = git.communicate()[0]
            except KeyboardInterrupt:
                git.communicate()
                raise
        return subprocess.CompletedProcess(git.args, git.returncode, said)
