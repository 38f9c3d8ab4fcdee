"""A text that is the same for every failure with one cause."""

import re

from swapshot.records.errors import Finding

# What differs from case to case. Digits inside a name, as in glTexImage2D, stay.
_VARIABLE_TEXT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^(?:\d+: |\[c\d+,f\d+\] )", ""),
        (r"(?<=Fatal signal )\d+ \((\w+)\).*", r"\1"),
        (r"(?<=Offscreen Framebuffer incomplete).*", ""),
        (r".*\b(?:Kill|Killing|Reclaim) '.*", "killed for lack of memory"),
        (r"(?<!\w)(['\"])(?:[^'\"\s]*[\d.]|[^'\"]*/)[^'\"]*\1", "'…'"),
        (r"(?<!\S)\S*[/\\](?:[^:;,]{0,200}?\.[a-z]\w{1,4}\b|[^\s:;,]*)", "PATH"),
        (r"(?<!\S)\S+\.(?:trace|pat|png|rdc|apk|gz|tgz|zip|xz|tar|json|log)\b", "PATH"),
        (r"\b0x[0-9A-Fa-f]+|\b(?=[a-f]*\d)[0-9a-f]{8,}\b|\b(?=[A-Z]*\d)[A-Z\d]{6,}\b", "N"),  # and device serials
        (r"(?<!\w)(?<!signal )-?\d+(?:[.,x]\d+)*", "N"),
        (r"\s+", " "),
    )
]


def signature(finding: Finding) -> str:
    """A crash is known by its owner and entry call, anything else by its message without the variable parts."""
    if finding.module and "crash" in finding.kind:
        module = re.sub(r"(?<=\.so)[.\d]+$|-[\d.]+(?=\.so)", "", finding.module.lower())
        place = f"{module} in {finding.entry_call}" if finding.entry_call else f"{module} at {_top_frame(finding)}"
        return f"{finding.kind} ({finding.blame}): {place}"
    return f"{finding.kind} ({finding.blame}): {without_variable_parts(finding.evidence)}"


def is_same_failure(one: Finding, other: Finding) -> bool:
    return signature(one) == signature(other) and (not one.module or _top_frame(one) == _top_frame(other))


def without_variable_parts(message: str) -> str:
    message = message[:500]
    for pattern, replacement in _VARIABLE_TEXT:
        message = pattern.sub(replacement, message)
    return message.strip()


def _top_frame(finding: Finding) -> str:
    """With no entry call, the crashing function keeps two bugs of one module apart, if it has a name."""
    frame = next((frame for frame in finding.stack if finding.module in frame), "")
    names = [word for word in frame.partition(" (")[0].split() if finding.module not in word]
    return " ".join(names) or "an unnamed function"
