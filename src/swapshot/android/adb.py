"""The only module that speaks to an adb server. Every call has a timeout; a lost link never looks like an answer."""

import io
import os
import shlex
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from msgspec import Struct

from swapshot.android.errors import NoPhoneError, PhoneError, PhoneFaultError, PhoneUnfitError
from swapshot.records.phones import Phones

_STDOUT, _STDERR, _EXIT = 1, 2, 3  # the frames of adb's shell protocol
_SYNC_CHUNK = 64 * 1024  # the most that adb's file protocol allows
_SLOWEST_DISK = 10 * 2**20  # bytes a second

SYSTEM_DOWN = ("Can't find service", "Failure calling service")  # from am, pm and settings, while Android restarts


class Reply(Struct, frozen=True):
    code: int
    out: str
    err: str

    @property
    def text(self) -> str:
        return f"{self.out}\n{self.err}".strip()


def script(text: str, *arguments: str) -> tuple[str, ...]:
    """A command that runs `text` in the phone's shell. The arguments are $1, $2 and so on, and so stay text."""
    return ("sh", "-c", text, "sh", *arguments)


def one_line(text: str) -> str:
    """A command's complaint, without the stack of a Java exception."""
    return " ".join(word for line in text.splitlines() if not line.startswith("\tat ") for word in line.split())


def attached(settings: Phones) -> dict[str, str]:
    """The state of every device that the server knows, by serial. This machine's server is started if need be."""
    from adbutils import AdbError

    try:
        return {info.serial: info.state for info in _client(settings, may_start=True).list()}
    except (AdbError, OSError) as error:
        host, port = _address(settings)
        cause = f"The adb server at {host}:{port} does not answer ({error})."
        remedy = "Start it with `adb start-server`, or correct the backend's `adb_server`."
        raise NoPhoneError("", cause, kind="device-unreachable", remedy=remedy) from error


