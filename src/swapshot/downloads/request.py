"""Ask a server for a file. No text of the server's or of a library's reaches a message: either may repeat a secret."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from urllib.parse import urljoin

import requests

from swapshot.downloads.faults import failed, failed_for_now, stalled
from swapshot.downloads.tokens import token_for
from swapshot.downloads.urls import is_url
from swapshot.records.errors import StepError
from swapshot.records.specs import Origin

_MOST_REDIRECTS = 10
_TRANSIENT = (408, 429, 500, 502, 503, 504)
_CORRECT_IT = "Correct the URL in the table, or `mirror` in config.yaml."


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Left to itself, requests would keep a token on the same host, and read a redirect's body of any size."""


class _Bearer(requests.auth.AuthBase):
    """Given even without a token, or requests would send a password from ~/.netrc."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request


@contextmanager
def answer_to(origin: Origin, etag: str, timeout: float) -> Iterator[requests.Response]:
    """The file, with its body still to be read, or the status 304 if it still has this ETag."""
    url, token = origin.url, token_for(origin)
    headers = {"Accept-Encoding": "identity"} | ({"If-None-Match": etag} if etag else {})
    with _Session() as session:
        for _ in range(_MOST_REDIRECTS + 1):
            with _explained(origin.url, timeout):
                response = session.get(url, headers=headers, auth=_Bearer(token), stream=True, timeout=timeout)
            with response:
                if response.status_code == 200 or (etag and response.status_code == 304):
                    yield response
                    return
                if not response.is_redirect:
                    raise _refusal(origin.url, response.status_code, bool(token))
            # Stores redirect to a signed URL, often on the same host, and refuse a request that has a token too.
            with _explained(origin.url, timeout):
                url, token = redirected(origin.url, url, response.headers["Location"]), ""
    raise failed(origin.url, "the server redirects without end", _CORRECT_IT)


def redirected(asked: str, url: str, location: str) -> str:
    target = urljoin(url, location)
    if not is_url(target) or (url.lower().startswith("https:") and not target.lower().startswith("https:")):
        raise failed(asked, "the server redirects to a less safe protocol", _CORRECT_IT)
    return target


@contextmanager
def _explained(url: str, timeout: float) -> Iterator[None]:
    try:
        yield
    except requests.Timeout:
        raise stalled(url, timeout) from None
    except requests.exceptions.SSLError:
        remedy = "If the server uses a private certificate authority, set REQUESTS_CA_BUNDLE to its certificate."
        raise failed(url, "no trusted TLS connection could be made", remedy) from None
    except requests.ConnectionError:
        raise failed_for_now(url, "the server cannot be reached") from None
    except (OSError, ValueError) as error:
        remedy = "Check the URL, and the variables that name a proxy or certificates."
        raise failed(url, f"the request could not be made ({type(error).__name__})", remedy) from None


def _refusal(url: str, status: int, had_token: bool) -> StepError:
    why = f"the server answered {status} {responses.get(status, '')}".strip()
    if status in _TRANSIENT:
        return failed_for_now(url, why)
    if status not in (401, 403):
        return failed(url, why, _CORRECT_IT)
    if had_token:
        return failed(url, why, "Renew the token, or check that it may read this file.")
    return failed(url, why, "Add a token to `downloads.tokens` in config.yaml. Tokens are not sent after a redirect.")
