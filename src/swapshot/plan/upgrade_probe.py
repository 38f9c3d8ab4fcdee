"""Release 0.1 probed every backend under X11, with its `env` as written. What it saw there went into its digests."""

from functools import cache

from msgspec.json import decode, encode
from msgspec.structs import replace

from swapshot.drivers.home import probe_apart
from swapshot.drivers.variables import expanded
from swapshot.host.display import display
from swapshot.host.probe import Probe
from swapshot.plan.backends import replay_digest_of
from swapshot.plan.plan import Plan
from swapshot.records.specs import Backend


def former_replay_digest(plan: Plan, name: str) -> str:
    own = plan.corpus.settings.backends[name]
    backend = replace(plan.builds[name].backend, env=expanded(own.env))
    return replay_digest_of(backend, own, _former_probe(encode(backend)), plan.hashes)


@cache
def _former_probe(encoded: bytes) -> Probe:
    with display():
        return probe_apart(decode(encoded, type=Backend).env, "any")
