import re

from swapshot.triage.rules import load_rules
from tests.support.demo import CHECKOUT


def test_the_manual_lists_every_kind():
    source = "".join(path.read_text() for path in (CHECKOUT / "src").rglob("*.py"))
    kinds = {rule.kind for rule in load_rules().rules} | set(re.findall(r'\bkind="([\w-]+)"', source))
    listed = set(re.findall(r"`([\w-]+)`", (CHECKOUT / "docs/reference/failures.md").read_text()))
    assert kinds - listed == set()
