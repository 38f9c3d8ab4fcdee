"""Why a download failed.

All have the blame `device`, that of the infrastructure: the pair says nothing about the build under test, so no
baseline may excuse it.
"""

from swapshot.downloads.urls import shown
from swapshot.records.errors import StepError, step_error


class TransientError(StepError):
    """Another try may succeed."""


def failed(url: str, why: str, remedy: str) -> StepError:
    cause = f"{shown(url)} could not be downloaded: {why}."
    return step_error(cause, kind="download-failed", blame="device", remedy=remedy)


def failed_for_now(url: str, why: str) -> TransientError:
    return TransientError(failed(url, why, "Check the server and the network, and run again.").failure)


def stalled(url: str, seconds: float) -> StepError:
    remedy = "Check the server and the network, or raise `downloads.timeout` in config.yaml."
    return failed(url, f"it stalled for {seconds:g} s", remedy)


def too_large(url: str, limit: int) -> StepError:
    remedy = "If the file is what you expect, raise limits.download_bytes in config.yaml."
    return failed(url, f"it is larger than limits.download_bytes, which is {limit:,}", remedy)


def wrong(url: str, how: str, remedy: str) -> StepError:
    return step_error(f"{shown(url)} {how}.", kind="download-wrong", blame="device", remedy=remedy)
