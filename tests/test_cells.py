import re
from random import Random

from chois_scene.cells import from_cell, to_cell

PIECES = [*"'\";=+@- \\x5cu\t\n\x1b\u202e\u3000\ud800\U000e0001é箱", r"\x1b", r"\x5c", r"\x41", r"\U00110000"]


def test_any_text_is_safe_in_a_cell_and_comes_back_as_it_was():
    rng = Random(0)
    for _ in range(5000):
        cell = to_cell(text := "".join(rng.choices(PIECES, k=rng.randrange(7))))
        assert from_cell(cell) == text
        assert cell.replace("\u3000", "").isprintable() and not re.search(r'(^|;)[\s"]*[=+@-]', cell)


def test_ordinary_names_stay_as_they_are():
    for name in ("Cube.003", r"props\new\x41", "椅子\u3000赤", "Ann's chair; old"):
        assert to_cell(name) == from_cell(name) == name
