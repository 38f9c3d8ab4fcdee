"""The capture of one frame from an app on a phone."""

import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from swapshot.android import activity, layer, storage
from swapshot.android.errors import PhoneFaultError
from swapshot.android.journal import Journal
from swapshot.android.tunnel import tunnel
from swapshot.records.aim import Heard
from swapshot.records.errors import Kind, step_error
from swapshot.records.files import digest_of
from swapshot.records.outputs import Capture
from swapshot.renderdoc import container
from swapshot.renderdoc.control import Client, request_capture
from swapshot.renderdoc.install import find
from swapshot.renderdoc.options import capture_options
from swapshot.replayers.protocol import Output, Request

_LAST_WORDS_SECONDS = 0.2
_POLL_SECONDS = 0.2
_SILENCE_SECONDS = 3  # after the replay; then the other frames that were queued lie beyond its end


class Recorder:
    def __init__(self, journal: Journal, request: Request, renderdoc: layer.RenderDoc) -> None:
        self._journal, self._request, self._renderdoc = journal, request, renderdoc
        self._client: Client | None = None
        self._socket = ""
        self.capture = self._refusal()
        self.heard = Heard()

    @property
    def wanted(self) -> bool:
        return self.capture.state == "missing"

    @contextmanager
    def queueing(self, data_folder: str) -> Iterator[None]:
        """Start the app within this block. RenderDoc drops a frame that has passed, so the client is there first."""
        backend, phone = self._request.backend, self._journal.phone
        if not self.wanted:
            yield
            return
        options = capture_options(backend.soft_memory_limit)
        layer.enable(self._journal, self._renderdoc, phone.settings.package, data_folder, backend.capture_api, options)
        self._socket = layer.next_control_socket(phone)
        with (
            tunnel(phone, self._socket, phone.settings.local_port) as port,
            request_capture(port, self._request.aim(phone.serial)) as self._client,
        ):
            yield

    def await_connection(self) -> None:
        """Once the app has started: give the capture up if its RenderDoc is silent for `connect_timeout`."""
        client, phone = self._client, self._journal.phone
        if not client or not (patience := phone.settings.connect_timeout):
            return
        deadline = time.monotonic() + patience
        while not (client.queued or client.ending) and activity.running(phone, phone.settings.package):
            if not client.listen(_POLL_SECONDS) and time.monotonic() >= deadline:
                client.ending = f"Nothing was heard within {patience:g} s, at {self._socket}."

    def collect(self, output: Output) -> None:
        """After the replay, and still within `queueing`: wait for the captures, and put the chosen one by."""
        client, phone = self._client, self._journal.phone
        if not client:
            return
        client.wait(_LAST_WORDS_SECONDS)
        if client.queued and not output.problem:
            client.wait(phone.settings.capture_timeout, _SILENCE_SECONDS if self._request.chooser else None)
        self.heard = client.heard
        if output.problem:
            return
        thumbnails = {frame: self._thumbnail(made) for frame, made in client.captures.items()}
        if (chosen := self._request.choose(thumbnails, output.pictures)) is not None:
            self.capture = self._put_by(replace(client.captures[chosen], renderdoc_version=self._renderdoc.version))
        elif not client.queued:
            hint = "The app did not load RenderDoc's layer in time; `swapshot devices` checks the phone."
            self.capture = client.no_capture(hint)
        elif client.ending and activity.running(phone, phone.settings.package):
            cause = f"The link to RenderDoc on phone {phone.serial} was lost during the replay."
            remedy = "Check the cable or the network, and close other RenderDoc clients of this phone."
            raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy=remedy, evidence=client.ending)
        else:
            self.capture = client.no_capture()

    def _thumbnail(self, capture: Capture) -> bytes:
        head = io.BytesIO()
        self._journal.phone.stream(("head", "-c", str(container.HEAD_BYTES), capture.path), head)
        return container.thumbnail_in(head.getvalue())

    def _put_by(self, capture: Capture) -> Capture:
        phone = self._journal.phone
        size = phone.size_of(capture.path)
        if not size or size < capture.byte_size:
            cause = f"RenderDoc reported {capture.path}, which is absent or cut: is phone {phone.serial} full?"
            raise step_error(cause, kind=Kind.CAPTURE_MISSING, blame="device", remedy="Free some space on the phone.")
        owner = digest_of(socket.gethostname(), str(self._request.log.absolute()))
        path, sha256 = storage.keep_capture(self._journal, capture.path, owner)
        return replace(capture, path=path, byte_size=size, sha256=sha256)

    def _refusal(self) -> Capture:
        """Why there will be no capture, or `missing` until there is one."""
        if self._request.capture_frame is None:
            return Capture(state="off")
        if obstacle := find(self._request.backend.renderdoc).cannot_examine():
            return Capture(state="unsupported", note=obstacle)
        if not self._renderdoc.can_capture:
            note = f"Phone {self._journal.phone.serial} has no RenderDoc layer that it can load. {layer.REMEDY}"
            return Capture(state="unsupported", note=note)
        return Capture(state="missing")
