"""A drawing, and axes on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from .text import printable

INK, FAINT = "#34363e", "#dddde0"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which the colour-blind can tell apart."""
CHARACTER_PX = 6.6


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def shortened(text: str, most: int = 32) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}\N{HORIZONTAL ELLIPSIS}"


class Drawing:
    def __init__(self, title: str, width: float, height: float) -> None:
        self.width = width
        size = {"width": f"{width:.0f}", "height": f"{height:.0f}", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
        style = {"font-family": "Helvetica, Arial, sans-serif", "font-size": "12", "role": "img"}
        self._root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **style})
        self.add("title", title)
        self.add("rect", width=width, height=height, fill="white")
        self.text(8, 18, shortened(title, int(width / 7.6)), font_weight="bold", font_size=13)

    def add(self, tag: str, content: str = "", tip: str = "", **attributes: object) -> None:
        values = {name: f"{x:.4g}" if isinstance(x, float) else str(x) for name, x in attributes.items()}
        element = SubElement(self._root, tag, {name.replace("_", "-"): value for name, value in values.items()})
        element.text = printable(content)
        if tip:
            SubElement(element, "title").text = printable(tip)

    def text(self, x: float, y: float, text: str, anchor: str = "start", **attributes: object) -> None:
        self.add("text", text, "", x=x, y=y, text_anchor=anchor, fill=INK, **attributes)

    def line(self, points: Sequence[Sequence[float]], colour: str, tip: str = "", **attributes: object) -> None:
        joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", "", tip, points=joined, fill="none", stroke=colour, stroke_linejoin="round", **attributes)

    def legend(self, y: float, entries: Sequence[tuple[str, str]]) -> None:
        """Two entries to a line, downwards from `y`."""
        for number, (name, colour) in enumerate(entries):
            x, line = 14 + number % 2 * self.width / 2, y + number // 2 * 16
            self.add("circle", cx=x, cy=line - 4, r=4, fill=colour)
            self.text(x + 9, line, shortened(name))

    def __str__(self) -> str:
        return tostring(self._root, encoding="unicode")


def legend_height(entries: int) -> int:
    return 16 * ((entries + 1) // 2)


@dataclass(frozen=True)
class Axis:
    """From round values to pixels."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def up_to(cls, greatest: float, start: float, end: float) -> "Axis":
        greatest = max(greatest, 0.01)
        steps = 10 ** np.floor(np.log10(greatest / 5)) * np.array([1, 2, 5, 10])
        step = steps[steps * 5 >= greatest * (1 - 1e-9)][0]
        return cls((step * np.arange(np.ceil(greatest / step - 1e-9) + 1)).tolist(), start, end)

    def __call__(self, value: float) -> float:
        return self.start + value / self.ticks[-1] * (self.end - self.start)
