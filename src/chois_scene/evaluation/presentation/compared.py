"""The tables of a comparison: the measures that differ, where the outcomes do, and the rest."""

from dataclasses import replace
from heapq import nlargest

from ..catalogue import DEFINED
from ..comparison import CLEAR, PROBABLE, SAME, UNCLEAR, Comparison
from .cells import Cell, ReportTable, paired_cells
from .sentences import ADVERBS

SECTION = "Comparison"
LEAST_P = 0.001
GROUPED_BY, MOST_GROUPS = ("scene", "action", "object"), 4


def comparison_tables(comparison: Comparison) -> list[ReportTable]:
    first, second, verdicts = comparison.first, comparison.second, comparison.verdicts
    header = ["Measure", "Better", "Pairs", first, second, f"{second} \N{MINUS SIGN} {first}"]

    def rows(*certainties: str) -> list[list[Cell]]:
        names = [name for one in certainties for name in verdicts if verdicts[name].certainty == one]
        return [_row(name, comparison) for name in sorted(names, key=lambda name: not verdicts[name].better)]

    paired = f"The jobs are paired by {comparison.paired_by}."
    sure = (
        f"{paired} p is from a paired permutation test. 'Probably' means that it is under 0.05, and 'clearly' that it "
        "still is after allowing for the number of measures."
    )
    rest = f"{paired} A difference that is not shown may still exist: its interval says how large it could be."
    title = f"From {first} to {second}"
    return [
        ReportTable(SECTION, f"{title}: what differs", sure, header, rows(CLEAR, PROBABLE), 2),
        _where(comparison, f"{title}: where the outcome differs"),
        ReportTable(SECTION, f"{title}: no difference shown", rest, header, rows(UNCLEAR, SAME), 2, folded=True),
    ]


def _row(name: str, comparison: Comparison) -> list[Cell]:
    verdict, (pairs, *sides, change) = comparison.verdicts[name], paired_cells(name, comparison.measures)
    p = f"p < {LEAST_P}" if verdict.p < LEAST_P else f"p = {verdict.p:.{2 if verdict.p >= 0.1 else 3}f}"
    how = ADVERBS.get(verdict.certainty)
    if verdict.better:
        said = Cell(verdict.better, note=f"{how}, {p}", strong=True)
    elif how:
        said = Cell("neither", note=f"{how} differs, {p}")
    else:
        said = Cell("the same") if verdict.certainty == SAME else Cell("cannot tell", note=p)
    names = comparison.first, comparison.second
    sides = [replace(side, strong=verdict.better == folder) for side, folder in zip(sides, names)]
    return [Cell(DEFINED[name].heading), said, pairs, *sides, change]


def _where(comparison: Comparison, title: str) -> ReportTable:
    rows = []
    for grouping in GROUPED_BY:
        groups = [(key, wins) for key, wins in comparison.wins_by[grouping].items() if key not in ("none", "unknown")]
        for key, wins in nlargest(MOST_GROUPS, groups, key=lambda one: abs(one[1].first - one[1].second)):
            sides = (wins.first, wins.second), (wins.second, wins.first)
            if wins.first or wins.second:
                counts = (Cell(str(own), strong=own > other) for own, other in sides)
                rows.append([Cell(f"{grouping.title()}: {key}"), Cell(str(wins.pairs)), *counts])
    caption = (
        "A job ends better if it passes where its partner does not, or if both pass and only it keeps the final "
        f"limits. Of each kind, up to {MOST_GROUPS} groups with the widest margin are shown. The counts are not tested."
    )
    header = ["Group", "Pairs", f"Better in {comparison.first}", f"Better in {comparison.second}"]
    return ReportTable(SECTION, title, caption, header, rows)
