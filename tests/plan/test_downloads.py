import pytest

from swapshot.downloads.urls import name_in, shown
from swapshot.plan.plan import make_plan
from swapshot.records.errors import StepError, UsageError
from swapshot.records.files import sha256_of
from swapshot.traces.unpack import unpack
from tests.support.demo import CUBE
from tests.support.server import pointer_to
from tests.support.workspace import row

BASE = "http://127.0.0.1:1"
ON_A_PHONE = {"replayer": "mobilegl", "mode": "DirectGLES", "devices": "any", "adb_server": "127.0.0.1:1"}
SHA256 = sha256_of(CUBE.path)


@pytest.fixture
def planned(workspace, monkeypatch, own_cache):
    """The steps of each row. A phone's backend is not probed."""
    monkeypatch.chdir(workspace.root)

    def plan(*rows, **settings):
        workspace.configure({"one": ON_A_PHONE}, **settings)
        workspace.table(*(row(CUBE, name=f"case{number}", **cells) for number, cells in enumerate(rows)))
        return [pair.steps for pair in make_plan().pairs]

    return plan


def test_a_trace_has_one_digest_wherever_it_comes_from(planned, workspace):
    workspace.write("lfs/my cube.trace", pointer_to(CUBE.path.read_bytes()))
    local, stated, remote, pointer = planned(
        {},
        {"trace_sha256": SHA256.upper()},
        {"trace": f"{BASE}/a//cube.trace", "trace_sha256": SHA256},
        {"trace": "lfs/my cube.trace"},
        mirror=f"{BASE}/mirror",
    )
    assert len({steps.score.digest for steps in (local, stated, remote, pointer)}) == 1
    assert local.fetches.all() == stated.fetches.all() == ()
    (fetch,) = remote.fetches.all()
    assert pointer.fetches.all() == (fetch,)
    assert [origin.url for origin in fetch.origins] == [f"{BASE}/a//cube.trace", f"{BASE}/mirror/my%20cube.trace"]


def test_a_local_file_is_held_to_its_stated_hash(planned):
    (steps,) = planned({"trace_sha256": "0" * 64})
    with pytest.raises(StepError, match=f"has the SHA-256 {SHA256}, but `trace_sha256` says 0000"):
        unpack(steps.unpack)


def test_a_token_goes_only_to_its_own_base(planned):
    expected = {
        f"{BASE}/db/a.trace": "DB",
        f"{BASE}/db/private/a.trace": "PRIVATE",
        f"{BASE}/db-other/a.trace": "",
        f"{BASE}/db/../a.trace": "",
        f"{BASE}/db/%2e%2E%2fa.trace": "",
        f"{BASE}0/db/a.trace": "",
        "http://127.0.0.2/a.trace": "HOST",
        "http://127.0.0.2:1/a.trace": "",
        "https://127.0.0.2/a.trace": "",
    }
    bases = {f"{BASE}/db": "DB", f"{BASE}/db/private/": "$PRIVATE", "http://127.0.0.2": "HOST"}
    tokens = {base: {"variable": name} for base, name in bases.items()}
    found = planned(*({"trace": url} for url in expected), downloads={"tokens": tokens})
    origins = (steps.fetches.trace[0].origins[0] for steps in found)
    assert {origin.url: origin.token_variable for origin in origins} == expected


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ({"trace": "http://me:s3cr3t@127.0.0.1/a.trace"}, {}, "cases.csv:2: trace: a URL cannot hold a user"),
        ({"golden": "https:///a.png"}, {}, "cases.csv:2: golden: is not a URL"),
        ({"trace": "http://127.0.0.1:port/a"}, {}, "is not a URL"),
        ({"trace": "s3://bucket/a.trace"}, {}, "s3:// cannot be fetched"),
        ({"trace_sha256": "abc"}, {}, "'abc' is not a SHA-256"),
        ({}, {"mirror": "127.0.0.1/files"}, r"config.yaml:\d+: mirror: is not a URL"),
        ({}, {"downloads": {"tokens": {BASE: "s3cr3t"}}}, "needs `key: value` lines"),
        ({}, {"downloads": {"tokens": {BASE: {"variable": "s3cr3t.-"}}}}, "and not the token"),
        ({}, {"downloads": {"tokens": {BASE: {}}}}, "either `variable` or `file`"),
        ({}, {"downloads": {"tokens": {BASE: {"varible": "A"}}}}, "did you mean 'variable'"),
        ({}, {"downloads": {"tokens": {"host": {"variable": "A"}}}}, "is not a URL"),
    ],
)
def test_mistakes_are_named_and_no_secret_is_repeated(planned, cells, settings, message):
    with pytest.raises(UsageError, match=message) as caught:
        planned(cells, **settings)
    assert "s3cr3t" not in str(caught.value)


@pytest.mark.parametrize(
    ("path", "name", "public"),
    [
        ("/db/a%20b.trace.gz?key=1#x", "a_b.trace.gz", "/db/a%20b.trace.gz"),
        ("/cache/?uri=https://127.0.0.1/db/a.rdc?key=1", "a.rdc", "/cache/a.rdc"),
        ("/%2e%2e%2f-{a}", "_-_a_", "/%2e%2e%2f-{a}"),
        ("/..", "download", "/.."),
    ],
)
def test_names(path, name, public):
    assert (name_in(BASE + path), shown(BASE + path)) == (name, BASE + public)
