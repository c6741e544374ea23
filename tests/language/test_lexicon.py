import pytest

from chois_scene.language.lexicon import Lexicon

LEXICON = Lexicon(near="[right] (next to|by) [the side of], at", on="on [top of], at")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("by it", ("near", 1)),
        ("right next to the side of it", ("near", 6)),
        ("next to the side table", ("near", 2)),
        ("right next door", ("", 0)),
        ("the side of it", ("", 0)),
        ("at it", ("on", 1)),
        ("", ("", 0)),
    ],
)
def test_the_longest_whole_phrase_matches_with_its_last_meaning(text, found):
    assert LEXICON.match(text.split(), 0) == found


def test_nothing_matches_beyond_either_end():
    assert LEXICON.match(["by"], -1) == LEXICON.match(["by"], 1) == ("", 0)


def test_a_table_is_not_spelt_out():
    table = Lexicon("(a|b) " * 200)
    assert table.match(["a", "b"] * 100, 0) == ("yes", 200)
    assert table.words == table.first_words == {"a", "b"}
