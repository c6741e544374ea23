"""matplotlib's figures as SVG that can stand inside a page: its text stays text, and its marks have tooltips."""

import re
import warnings
from collections.abc import Sequence
from io import StringIO
from xml.sax.saxutils import escape

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..io.text import printable

WIDTH_IN = 5.2
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "chois-scene",  # so that the same figure is the same file
    "text.parse_math": False,
    "font.size": 8.5,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#dddde0",
    "grid.color": "#dddde0",
}
"""Figures are made and saved in this style alone, so that a user's matplotlibrc changes nothing."""


def shortened(text: str, most: int = 32) -> str:
    text = printable(text)
    return text if len(text) <= most else f"{text[: most - 1]}\N{HORIZONTAL ELLIPSIS}"


def new_axes(height_in: float, legend: Sequence[tuple[str, str]]) -> Axes:
    """Over a legend of names and colours."""
    figure = Figure((WIDTH_IN, height_in + 0.09 * len(legend)), layout="constrained")
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for _, colour in legend]
    figure.legend(dots, [shortened(name) for name, _ in legend], loc="outside lower left", ncols=2, frameon=False)
    return figure.subplots()


def svg_of(axes: Axes, title: str) -> str:
    """What was given to a mark as its URL becomes its tooltip, which matplotlib has no way to write."""
    figure, file = axes.get_figure(root=True), StringIO()
    assert figure
    figure.suptitle(shortened(title, 60), x=0.015, ha="left", weight="bold", size=9.5)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser sets the text
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    opening, _, rest = file.getvalue()[file.getvalue().index("<svg") :].partition(">")
    rest = re.sub(r'<a xlink:href="([^"]*)"[^>]*>', r"<g><title>\1</title>", rest).replace("</a>", "</g>")
    return f'{opening} role="img"><title>{escape(printable(title))}</title>{rest}'
