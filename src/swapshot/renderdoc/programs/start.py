"""Show that the module works in this interpreter: an unsuitable one may import it and only then abort."""

from collections.abc import Callable

import renderdoc as rd


def main(tell: Callable[..., None]) -> None:
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])
    rd.ShutdownReplay()
    tell(started=True)
