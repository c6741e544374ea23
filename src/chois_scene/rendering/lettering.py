"""Text in any script. Pillow's own font has only ASCII, so other letters come from the system's fonts."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
Colour = str | tuple[int, ...]
SYSTEM_SCALE = 0.9
"""Most fonts look this much larger than Pillow's."""


def text_length(text: str, points: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, points))


def fitted(text: str, points: int, width: float) -> str:
    """On one line, cut after a word where the script has spaces."""
    text = " ".join(text.split())
    if text_length(text, points) <= width:
        return text
    text = text[: int(4 * width / points)]
    while text and text_length(f"{text}...", points) > width:
        text = text.rpartition(" ")[0] if " " in text[-15:] else text[:-1]
    return f"{text}..." if text else ""


def write(
    draw: ImageDraw.ImageDraw,
    at: tuple[float, float],
    text: str,
    colour: Colour,
    points: int,
    anchor: str = "lm",
    outline_px: int = 0,
) -> None:
    """One line, with one of Pillow's anchors, and perhaps a white outline."""
    x = at[0] - text_length(text, points) * "lmr".index(anchor[0]) / 2
    usual = ImageFont.load_default(points)
    baseline = at[1] + usual.getbbox("x", anchor=f"l{anchor[1]}")[3] - usual.getbbox("x", anchor="ls")[3]
    for run, font in _runs(text, points):
        draw.text((x, baseline), run, colour, font, "ls", stroke_width=outline_px, stroke_fill="white")
        x += font.getlength(run)


def _runs(text: str, points: int) -> list[tuple[str, Font]]:
    """A font is kept for as long as it has the letters, so that words stay whole for shaping."""
    if text.isascii():
        return [(text, _font(None, points))]
    runs = list[tuple[str, str | None]]()
    for letter in text:
        if runs and (file := runs[-1][1]) and _has(file, letter):
            runs[-1] = runs[-1][0] + letter, file
        else:
            runs.append((letter, _file_with(letter)))
    return [(run, _font(file, points)) for run, file in runs]


@lru_cache(maxsize=32)
def _font(file: str | None, points: int) -> Font:
    return ImageFont.truetype(file, round(SYSTEM_SCALE * points)) if file else ImageFont.load_default(points)


@cache
def _file_with(letter: str) -> str | None:
    return next((file for file in _font_files() if _has(file, letter)), None)


@cache
def _font_files() -> list[str]:
    """Matplotlib's DejaVu Sans, and then the system's, with plain sans-serif ones first."""
    from matplotlib import font_manager, get_data_path

    def rank(file: str) -> tuple[bool, bool, str]:
        name = Path(file).stem.lower()
        return (
            any(word in name for word in ("bold", "italic", "oblique", "mono", "lastresort")),
            "sans" not in name,
            name,
        )

    return [f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", *sorted(font_manager.findSystemFonts(), key=rank)]


@lru_cache(maxsize=4096)
def _has(file: str, letter: str) -> bool:
    """False too for a file that is damaged, or that cannot be drawn at any size, as fonts of coloured emoji cannot."""
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):
        return (face := FT2Font(file)).scalable and face.get_char_index(ord(letter)) > 0
    return False
