import pytest

from chois_scene.checks import limits
from chois_scene.checks.wording import WORDS, failure_in_words

CHECKS = {name for key, table in vars(limits).items() if key.isupper() and isinstance(table, dict) for name in table}
UNITS = {"cm_s": "cm/s", "m_s2": "m/s²", "m_s3": "m/s³", "pct": "%", "deg": "°", "missed": ""}


def test_every_check_has_words_and_no_words_lack_a_check():
    assert WORDS.keys() == CHECKS >= limits.DRAFT_LIMITS.keys()


@pytest.mark.parametrize("name", sorted(CHECKS))
def test_its_words_are_plain_and_have_its_unit(name):
    label, unit, fault, definition = WORDS[name]
    assert "_" not in label + fault + definition
    assert label and len(fault.split()) >= 3 and len(definition.split()) >= 4 and definition.endswith(".")
    assert unit == next((UNITS[end] for end in UNITS if name.endswith(end)), name.rpartition("_")[2])


def test_a_message_has_the_words_and_the_name_to_look_up():
    said = failure_in_words("unheld_pct", 45.42, 1.0)
    assert said == "the object moves with no hand on it: unheld_pct is 45.4 (limit 1)"
    assert failure_in_words("of_a_later_release", 2, 1) == "of_a_later_release is 2.0 (limit 1)"
