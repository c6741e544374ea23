"""The report's plots."""

from collections.abc import Mapping

import numpy as np

from .catalogue import MEASURES
from .results import Result
from .summary import GROUPINGS, Summary
from .svg import CHARACTER_PX, FAINT, Axis, Drawing, colour_of, legend_height, shortened

WIDTH, HEIGHT = 500, 280
MOST_DOTS = 1000
"""For one folder. More would only make the file large."""


def plots_of(summaries: list[Summary], results: Mapping[str, list[Result]]) -> dict[str, dict[str, Drawing]]:
    """By section of the page and name of file. A plot with nothing to show is left out."""
    plots = {
        "Measures": {name: _spread(name, results) for name in ("deepest_cm", "fs_cm")},
        "Length": {
            f"{name}-by-length": _against_length(name, results) for name in ("txy_cm", "te_cm", "fs_cm", "deepest_cm")
        },
        "Groups": {f"success-by-{name}": _by_group(name, summaries) for name in GROUPINGS if name != "steps"},
    }
    return {section: {name: plot for name, plot in own.items() if plot} for section, own in plots.items()}


def _frame(title: str, names: list[str], x_label: str, greatest: tuple[float, float]) -> tuple[Drawing, Axis, Axis]:
    drawing = Drawing(title, WIDTH, HEIGHT + legend_height(len(names)))
    x, y = Axis.up_to(greatest[0], 48, WIDTH - 20), Axis.up_to(greatest[1], HEIGHT - 48, 36)
    for tick in y.ticks:
        drawing.line([(x.start, y(tick)), (x.end, y(tick))], FAINT)
        drawing.text(x.start - 6, y(tick) + 4, f"{tick:g}", "end")
    _across(drawing, x, (y.end, y.start), x_label, names)
    return drawing, x, y


def _across(drawing: Drawing, x: Axis, between: tuple[float, float], label: str, names: list[str]) -> None:
    top, bottom = between
    for tick in x.ticks:
        drawing.line([(x(tick), top), (x(tick), bottom)], FAINT)
        drawing.text(x(tick), bottom + 16, f"{tick:g}", "middle")
    drawing.text((x.start + x.end) / 2, bottom + 33, label, "middle")
    drawing.legend(bottom + 54, [(name, colour_of(number)) for number, name in enumerate(names)])


def _spread(name: str, results: Mapping[str, list[Result]]) -> Drawing | None:
    values = [sorted(max(r.measures[name], 0) for r in own if name in r.measures) for own in results.values()]
    if not any(values):
        return None
    title, greatest = f"{MEASURES[name].label}: runs at or under a value (%)", max(max(own) for own in values if own)
    drawing, x, y = _frame(title, list(results), MEASURES[name].heading, (greatest, 100))
    for number, own in enumerate(values):
        ranks = np.unique(np.linspace(0, len(own) - 1, min(len(own), MOST_DOTS)).round().astype(int))
        steps = [(x(own[rank]), y(100 * (rank + up) / len(own))) for rank in ranks for up in (0, 1)]
        drawing.line(steps, colour_of(number), stroke_width=2)
    return drawing


def _against_length(name: str, results: Mapping[str, list[Result]]) -> Drawing | None:
    runs = [[result for result in own if name in result.measures] for own in results.values()]
    if not any(runs):
        return None
    longest, worst = (max(result.measures[key] for own in runs for result in own) for key in ("duration_s", name))
    title = f"{MEASURES[name].heading} against length"
    drawing, x, y = _frame(title, list(results), MEASURES["duration_s"].heading, (longest, worst))
    for number, own in enumerate(runs):
        for result in own[:: 1 + len(own) // MOST_DOTS]:
            at = {"cx": x(result.measures["duration_s"]), "cy": y(result.measures[name])}
            drawing.add("circle", "", result.job.name, **at, r=3, fill=colour_of(number), opacity=0.55)
    return drawing


def _by_group(grouping: str, summaries: list[Summary]) -> Drawing | None:
    name = "clean_success"
    found = [{key: g.measures[name] for key, g in one.by[grouping].items() if name in g.measures} for one in summaries]
    if not (keys := sorted({key for own in found for key in own})):
        return None
    pitch, names = 10 + 8 * len(summaries), [one.name for one in summaries]
    bottom = 32 + pitch * len(keys)
    drawing = Drawing(f"{MEASURES[name].label} by {grouping}", WIDTH, bottom + 48 + legend_height(len(names)))
    x = Axis.up_to(100, 20 + CHARACTER_PX * max(len(shortened(key)) for key in keys), WIDTH - 20)
    _across(drawing, x, (32, bottom), "% of all jobs, with 95% interval", names)
    for row, key in enumerate(keys):
        drawing.text(x.start - 8, 36 + pitch * (row + 0.5), shortened(key), "end")
        for number, own in enumerate(found):
            if (one := own.get(key)) and one.low is not None and one.high is not None:
                y, colour = 41 + pitch * row + 8 * number, colour_of(number)
                drawing.line([(x(100 * one.low), y), (x(100 * one.high), y)], colour, stroke_width=1.5)
                drawing.add("circle", "", f"{one.n} jobs", cx=x(100 * one.mean), cy=y, r=3.5, fill=colour)
    return drawing
