"""Rules of the architecture that no import check can see."""

import ast
import re
from collections import Counter

from swapshot.replayers.registry import REPLAYERS
from tests.support.demo import CHECKOUT

SOURCE = CHECKOUT / "src/swapshot"
FILES = {str(path.relative_to(SOURCE)): path.read_text() for path in SOURCE.rglob("*.py")}


def files_with(pattern):
    return {path for path, text in FILES.items() if re.search(pattern, text)}


def test_no_class_name_is_used_twice():
    nodes = (node for text in FILES.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_its_adapter_knows_a_replayer():
    assert files_with(r"\.replayer (==|!=|in \(|not in \()") == set()
    importers = files_with(rf"swapshot\.replayers\.({'|'.join(REPLAYERS)})\b")
    assert {path for path in importers if path.count("/") < 2} == {"editing/mobilegl_cases.py"}  # it reads its manifest


def test_locks_and_signals_are_the_hosts_business():
    assert {path.partition("/")[0] for path in files_with(r"(import|from) (fcntl|filelock|signal)\b")} == {"host"}


def test_no_code_compares_a_kind_with_a_free_string():
    assert files_with(r"""(finding|problem|result|row|error)\.kind (==|!=|in|not in) \(?["']""") == set()
