"""What all forms of Mesa's lists of traces share: where a trace lies, and what replays it."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from swapshot.downloads.urls import is_url
from swapshot.editing.foreign import Foreign, ForeignCase
from swapshot.editing.table_edit import Cells
from swapshot.editing.wording import some

_REPLAYERS = {".trace": "apitrace", ".gfxr": "gfxreconstruct", ".rdc": "renderdoc"}
_USUAL_FOLDER = Path("traces-db")
DIRECT3D = "Direct3D traces, which swapshot cannot replay"


class MesaList:
    def __init__(self, url: str, folder: Path | None) -> None:
        """With a `folder`, nothing is downloaded."""
        self._url = url if is_url(url) and not folder else ""
        if not folder and url.startswith("file:///"):
            folder = Path(unquote(urlsplit(url).path))
        self._unfit: dict[str, list[str]] = {}  # by reason
        self.foreign = Foreign(
            folder=folder or _USUAL_FOLDER,
            backend_advice="They replay on this machine's default driver. Give each an `env` that selects its driver, "
            "and a `renderer` pattern that confirms it.",
            source=f"Download each from {url} plus its path below that folder." if is_url(url) else "",
        )

    def takes(self, trace: str, has_devices: bool) -> bool:
        """If not, it is noted as left out."""
        suffix = PurePosixPath(trace).suffix
        if suffix not in _REPLAYERS:
            self.leave_out(
                trace, DIRECT3D if suffix == ".trace-dxgi" else f"files whose type is none of {', '.join(_REPLAYERS)}"
            )
        elif not has_devices:
            self.foreign.left_out.append(f"{trace}, which lists no device")
        return suffix in _REPLAYERS and has_devices

    def leave_out(self, trace: str, reason: str) -> None:
        self._unfit.setdefault(reason, []).append(trace)

    def add(self, trace: str, devices: Mapping[str, Cells]) -> None:
        """A backend has one replayer, so a device becomes one backend for each that it needs."""
        suffix = PurePosixPath(trace).suffix
        replayer = _REPLAYERS[suffix]
        ending = "" if suffix == ".trace" else f"-{replayer}"
        # The tolerance is for a golden that is added later: a checksum has none.
        shared = {"trace": self._place_of(trace), "tolerance": "normal"}
        cells = {device + ending: {**shared, **own} for device, own in devices.items()}
        self.foreign.cases.append(ForeignCase(trace.removesuffix(".trace"), cells))
        self.foreign.backends |= {backend: {"replayer": replayer} for backend in cells}

    def finished(self) -> Foreign:
        self.foreign.left_out += [f"{why}: {some(traces, most=len(traces))}" for why, traces in self._unfit.items()]
        return self.foreign

    def _place_of(self, trace: str) -> str:
        """A file that is already here is used. piglit joins URL and path as text."""
        local = self.foreign.folder / trace.lstrip("/")
        return self._url + quote(trace, safe="/%+,=@") if self._url and not local.is_file() else local.as_posix()