class Phone:
    def __init__(self, serial: str, settings: Phones) -> None:
        self.serial = serial
        self.settings = settings
        self.history: list[tuple[str, ...]] = []  # what was done to it, as adb command lines

    def ask(self, *argv: str, size: int = 0) -> Reply:
        """Run a command. One that works through `size` bytes may be silent for that much longer."""
        out = io.BytesIO()
        reply = self.stream(argv, out, size)
        return Reply(reply.code, out.getvalue().decode(errors="replace").strip(), reply.err)

    def do(self, *argv: str, size: int = 0) -> Reply:
        """Run a command that belongs in the history."""
        self.history.append(("adb", "-s", self.serial, "shell", shlex.join(argv)))
        return self.ask(*argv, size=size)

    def must(self, *argv: str, size: int = 0) -> str:
        """The output of a command that has no good reason to fail."""
        reply = self.ask(*argv, size=size)
        if reply.code:
            raise self.refusal(f"run `{shlex.join(argv)}`", reply.text or f"exit code {reply.code}")
        return reply.out

    def stream(self, argv: tuple[str, ...], sink: IO[bytes], size: int = 0) -> Reply:
        """Run a command and write its output to `sink` as it comes."""
        err = b""
        for kind, data in self._frames(argv, size):
            if kind == _STDOUT:
                sink.write(data)
            elif kind == _STDERR:
                err = (err + data)[-_SYNC_CHUNK:]
        return Reply(data[0], "", err.decode(errors="replace").strip())

    def push(self, source: Path, path: str) -> None:
        # adbutils' own push sends 4 KiB at a time, ignores short writes and drops the reason for a refusal.
        self.history.append(("adb", "-s", self.serial, "push", source.as_posix(), path))
        with source.open("rb") as stream, self._service("sync:", f"the push of {source.name}") as link:
            link.conn.sendall(_sync_packet(b"SEND", f"{path},{0o100644}".encode()))
            while chunk := stream.read(_SYNC_CHUNK):
                link.conn.sendall(_sync_packet(b"DATA", chunk))
            link.conn.sendall(b"DONE" + struct.pack("<I", int(time.time())))
            answer, length = struct.unpack("<4sI", link.read_exact(8))
            if answer != b"OKAY":
                raise self.refusal(f"store {source.name}", link.read_string(length))

    def pull(self, path: str, target: Path) -> None:
        """Copy a file here. A lost link leaves `target` cut short, so it should be a scratch name."""
        with target.open("wb") as sink:
            reply = self.stream(("cat", path), sink)
        if reply.code:
            raise self.refusal(f"read {path}", reply.text)

    def size_of(self, path: str) -> int | None:
        reply = self.ask("stat", "-c", "%s", path)
        return None if reply.code else int(reply.out)

    def sha256_of(self, path: str) -> str:
        return self.must("sha256sum", path, size=self.size_of(path) or 0).split()[0]

    def connect(self, name: str) -> socket.socket | None:
        """A connection to an abstract socket, or None if nothing listens. Unlike a forward, it takes no port."""
        from adbutils import AdbError

        with self._watching(f"a connection to {name}"):
            try:
                return cast(socket.socket, self._open(f"localabstract:{name}").conn)
            except AdbError as error:
                if str(error) == "closed":
                    return None
                raise

    def refusal(self, action: str, reason: str) -> PhoneError:
        cause = f"Phone {self.serial} could not {action}: {one_line(reason)}"
        if "No space left" in reason:
            return PhoneUnfitError(self.serial, cause, kind="device-full", remedy="Free some space on the phone.")
        if any(sign in reason for sign in SYSTEM_DOWN):
            return PhoneFaultError(self.serial, cause, kind="system-server-crash", remedy="Restart the phone.")
        remedy = "Check the phone with `swapshot devices`, or restart it."
        return PhoneUnfitError(self.serial, cause, kind="device-refused", remedy=remedy)

    def _frames(self, argv: tuple[str, ...], size: int) -> Iterator[tuple[int, bytes]]:
        """A generator, so that a failed write on this machine is not taken for a lost link."""
        with self._service(f"shell,v2,raw:{shlex.join(argv)}", f"`{argv[0]}`") as link:
            link.conn.settimeout(self.settings.link_timeout + size / _SLOWEST_DISK)
            kind = 0
            while kind != _EXIT:
                kind, length = struct.unpack("<BI", link.read_exact(5))
                yield kind, link.read_exact(length)

    @contextmanager
    def _service(self, name: str, doing: str) -> Iterator[Any]:
        with self._watching(doing):
            link = self._open(name)
            with link.conn:
                yield link

    def _open(self, service: str) -> Any:
        link = _client(self.settings).make_connection()
        try:
            for command in (f"host:transport:{self.serial}", service):
                link.send_command(command)
                link.check_okay()
        except BaseException:
            link.close()
            raise
        return link

    @contextmanager
    def _watching(self, doing: str) -> Iterator[None]:
        from adbutils import AdbError, AdbTimeout

        try:
            yield
        except (AdbError, OSError, EOFError) as error:
            if isinstance(error, AdbTimeout | TimeoutError):
                cause = f"Phone {self.serial} stopped answering during {doing}."
            else:
                cause = f"The link to phone {self.serial} was lost during {doing}."
            remedy = "Check the cable or the network, and that `adb devices` lists the phone; then run again."
            evidence = f"{type(error).__name__}: {error}"
            raise PhoneFaultError(
                self.serial, cause, kind="device-unreachable", remedy=remedy, evidence=evidence
            ) from error


def _sync_packet(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data


def _address(settings: Phones) -> tuple[str, int]:
    host, _, port = settings.adb_server.rpartition(":")
    return (
        host or os.environ.get("ANDROID_ADB_SERVER_HOST", "127.0.0.1"),
        int(port or os.environ.get("ANDROID_ADB_SERVER_PORT", "5037")),
    )


def _client(settings: Phones, may_start: bool = False) -> Any:
    from adbutils import AdbClient

    host, port = _address(settings)
    if not may_start or settings.adb_server or host not in ("127.0.0.1", "localhost"):
        # When it cannot connect, adbutils starts a server on this machine, wherever it was told to look.
        socket.create_connection((host, port), timeout=3).close()
    return AdbClient(host, port, socket_timeout=settings.link_timeout)
