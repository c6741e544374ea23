"""The report's plots."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
from matplotlib import style

from ...io.text import printable
from ..catalogue import MEASURES
from ..results import Result
from ..summary import GROUPINGS, Summary
from .svg import STYLE, new_axes, shortened, svg_of

HEIGHT_IN = 2.5
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which the colour-blind can tell apart."""
MOST_DOTS = 1000
"""For one folder. More would only make the file large."""


@style.context(STYLE, after_reset=True)
def plots_of(summaries: list[Summary], results: Mapping[str, list[Result]]) -> dict[str, dict[str, str]]:
    """As SVG, by section of the page and name of file. A plot with nothing to show is left out."""
    plots = {
        "Measures": {name: _spread(name, results) for name in ("deepest_cm", "fs_cm")},
        "Length": {
            f"{name}-by-length": _against_length(name, results) for name in ("txy_cm", "te_cm", "fs_cm", "deepest_cm")
        },
        "Groups": {f"success-by-{name}": _by_group(name, summaries) for name in GROUPINGS if name != "steps"},
    }
    return {section: {name: plot for name, plot in own.items() if plot} for section, own in plots.items()}


def _legend(folders: Iterable[str]) -> list[tuple[str, str]]:
    return list(zip(folders, cycle(COLOURS)))


def _spread(name: str, results: Mapping[str, list[Result]]) -> str | None:
    values = [sorted(max(r.measures[name], 0) for r in own if name in r.measures) for own in results.values()]
    if not any(values):
        return None
    axes = new_axes(HEIGHT_IN, _legend(results))
    for own, colour in zip(values, cycle(COLOURS)):
        axes.step([*own[:1], *own], np.linspace(0, 100, len(own) + 1) if own else [], colour, where="post")
    axes.set(xlabel=MEASURES[name].heading, xlim=(0, None), ylim=(0, 101))
    return svg_of(axes, f"{MEASURES[name].label}: runs at or under a value (%)")


def _against_length(name: str, results: Mapping[str, list[Result]]) -> str | None:
    runs = [[result for result in own if name in result.measures] for own in results.values()]
    if not any(runs):
        return None
    axes = new_axes(HEIGHT_IN, _legend(results))
    for own, colour in zip(runs, cycle(COLOURS)):
        shown = own[:: 1 + len(own) // MOST_DOTS]
        x, y = ([result.measures[key] for result in shown] for key in ("duration_s", name))
        axes.scatter(x, y, 16, colour, alpha=0.55, clip_on=False, urls=[printable(one.job.name) for one in shown])
    axes.update_datalim([(0, 0), (0, 0.01)])  # rounding errors are not blown up
    axes.set(xlabel=MEASURES["duration_s"].heading, xlim=(0, None), ylim=(0, None))
    return svg_of(axes, f"{MEASURES[name].heading} against length")


def _by_group(grouping: str, summaries: list[Summary]) -> str | None:
    name = "clean_success"
    found = [{key: g.measures[name] for key, g in one.by[grouping].items() if name in g.measures} for one in summaries]
    if not (keys := sorted({key for own in found for key in own})):
        return None
    axes = new_axes(1.1 + len(keys) * (0.11 + 0.08 * len(found)), _legend(one.name for one in summaries))
    for number, (own, colour) in enumerate(zip(found, cycle(COLOURS))):
        rows = [keys.index(key) + (number + 1) / (len(found) + 1) - 0.5 for key in own]
        low, mean, high = 100 * np.array([[one.low, one.mean, one.high] for one in own.values()]).reshape(-1, 3).T
        axes.hlines(rows, low, high, colour)
        axes.scatter(mean, rows, 20, colour, clip_on=False, urls=[f"{one.n} jobs" for one in own.values()])
    axes.set_yticks(range(len(keys)), [shortened(key) for key in keys])
    axes.set(xlabel="% of all jobs", xlim=(0, 100), ylim=(len(keys) - 0.5, -0.5))
    return svg_of(axes, f"{MEASURES[name].label} by {grouping}, with 95% intervals")
