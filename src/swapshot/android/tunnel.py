"""A loopback port that leads to an abstract socket on a phone, for programs that only speak TCP.

adb's own forward would open the port on the adb server's machine, and would outlive a killed run.
"""

import contextlib
import select
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from swapshot.android.adb import Phone
from swapshot.android.errors import PhoneFaultError
from swapshot.records.errors import step_error


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


@contextmanager
def tunnel(phone: Phone, name: str, port: int = 0) -> Iterator[int]:
    """Yield the port, by default a free one so that phones never collide. A client is dropped if nothing listens."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with contextlib.suppress(OSError, PhoneFaultError):
                if far := phone.connect(name):
                    with far:
                        _relay(self.request, far)

    try:
        server = _Server(("127.0.0.1", port), Handler)
    except OSError as error:
        cause = f"Port {port} of this machine cannot be used: {error.strerror}."
        raise step_error(
            cause, kind="port-taken", blame="config", remedy="Choose another --local-port, or leave it out."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _relay(near: socket.socket, far: socket.socket) -> None:
    other = {near: far, far: near}
    for end in other:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        for end in select.select(list(other), [], [])[0]:
            if not (data := end.recv(2**18)):
                return
            other[end].sendall(data)
