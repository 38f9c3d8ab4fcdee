"""The first program inside a rig phone: it starts adbd and an X server, and is the cable to the adb server.

Its arguments are two descriptors: the listener that the adb server connects to, and a socket for orders.
"""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import threading
import time


class Cable:
    def __init__(self):
        self.fault = None  # what to do, once `after` bytes have followed the text `at`
        self.broken = ""  # "cut" or "stall", until it is mended
        self.received = 0

    def serve(self, listener):
        while True:
            threading.Thread(target=self._carry, args=[listener.accept()[0]], daemon=True).start()

    def _carry(self, outside):
        with outside, contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", 5555)) as inside:
            other = {outside: inside, inside: outside}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.broken != "cut":
                for end in select.select(list(other), [], [], 0.1)[0]:
                    data = end.recv(2**20)
                    if not data or self._fails_on(data) == "cut":
                        return
                    while self.broken == "stall":
                        time.sleep(0.05)
                    self.received += len(data) if end is outside else 0
                    other[end].sendall(data)

    def _fails_on(self, data):
        fault = self.fault
        if not fault or fault["at"].encode() not in data:
            return ""
        fault["at"] = ""
        fault["after"] -= len(data)
        if fault["after"] > 0:
            return ""
        self.fault = None
        self.broken = fault["how"] if fault["lasting"] else ""
        return fault["how"]


def await_adbd():
    while True:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", 5555)):
            return
        time.sleep(0.01)


def main():
    listener, orders = (socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[1:])
    subprocess.Popen(["/opt/adbd/usr/sbin/adbd"])
    subprocess.Popen(["/usr/bin/Xvfb", ":0", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"])
    await_adbd()
    cable = Cable()
    threading.Thread(target=cable.serve, args=[listener], daemon=True).start()
    for line in orders.makefile():
        vars(cable).update(json.loads(line))
        orders.sendall(json.dumps(vars(cable)).encode() + b"\n")
    os._exit(0)


if __name__ == "__main__":
    main()
