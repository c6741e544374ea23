import numpy as np
import pytest
from matplotlib import get_data_path
from PIL import Image, ImageDraw

from chois_scene.rendering import lettering
from chois_scene.rendering.lettering import fitted, text_length, write


def drawn(text):
    picture = Image.new("L", (120, 40))
    write(ImageDraw.Draw(picture), (60, 20), text, "white", 20, "mm")
    return np.asarray(picture)


@pytest.mark.parametrize("letters", ["éñ", "жф", "λξ", "של", "طع"])
def test_letters_differ_from_each_other_as_boxes_would_not(letters):
    first, second = map(drawn, letters)
    assert first.any() and (first != second).any()


def test_a_letter_that_the_first_font_lacks_comes_from_another(monkeypatch, tmp_path):
    first, other = (f"{get_data_path()}/fonts/ttf/{name}.ttf" for name in ("DejaVuSans", "STIXGeneral"))
    (tmp_path / "damaged.ttf").write_text("no font")
    monkeypatch.setattr(lettering, "_font_files", lambda: [first, str(tmp_path / "damaged.ttf"), other])
    monkeypatch.setattr(lettering, "_file_with", lettering._file_with.__wrapped__)
    one, two = "\N{MATHEMATICAL FRAKTUR CAPITAL A}", "\N{MATHEMATICAL FRAKTUR CAPITAL B}"
    assert not lettering._has(first, one) and (drawn(f"é {one}") != drawn(f"é {two}")).any()


@pytest.mark.parametrize("text", ["pull the lamp " * 20, "стол" * 60])
def test_a_long_line_is_cut_to_fit_with_or_without_spaces(text):
    line = fitted(text, 20, 300)
    assert 200 < text_length(line, 20) <= 300 and text.startswith(line.removesuffix("..."))
