import pytest

from chois_scene.language.grammar.durations import read_duration
from chois_scene.language.lexicon import Cursor


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("3 seconds", 3),
        ("for about 2.5s", 2.5),
        ("for two more secs", 2),
        ("twenty-five seconds", 25),
        ("sixty seconds", 60),
        ("half a minute", 30),
        ("1 minute and 30 seconds", 90),
        ("0 s", 0),
        ("for a moment", 2),
    ],
)
def test_a_duration_is_read_to_its_end(text, seconds):
    cursor = Cursor(f"{text} and go".split())
    assert read_duration(cursor) == seconds
    assert cursor.since(0) == text


@pytest.mark.parametrize("text", ["3", "for the box", "two sofas", "3 m", "a minutely carved box", ""])
def test_other_words_are_left_unread(text):
    cursor = Cursor(text.split())
    assert read_duration(cursor) is None
    assert cursor.at == 0
