"""swapshot against bare eglretrace, two replays at a time, on 12 traces of ten seconds each."""

from benchmarks._corpus import MODES, ROUNDS, timed_corpus


def measure() -> list[tuple[str, str, str]]:
    return [
        (f"12 ten-second traces on {mode}, against bare eglretrace", "at most 1.15", _ratio(mode)) for mode in MODES
    ]


def _ratio(mode: str) -> str:
    with timed_corpus(mode, traces=12, seconds=10) as corpus:
        for _ in range(ROUNDS):
            corpus.start_afresh()
            corpus.time("bare", corpus.replay_bare)
            corpus.time("cold", corpus.swapshot)
    return corpus.ratio("cold", "bare")
