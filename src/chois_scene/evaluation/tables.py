"""The tables that the page and `tables.tex` share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS
from .catalogue import BRIEF, CLEANUP, MEASURES, MOVING, PAPER, RATES, SCENE, SEAMS, TABLE_4, TIME
from .estimates import Estimate
from .summary import GROUPINGS, LENGTHS, Comparison, Estimates, Paired, Summary

EMPTY = "\N{EN DASH}"
BY_LENGTH = ("task_success", "clean_success", "te_cm", "txy_cm", "fs_cm", "seam_jump_cm", "deepest_cm")
AS_SAMPLED = "The runs that kept their motion as it was sampled."
DIVERSITY = {"same_actions_cm": "Runs with the same actions (cm)", "same_plan_cm": "Runs of the same plan (cm)"}


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    n: int | None = None


@dataclass(frozen=True)
class ReportTable:
    section: str
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    names: int = 1
    """How many columns hold names. The others hold figures."""
    folded: bool = False
    """Whether the page shows it only when asked."""


def tables_of(summaries: list[Summary], comparisons: list[Comparison]) -> list[ReportTable]:
    tables = [
        _success(summaries),
        _paper(summaries),
        _side_by_side("While the object moves", summaries, MOVING),
        _penetration(summaries),
        _side_by_side("Seams, clean-up and time", summaries, SEAMS | CLEANUP | TIME),
        _diversity(summaries),
        _checks(summaries),
        *map(_compared, comparisons),
        *map(_cleanup, summaries),
        *(_cleanup_by(grouping, one) for one in summaries for grouping in GROUPINGS),
        _grouped("Length", "length", summaries, BY_LENGTH),
        *(_grouped("Groups", grouping, summaries, BRIEF) for grouping in GROUPINGS),
    ]
    return [table for table in tables if table.rows]


def cell(name: str, estimate: Estimate | None, sign: str = "") -> Cell:
    if estimate is None:
        return Cell(EMPTY)
    scale, digits = (100, 1) if name in RATES else (1, MEASURES[name].digits if name in MEASURES else 2)
    mean, low, high = (
        "" if value is None else f"{scale * value:{sign}z.{digits}f}"
        for value in (estimate.mean, estimate.low, estimate.high)
    )
    return Cell(mean, low and f"[{low}, {high}]", estimate.n)


def _cells(estimates: Estimates, names: Iterable[str]) -> list[Cell]:
    return [cell(name, estimates.get(name)) for name in names]


def _headings(names: Iterable[str]) -> list[str]:
    return [MEASURES[name].heading for name in names]


def _success(summaries: list[Summary]) -> ReportTable:
    rows = []
    for one in summaries:
        planned = round(one.overall["planned"].mean * one.count)
        rows.append([Cell(one.name), Cell("all jobs"), Cell(str(one.count)), *_cells(one.overall, RATES)])
        if 0 < planned < one.count:
            rows.append([Cell(one.name), Cell("planned jobs"), Cell(str(planned)), *_cells(one.of_planned, RATES)])
    caption = "A job that was refused, was impossible, broke off or is damaged counts as a failure."
    return ReportTable("Success", "Success", caption, ["Folder", "Among", "Jobs", *_headings(RATES)], rows, 2)


def _paper(summaries: list[Summary]) -> ReportTable:
    rows = [[Cell(one.name), Cell("these jobs"), *_cells(one.overall, PAPER)] for one in summaries]
    rows += [[Cell(name), Cell("other data"), *(Cell(f"{x:.2f}") for x in row)] for name, row in TABLE_4.items()]
    caption = (
        "The CHOIS rows are Table 4 of Li et al. (ECCV 2024), measured on other data, scenes and bodies: they are not "
        "comparable with the rest. Its sequences have no walk up to the object, and its Phand turns the hands by the "
        "object's rotation instead of the inverse."
    )
    header = ["Method", "Measured on", *_headings(PAPER)]
    return ReportTable("Measures", "The paper's measures", caption, header, rows, 2)


def _side_by_side(title: str, summaries: list[Summary], names: Iterable[str]) -> ReportTable:
    rows = [[Cell(one.name), *_cells(one.overall, names)] for one in summaries]
    return ReportTable(
        "Measures", title, "Means over the jobs that have each measure.", ["Folder", *_headings(names)], rows
    )


def _penetration(summaries: list[Summary]) -> ReportTable:
    rows = []
    for one in summaries:
        found = [one.overall.get(name) for name in SCENE]
        worst = (Cell(f"{estimate.greatest:z.2f}" if estimate else EMPTY) for estimate in found)
        rows += [[Cell(one.name), Cell("mean"), *_cells(one.overall, SCENE)], [Cell(one.name), Cell("worst"), *worst]]
    caption = "Each run gives its greatest depth, and its share of frames that are over 1 cm deep."
    return ReportTable(
        "Measures", "Penetration of the scene", caption, ["Folder", "Of the runs", *_headings(SCENE)], rows, 2
    )


def _diversity(summaries: list[Summary]) -> ReportTable:
    rows = [
        [Cell(one.name), *_cells(one.diversity, DIVERSITY)]
        + [Cell(str(len(one.by[name].keys() - {"none", "unknown"}))) for name in GROUPINGS if name != "steps"]
        for one in summaries
    ]
    caption = "The mean distance between the joints of two runs, apart from place and heading; and what the tasks span."
    header = ["Folder", *DIVERSITY.values(), "Scenes", "Actions", "Kinds of object", "Relations"]
    return ReportTable("Measures", "Diversity", caption, header, rows)


def _checks(summaries: list[Summary]) -> ReportTable:
    rows = [
        [
            Cell(name),
            Cell(one.name),
            *(Cell(f"{x:g}") for x in (count.measured, round(count.worst, 2))),
            *(Cell(f"{x:g}") for x in (DRAFT_LIMITS[name], count.over_draft, FINAL_LIMITS[name], count.over_final)),
        ]
        for name in DRAFT_LIMITS
        for one in summaries
        if (count := one.checks.get(name))
    ]
    header = ["Check", "Folder", "Runs", "Worst", "Draft limit", "Runs over it", "Final limit", "Runs over it"]
    return ReportTable("Checks", "Checks", "A run's own checks, made again from its files.", header, rows, 2)


def _paired(paired: Paired) -> list[list[Cell]]:
    rows = []
    for name, change in paired.change.items():
        figures = cell(name, paired.first[name]), cell(name, paired.second[name]), cell(name, change, "+")
        rows.append([Cell(MEASURES[name].heading), Cell(str(change.n)), *(replace(one, n=None) for one in figures)])
    return rows


def _compared(comparison: Comparison) -> ReportTable:
    first, second = comparison.first, comparison.second
    caption = f"{comparison.pairs} jobs, paired by {comparison.paired_by}. The change is from the first to the second."
    header = ["Measure", "Pairs", first, second, "Change"]
    return ReportTable("Comparison", f"{second} against {first}", caption, header, _paired(comparison.measures))


def _cleanup(summary: Summary) -> ReportTable:
    caption = f"{AS_SAMPLED} It is given the fingers of the finished motion."
    header = ["Measure", "Runs", "Before", "After", "Change"]
    return ReportTable(
        "Clean-up", f"Before and after the clean-up: {summary.name}", caption, header, _paired(summary.cleanup)
    )


def _cleanup_by(grouping: str, summary: Summary) -> ReportTable:
    rows = [
        [Cell(key), Cell(stage), *_cells(estimates, BRIEF)]
        for key, group in summary.by[grouping].items()
        for stage, estimates in (("before", group.cleanup.first), ("after", group.cleanup.second))
        if estimates
    ]
    title, header = f"The clean-up by {grouping}: {summary.name}", [grouping.title(), "Stage", *_headings(BRIEF)]
    return ReportTable("Clean-up", title, AS_SAMPLED, header, rows, 2, folded=True)


def _grouped(section: str, grouping: str, summaries: list[Summary], names: Sequence[str]) -> ReportTable:
    several, keys = len(summaries) > 1, sorted({key for one in summaries for key in one.by[grouping]})
    rows = [
        [Cell(key), *([Cell(one.name)] if several else []), Cell(str(group.jobs)), *_cells(group.measures, names)]
        for key in (LENGTHS if grouping == "length" else keys)
        for one in summaries
        if (group := one.by[grouping].get(key))
    ]
    captions = {"length": "Of the jobs with motion.", "scene": "Of all jobs.", "steps": "Of all jobs."}
    caption = captions.get(grouping, "Of all jobs. An errand counts in each group that one of its steps belongs to.")
    header = [grouping.title(), "Folder"] if several else [grouping.title()]
    return ReportTable(section, f"By {grouping}", caption, [*header, "Jobs", *_headings(names)], rows, len(header))
