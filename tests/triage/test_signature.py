import pytest

from swapshot.records.errors import Finding
from swapshot.triage.explain import explain
from swapshot.triage.signature import signature
from tests.support.logs import EXPECTED, SAMPLES


def of_text(evidence):
    return signature(Finding(kind="golden-unusable", blame="config", evidence=evidence))


def of_crash(**fields):
    return signature(Finding(kind="driver-crash", blame="driver", **fields))


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("{} is not a PNG file.", "goldens/cube.png", "/data/my goldens/é bloom.png"),
        ("{} is not a PNG file.", "goldens/cube.png", "bloom.png"),
        ("The golden is {} and the picture is not.", "64x48", "1920x1080"),
        ("{}: warning: link failed", "7", "88213"),
        ("It ends after {} bytes.", "900", "1,200,000"),
        ("adb: device '{}' not found", "emulator-5554", "R58M12ABC"),
        ("{} went offline.", "1PASH9BL8X9214", "R58M12ABC"),
        ("The fault is at {}.", "0x7f00", "00000000007b2230"),
    ],
)
def test_what_varies_by_case_does_not_split_a_group(template, one, other):
    assert of_text(template.format(one)) == of_text(template.format(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a/b.png is not a PNG file.", "a/b.png does not exist."),
        ("error: unavailable function glTexImage2D", "error: unavailable function glTexImage3D"),
        ("undefined symbol 'foo'", "undefined symbol 'bar'"),
        ("caught signal 11", "caught signal 6"),
    ],
)
def test_different_messages_stay_apart(one, other):
    assert of_text(one) != of_text(other)


def test_a_crash_is_known_by_owner_and_entry_call():
    draw = of_crash(module="libgallium-24.2.8.so", offset="0x10", entry_call="glDrawArrays", evidence="#00")
    assert draw == of_crash(module="libgallium-25.0.so", offset="0x99", entry_call="glDrawArrays", evidence="#01")
    assert draw != of_crash(module="libgallium-24.2.8.so", entry_call="glClear")
    assert of_crash(module="a.so", stack=("a.so+0x1 flush",)) == of_crash(module="a.so", stack=("a.so+0x2 flush",))
    assert of_crash(module="a.so", stack=("a.so+0x1 flush",)) != of_crash(module="a.so", stack=("a.so+0x1 link",))


def test_the_samples_are_all_different_problems():
    assert len({signature(explain(SAMPLES / sample["file"])) for sample in EXPECTED}) == len(EXPECTED)
