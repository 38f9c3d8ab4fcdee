"""What the attached phones say about a backend, before any job."""

from dataclasses import dataclass, field

from swapshot.records.outputs import ReplayRecord
from swapshot.records.phones import Phones
from swapshot.replayers.protocol import Replayer


@dataclass(frozen=True)
class Pool:
    serials: tuple[str, ...] = ()
    builds: dict[str, str] = field(default_factory=dict)
    unknown_build: str = ""  # why the build under test cannot be known

    def lost(self, record: ReplayRecord) -> bool:
        """Whether a capture that was not yet pulled is known to be gone from its phone."""
        return False


def survey(phones: Phones, replayer: Replayer) -> Pool:
    return Pool(unknown_build="swapshot cannot reach phones yet.")


def restore(phones: Phones) -> None:
    """Undo what a killed run left on these phones."""
