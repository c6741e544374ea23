"""The tables that the page and `tables.tex` share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...checks.limits import DRAFT_LIMITS, FINAL_LIMITS
from ..catalogue import BRIEF, CHECKS, CLEANUP, MEASURES, MOVING, PAPER, RATES, SCENE, SEAMS, TABLE_4, TIME
from ..comparison import Comparison
from ..estimates import Estimates
from ..summary import GROUPINGS, LENGTHS, Summary
from .cells import EMPTY, Cell, ReportTable, cell, paired_cells
from .compared import comparison_tables

BY_LENGTH = ("task_success", "clean_success", "te_cm", "txy_cm", "fs_cm", "seam_jump_cm", "deepest_cm")
AS_SAMPLED = "The runs that kept their motion as it was sampled."
DIVERSITY = {"same_actions_cm": "Runs with the same actions (cm)", "same_plan_cm": "Runs of the same plan (cm)"}


def tables_of(summaries: list[Summary], comparisons: list[Comparison]) -> list[ReportTable]:
    tables = [
        _success(summaries),
        _paper(summaries),
        _side_by_side("While the object moves", summaries, MOVING),
        _penetration(summaries),
        _side_by_side("Seams, clean-up and time", summaries, SEAMS | CLEANUP | TIME),
        _diversity(summaries),
        _checks(summaries),
        *(table for one in comparisons for table in comparison_tables(one)),
        *map(_cleanup, summaries),
        *(_cleanup_by(grouping, one) for one in summaries for grouping in GROUPINGS),
        _grouped("Length", "length", summaries, BY_LENGTH),
        *(_grouped("Groups", grouping, summaries, BRIEF) for grouping in GROUPINGS),
    ]
    return [table for table in tables if table.rows]


def _cells(estimates: Estimates, names: Iterable[str], jobs: int | None = None) -> list[Cell]:
    """In a row that gives its number of `jobs`, a figure has its own n only if that differs."""
    cells = (cell(name, estimates.get(name)) for name in names)
    return [replace(one, n=None) if one.n == jobs else one for one in cells]


def _headings(names: Iterable[str]) -> list[str]:
    return [MEASURES[name].heading for name in names]


def _success(summaries: list[Summary]) -> ReportTable:
    rows = []
    for one in summaries:
        planned = round(one.overall["planned"].mean * one.count) + one.outcomes.get("error", 0)
        rows.append([Cell(one.name), Cell("all jobs"), Cell(str(one.count)), *_cells(one.overall, RATES, one.count)])
        if 0 < planned < one.count:
            rows.append(
                [Cell(one.name), Cell("planned jobs"), Cell(str(planned)), *_cells(one.of_planned, RATES, planned)]
            )
    caption = "A job that was refused, was impossible, broke off or is damaged counts as a failure."
    if any(one.answer.tasks > one.count for one in summaries):
        caption += " A draw of populate that got no plan is not a job, and is in none of these rates."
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
    missed = {name: sum(one.checks[name].over_final for one in summaries if name in one.checks) for name in CHECKS}
    rows = [
        [
            Cell(CHECKS[name].heading, note=name),
            Cell(one.name),
            *(Cell(f"{x:g}") for x in (count.measured, round(count.worst, 2))),
            *(Cell(f"{DRAFT_LIMITS[name]:g}"), Cell(str(count.over_draft), strong=count.over_draft > 0)),
            *(Cell(f"{FINAL_LIMITS[name]:g}"), Cell(str(count.over_final), strong=count.over_final > 0)),
        ]
        for name in sorted(DRAFT_LIMITS, key=lambda name: -missed[name])
        for one in summaries
        if (count := one.checks.get(name))
    ]
    header = ["Check", "Folder", "Runs", "Worst", "Draft limit", "Over draft", "Final limit", "Over final"]
    caption = "A run's own checks, made again from its files, and how many runs are over each limit."
    return ReportTable("Checks", "Checks", caption, header, rows, 2)


def _cleanup(summary: Summary) -> ReportTable:
    caption = f"{AS_SAMPLED} It is given the fingers of the finished motion."
    header = ["Measure", "Runs", "Before", "After", "After \N{MINUS SIGN} before"]
    rows = [[Cell(MEASURES[name].heading), *paired_cells(name, summary.cleanup)] for name in summary.cleanup.change]
    return ReportTable("Clean-up", f"Before and after the clean-up: {summary.name}", caption, header, rows)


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
        [Cell(key), *([Cell(one.name)] if several else []), Cell(str(group.jobs))]
        + _cells(group.measures, names, group.jobs)
        for key in (LENGTHS if grouping == "length" else keys)
        for one in summaries
        if (group := one.by[grouping].get(key))
    ]
    captions = {"length": "Of the jobs with motion.", "scene": "Of all jobs.", "steps": "Of all jobs."}
    caption = captions.get(grouping, "Of all jobs. An errand counts in each group that one of its steps belongs to.")
    header = [grouping.title(), "Folder"] if several else [grouping.title()]
    columns, folded = [*header, "Jobs", *_headings(names)], grouping not in ("length", "scene")
    return ReportTable(section, f"By {grouping}", caption, columns, rows, len(header), folded)
