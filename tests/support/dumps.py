from swapshot.traces.reader import Call


def calls_of(lines):
    """Calls as `apitrace dump` would give them, numbered from 0."""
    return [Call(number, 0, line.partition("(")[0], line) for number, line in enumerate(lines)]
