"""What can be told from a URL alone."""

import re
from urllib.parse import unquote, urlsplit

from swapshot.host.files import NOT_ON_WINDOWS

_LONGEST_NAME = 100


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def checked_url(text: str) -> str:
    """No message repeats the text, which may hold a secret."""
    try:
        parts = urlsplit(text)
        is_whole = is_url(text) and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or re.search(r"[\x00-\x1f\x7f\\]", text):
        raise ValueError("is not a URL that can be fetched: write one such as https://example.org/traces/")
    if "@" in parts.netloc:
        raise ValueError("a URL cannot hold a user or password: name a token under `downloads` in config.yaml")
    return text


def as_base(url: str) -> str:
    """Ready to have a name appended. A caching proxy's prefix may end in a query, such as `?uri=`."""
    return url if url.endswith(("/", "=")) else f"{url}/"


def lies_under(url: str, base: str) -> bool:
    """Going by the text, so `..` in any spelling is taken to lead out."""
    return url.startswith(as_base(base)) and ".." not in re.split(r"[/\\;?]", unquote(unquote(url)))


def name_in(url: str) -> str:
    """A safe file name with the ending that tells the format. Behind a caching proxy, that is in the query."""
    parts = urlsplit(url)
    inner = parts.query.partition("=")[2]
    path = urlsplit(inner).path if is_url(inner) and "[" not in inner else parts.path
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", unquote(path.rpartition("/")[2]))
    name = name[-_LONGEST_NAME:].lstrip(".-") or "download"
    return f"_{name.rstrip('.')}" if NOT_ON_WINDOWS.search(name) else name


def shown(url: str) -> str:
    """Without its query, which may be a signature."""
    parts = urlsplit(url)
    name = name_in(url) if parts.query and parts.path.endswith("/") else ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{name}"
