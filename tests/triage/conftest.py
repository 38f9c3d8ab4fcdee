import pytest

from swapshot.triage.explain import explain, explain_failure


@pytest.fixture
def log(in_tmp):
    return in_tmp / "replay.log"


@pytest.fixture
def explained(log):
    def run(*lines, **options):
        log.write_text("\n".join(lines) + "\n")
        return explain(log, **options)

    return run


@pytest.fixture
def failed(log):
    def run(*lines, problem="eglretrace wrote no snapshot.", **options):
        log.write_text("\n".join(lines) + "\n")
        return explain_failure(log, problem, **options)

    return run
