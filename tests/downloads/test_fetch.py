import gzip
import hashlib
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from swapshot.downloads import transfer
from swapshot.downloads.fetch import fetch
from swapshot.downloads.request import redirected
from swapshot.records.errors import StepError
from swapshot.records.hashes import stamp_of
from swapshot.records.specs import FetchSpec, Limits, Origin
from tests.support.server import Server, answer, in_turn, pointer_to

GOOD = bytes(range(256)) * 40
SHA256 = hashlib.sha256(GOOD).hexdigest()
MD5 = hashlib.md5(GOOD).hexdigest()
SECRET = "s3cr3t"
LINK = Path("link/a.trace")
CUT = answer(GOOD[:100], Content_Length=len(GOOD))


@pytest.fixture(autouse=True)
def _no_pauses(in_tmp, monkeypatch):
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    monkeypatch.setenv("TOKEN", SECRET)


def fetched(*urls, sha256=SHA256, timeout=30, link=LINK, **token):
    spec = FetchSpec(
        digest="url",
        record="fetch.json",
        limits=Limits(download_bytes=2 * len(GOOD)),
        origins=tuple(Origin(url=url, hash_from="the test", **token) for url in urls),
        sha256=sha256,
        cache=str(Path("cache").absolute()),
        link=str(link),
        timeout=timeout,
    )
    record, content = fetch(spec), Path(link).read_bytes()
    assert record.sha256 == hashlib.sha256(content).hexdigest()
    return content


def failure_of(*urls, **keys):
    with pytest.raises(StepError) as caught:
        fetched(*urls, **keys)
    failure = caught.value.failure
    assert failure.finding.blame == "device"
    assert SECRET not in repr(failure) + "".join(traceback.format_exception(caught.value))
    assert not list(Path("cache").glob("*.partial"))
    return failure


@pytest.mark.parametrize("sha256", [SHA256, ""], ids=["known", "unknown"])
@pytest.mark.parametrize("etag", [None, f'"{MD5}"', f'"{MD5}-3"', '"65a1b2c3-dc52"', 'W/"é"'])
def test_an_etag_is_opaque(server, etag, sha256, capsys):
    assert fetched(server.serve("/a.trace", answer(GOOD, ETag=etag)), sha256=sha256) == GOOD
    assert capsys.readouterr().err == "Downloading a.trace (10.2 kB)\n"


def test_a_cached_file_costs_no_request_whatever_became_of_the_server(server):
    url = server.serve("/a.trace", GOOD)
    fetched(url)
    server.files.clear()
    assert fetched(url) == GOOD
    assert server.asked() == ["/a.trace"]


def test_a_404_leaves_the_good_file(server):
    url = server.serve("/a.trace", answer(GOOD, ETag='"one"'))
    fetched(url, sha256="")
    before = stamp_of(LINK)
    server.files.clear()
    assert "404 Not Found" in failure_of(url, sha256="").cause
    assert (LINK.read_bytes(), stamp_of(LINK)) == (GOOD, before)


def test_without_a_hash_the_server_says_whether_the_cached_file_is_current(server):
    def tagged(content, etag):
        return lambda request: (
            answer(status=304) if request.headers["If-None-Match"] == etag else answer(content, ETag=etag)
        )(request)

    url = server.serve("/a.trace", tagged(GOOD, '"one"'))
    fetched(url, sha256="")
    server.serve("/a.trace", tagged(b"never sent", '"one"'))
    assert fetched(url, sha256="") == GOOD
    server.serve("/a.trace", tagged(b"new", '"two"'))
    assert fetched(url, sha256="") == b"new"


def test_a_damaged_entry_is_downloaded_again(server):
    url = server.serve("/a.trace", GOOD)
    fetched(url)
    LINK.chmod(0o644)
    LINK.write_bytes(GOOD[::-1])
    assert fetched(url) == GOOD


