"""A real HTTP server on loopback, whose answer to each path a test chooses."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def pointer_to(content):
    sha256 = hashlib.sha256(content).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256}\nsize {len(content)}\n"


def answer(body=b"", status=200, **headers):
    """A header that is None is left out. With a Content_Length that is too large, the connection is cut."""

    def send(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                request.send_header(name.replace("_", "-"), value)
        request.end_headers()
        request.wfile.write(body)

    return send


def in_turn(*answers):
    rest = iter(answers)
    return lambda request: next(rest)(request)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        found = self.server.files.get(self.path.partition("?")[0], answer(b"<html>No such file</html>", 404))
        with suppress(ConnectionError):
            (answer(found) if isinstance(found, bytes) else found)(self)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}  # by path: its bytes, or a function that answers
        self.requests = []  # each one's path and Authorization
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, content):
        self.files[path] = content
        return self.url + path

    def asked(self):
        """The paths that were asked for since the last call."""
        paths, self.requests = sorted(path for path, _ in self.requests), []
        return paths

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.stop()
