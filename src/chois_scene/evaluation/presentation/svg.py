"""matplotlib's figures as SVG that can stand inside a page: its text stays text, and its marks have tooltips."""

import re
import warnings
from collections.abc import Sequence
from io import StringIO
from textwrap import fill
from xml.sax.saxutils import escape

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...io.text import printable

WIDTH_IN = 3.6
"""Narrow enough for a telephone to show it at its own size."""
TITLE_LETTERS = 42
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "chois-scene",  # so that the same figure is the same file
    "text.parse_math": False,
    "font.size": 9,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#dddde0",
    "grid.color": "#dddde0",
}
"""Figures are made and saved in this style alone, so that a user's matplotlibrc changes nothing."""


def shortened(text: str, most: int = 26) -> str:
    """In the middle, since names often differ only at their end, as the storeys of a scene do."""
    text, kept = printable(text), (most - 1) // 2
    return text if len(text) <= most else f"{text[:kept]}\N{HORIZONTAL ELLIPSIS}{text[-kept:]}"


def new_axes(height_in: float, legend: Sequence[tuple[str, str]]) -> Axes:
    """Over a legend of names and colours."""
    names = [shortened(name, 36) for name, _ in legend]
    columns = 2 if max(map(len, names)) < TITLE_LETTERS / 3 else 1
    figure = Figure((WIDTH_IN, height_in + 0.19 * len(legend) / columns), layout="constrained")
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for _, colour in legend]
    figure.legend(dots, names, loc="outside lower left", ncols=columns, frameon=False)
    axes = figure.subplots()
    axes.locator_params(nbins=5)
    return axes


def svg_of(axes: Axes, title: str) -> str:
    """What was given to a mark as its URL becomes its tooltip, which matplotlib has no way to write."""
    figure, file = axes.get_figure(root=True), StringIO()
    assert figure
    figure.suptitle(
        fill(shortened(title, 2 * TITLE_LETTERS), TITLE_LETTERS), x=0.015, ha="left", weight="bold", size=9.5
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser sets the text
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    opening, _, rest = file.getvalue()[file.getvalue().index("<svg") :].partition(">")
    rest = re.sub(r'<a xlink:href="([^"]*)"[^>]*>', r"<g><title>\1</title>", rest).replace("</a>", "</g>")
    return f'{opening} role="img"><title>{escape(printable(title))}</title>{rest}'
