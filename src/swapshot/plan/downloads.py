"""Which files of a corpus are fetched, and what their hashes are as far as that can be known without them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from swapshot.corpus.case import Case
from swapshot.corpus.settings import Settings
from swapshot.downloads.pointers import sha256_behind
from swapshot.downloads.urls import as_base, is_url, lies_under, name_in, shown
from swapshot.host.user_cache import download_cache
from swapshot.records import layout
from swapshot.records.files import digest_of, read_json_if_whole
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import FetchRecord
from swapshot.records.specs import Fetches, FetchSpec, Limits, Origin
from swapshot.records.step import read_record

_Cell = tuple[str, str]  # a path or URL as the table has it, and the hash that the table gives it


class Downloads:
    """Cells with one hash share one fetch, as they share the steps that follow."""

    def __init__(self, cases: Iterable[Case], settings: Settings, limits: Limits, hashes: FileHashes) -> None:
        self._settings = settings
        cells = dict.fromkeys(cell for case in cases for cell in _cells_of(case))
        sharers: dict[tuple[str, str], dict[_Cell, Origin]] = defaultdict(dict)
        for cell in cells:
            if found := self._origin_of(*cell):
                origin, sha256 = found
                sharers[_digest(sha256 or origin.url), sha256][cell] = origin
        self._specs: dict[_Cell, FetchSpec] = {}
        cache = str(download_cache()) if sharers else ""
        for (digest, sha256), origins in sharers.items():
            distinct = tuple({origin.url: origin for origin in origins.values()}.values())
            spec = FetchSpec(
                digest=digest,
                record=_record(digest),
                limits=limits,
                origins=distinct,
                sha256=sha256,
                cache=cache,
                link=f"{layout.FETCHED.as_posix()}/{digest}/{name_in(distinct[0].url)}",
                timeout=settings.downloads.timeout,
            )
            hashes.promise(spec.link, sha256)
            self._specs |= dict.fromkeys(origins, spec)

    def localised(self, case: Case) -> tuple[Case, Fetches]:
        """The case with the paths at which its files will lie, and the fetches that put them there."""
        cells = _cells_of(case)
        specs = [self._specs.get(cell) for cell in cells]
        if not any(specs):
            return case, Fetches()
        trace, *goldens = (spec.link if spec else path for spec, (path, _) in zip(specs, cells, strict=True))
        fetches = Fetches(trace=tuple(filter(None, specs[:1])), goldens=tuple(filter(None, specs[1:])))
        return case.model_copy(update={"trace": trace, "golden": tuple(goldens)}), fetches

    def _origin_of(self, path: str, sha256: str) -> tuple[Origin, str] | None:
        """And the file's hash, which is empty until a URL without one has been fetched. None for a local file."""
        if is_url(path) and sha256:
            return self._origin(path, "`trace_sha256`", "correct that cell"), sha256
        if is_url(path):
            record = _record(_digest(path))
            first = read_json_if_whole(record, FetchRecord)
            return self._origin(path, "its first download", f"delete {record}"), first.sha256 if first else ""
        if self._settings.mirror and (sha256 := sha256_behind(path)):
            url = as_base(self._settings.mirror) + quote(Path(path).name)
            return self._origin(url, f"the pointer {path}", "update the pointer"), sha256
        return None

    def _origin(self, url: str, hash_from: str, if_meant: str) -> Origin:
        tokens = self._settings.downloads.tokens
        base = max((base for base in tokens if lies_under(url, base)), key=len, default="")
        variable, file = (tokens[base].variable, tokens[base].file) if base else ("", "")
        return Origin(url=url, token_variable=variable, token_file=file, hash_from=hash_from, if_meant=if_meant)


def is_fetched(spec: FetchSpec, hashes: FileHashes) -> bool:
    return bool(spec.sha256 and read_record(spec, FetchRecord)) and hashes.of(spec.link) == spec.sha256


def with_urls(message: str, fetches: Fetches) -> str:
    """Steps know a download only by its link, which means nothing to the user."""
    for spec in fetches.all():
        message = message.replace(spec.link, shown(spec.origins[0].url))
    return message


def _cells_of(case: Case) -> list[_Cell]:
    return [(case.trace, case.trace_sha256), *((golden, "") for golden in case.golden)]


def _digest(hash_or_url: str) -> str:
    return digest_of("fetch", hash_or_url)


def _record(digest: str) -> str:
    return f"{layout.DOWNLOADS.as_posix()}/{digest}/fetch.json"