@pytest.mark.parametrize(
    ("reply", "sha256", "words", "requests"),
    [
        (CUT, SHA256, "connection was cut", 3),
        (CUT, "", "connection was cut", 3),
        (answer(b"5\r\nabcde\r\n", Content_Length=None, Transfer_Encoding="chunked"), "", "connection was cut", 3),
        (answer(GOOD[:100], Content_Length=None), SHA256, f"but the test says {SHA256}", 1),
        (answer(GOOD[:100], Content_Length=None), "", "a cut would go unnoticed", 1),
        (answer(GOOD[::-1]), SHA256, f"but the test says {SHA256}", 1),
        (answer(GOOD[:100], 206), "", "206", 1),
        (answer(status=304), "", "304", 1),
        (answer(status=403), SHA256, "403 Forbidden", 1),
        (answer(status=503), SHA256, "503", 3),
        (lambda request: None, SHA256, "cannot be reached", 3),
        (answer(GOOD * 3), "", "limits.download_bytes", 1),
        (answer(GOOD * 3, Content_Length=None), SHA256, "limits.download_bytes", 1),
        (answer(b"\n<!DOCTYPE html>Sign in"), "", "is a web page", 1),
        (answer(b""), "", "is empty", 1),
        (answer(pointer_to(GOOD).encode()), "", "LFS", 1),
        (answer(status=302, Location="/a.trace"), SHA256, "without end", 11),
        (answer(status=302, Location="file:///a.trace"), SHA256, "less safe", 1),
        (answer(status=302, Location=f"http://[{SECRET}"), SHA256, "could not be made", 1),
    ],
)
def test_a_bad_download_leaves_nothing_and_tells_no_secret(server, reply, sha256, words, requests):
    url = server.serve("/a.trace", reply)
    cause = failure_of(f"{url}?signature={SECRET}", sha256=sha256, token_variable="TOKEN").cause
    assert cause.startswith(f"{url} ")
    assert words in cause
    assert len(server.asked()) == requests
    assert not list(Path("cache").glob("*/"))
    assert not LINK.is_symlink()


@pytest.mark.parametrize("how", ["no answer", "no body", "trickle"])
def test_a_stalled_download_ends(server, how):
    def stall(request):
        if how != "no answer":
            CUT(request)
        while not server.stopped.wait(0.05):
            request.wfile.write(b"x" if how == "trickle" else b"")

    assert "stalled for 0.2 s" in failure_of(server.serve("/a.trace", stall), timeout=0.2).cause


def test_a_server_that_is_down_or_speaks_no_tls(server):
    assert "TLS" in failure_of(server.url.replace("http", "https") + "/a.trace").cause
    server.stop()
    assert "cannot be reached" in failure_of(f"{server.url}/a.trace").cause


def test_a_cache_that_cannot_be_written(server):
    Path("cache").touch()
    assert "XDG_CACHE_HOME" in failure_of(server.serve("/a.trace", GOOD)).finding.remedy


def test_passing_trouble_is_retried_and_then_the_next_origin_is_tried(server):
    flaky = server.serve("/a.trace", in_turn(answer(status=429), CUT, answer(GOOD)))
    assert fetched(f"{server.url}/absent", flaky) == GOOD


def test_a_packed_file_stays_packed(server):
    packed = gzip.compress(GOOD)
    assert fetched(server.serve("/a.trace.gz", answer(packed, Content_Encoding="gzip")), sha256="") == packed


def test_concurrent_fetches_download_once(server):
    url = server.serve("/a.trace", GOOD)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda number: fetched(url, link=f"{number}/a.trace"), range(4))) == {GOOD}
    assert server.asked() == ["/a.trace"]


def test_no_token_follows_a_redirect_and_no_password_is_added(server, monkeypatch):
    Path("netrc").write_text("machine 127.0.0.1 login me password mine\n")
    monkeypatch.setenv("NETRC", "netrc")
    Path("token").write_text(f"{SECRET}\r\n")
    with Server() as other:
        server.serve("/signed", answer(status=307, Location=other.serve("/b", GOOD)))
        assert fetched(server.serve("/a", answer(status=302, Location="signed")), token_file="token") == GOOD
    assert server.requests + other.requests == [("/a", f"Bearer {SECRET}"), ("/signed", None), ("/b", None)]


def test_https_is_not_redirected_to_http():
    with pytest.raises(StepError, match="less safe"):
        redirected("https://127.0.0.1/a", "https://127.0.0.1/a", "http://127.0.0.1/a")


@pytest.mark.parametrize("place", [{"token_variable": "UNSET"}, {"token_variable": "TWO"}, {"token_file": "absent"}])
def test_a_token_that_cannot_be_read_is_an_error(server, monkeypatch, place):
    monkeypatch.setenv("TWO", f"{SECRET}\nlines")
    assert next(iter(place.values())) in failure_of(server.serve("/a.trace", GOOD), **place).cause
    assert server.asked() == []
