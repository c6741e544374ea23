"""The figures of a report, as `report.json` holds them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, Check
from ..io.runs.folders import Folder, Job
from .catalogue import BRIEF, MEASURES, RATES
from .causes import Tally, tally_of
from .diversity import distances_cm
from .estimates import Estimates, Paired, estimates_of, mean_of, paired
from .probes import Measures
from .results import OUTCOMES, Result

LENGTHS_S = (10, 15, 20, 30, 45, 60)
LENGTHS = (f"under {LENGTHS_S[0]} s", *(f"{a} to {b} s" for a, b in pairwise(LENGTHS_S)), f"from {LENGTHS_S[-1]} s")
OPTIONS = ("model", "guidance", "cleanup", "method", "denoising_steps", "device")


@dataclass(frozen=True)
class Group:
    jobs: int
    measures: Estimates
    cleanup: Paired


@dataclass(frozen=True)
class CheckCount:
    measured: int
    worst: float
    over_draft: int
    over_final: int


@dataclass(frozen=True)
class Summary:
    name: str
    path: str
    count: int
    outcomes: dict[str, int]
    about: dict[str, Any]
    notes: list[str]
    overall: Estimates
    of_planned: Estimates
    """The rates among the jobs that were neither refused nor impossible."""
    cleanup: Paired
    """Before and after it."""
    checks: dict[str, CheckCount]
    by: dict[str, dict[str, Group]]
    diversity: Estimates
    answer: Tally


def summarise(folder: Folder, results: list[Result]) -> Summary:
    outcomes, notes = Counter(r.job.outcome for r in results), Counter(note for r in results for note in r.notes)
    # A job that broke off may have had a plan, so leaving it out could flatter these rates.
    with_plan = [one.measures for one in results if one.measures["planned"] or one.job.outcome == "error"]
    planned = estimates_of(with_plan, list(RATES)[1:])
    return Summary(
        name=folder.name,
        path=str(folder.path),
        count=len(results),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES if outcomes[outcome]},
        about=_about(folder),
        notes=[*folder.notes, *(f"{count} of {len(results)} jobs: {note}" for note, count in notes.items())],
        overall=estimates_of([result.measures for result in results], MEASURES),
        of_planned=planned,
        cleanup=paired([(result.sampled, result.measures) for result in results if result.sampled], MEASURES),
        checks=_checks([result.measures for result in results]),
        by={name: _groups(results, keys_of) for name, keys_of in GROUPINGS.items()} | {"length": _by_length(results)},
        diversity=_diversity(results),
        answer=tally_of(folder, results),
    )


def _named(column: str) -> Callable[[Job], Iterable[str]]:
    return lambda job: {getattr(step, column) or "none" for step in job.steps} or {"unknown"}


GROUPINGS: dict[str, Callable[[Job], Iterable[str]]] = {
    "scene": lambda job: [job.scene_name],
    **{column: _named(column) for column in ("action", "object", "relation")},
    "steps": lambda job: [str(len(job.steps) or "unknown")],
}
"""An errand counts once in each group that one of its steps belongs to."""


def _group(results: list[Result]) -> Group:
    cleanup = paired([(result.sampled, result.measures) for result in results], BRIEF)
    return Group(len(results), estimates_of([result.measures for result in results], MEASURES), cleanup)


def _groups(results: list[Result], keys_of: Callable[[Job], Iterable[str]]) -> dict[str, Group]:
    groups = defaultdict[str, list[Result]](list)
    for result in results:
        for key in keys_of(result.job):
            groups[key].append(result)
    return {key: _group(groups[key]) for key in sorted(groups)}


def _by_length(results: list[Result]) -> dict[str, Group]:
    bins: list[list[Result]] = [[] for _ in LENGTHS]
    for result in results:
        if "duration_s" in result.measures:
            bins[bisect(LENGTHS_S, result.measures["duration_s"])].append(result)
    return {name: _group(own) for name, own in zip(LENGTHS, bins) if own}


def _checks(rows: list[Measures]) -> dict[str, CheckCount]:
    found = {}
    for name in DRAFT_LIMITS:
        if values := [row[name] for row in rows if name in row]:
            limits = DRAFT_LIMITS[name], FINAL_LIMITS[name]
            over = (sum(not Check(name, value, limit).passed for value in values) for limit in limits)
            found[name] = CheckCount(len(values), max(values), *over)
    return found


def _diversity(results: list[Result]) -> Estimates:
    groupings: dict[str, Callable[[Job], Hashable]] = {
        "same_actions_cm": lambda job: tuple(step.action for step in job.steps),
        "same_plan_cm": lambda job: job.plan,
    }
    found = {}
    for name, key in groupings.items():
        groups = defaultdict(list)
        for result in results:
            if result.signature is not None:
                groups[key(result.job)].append(result.signature)
        if distances := distances_cm(groups.values()):
            found[name] = mean_of(distances)
    return found


def _about(folder: Folder) -> dict[str, Any]:
    """Data, model and seed."""
    jobs, options = folder.jobs, folder.header.get("options", {})
    stated = folder.header.get("versions")
    versions = [job.versions for job in jobs] + ([stated] if isinstance(stated, dict) else [])
    seeds = sorted({job.seed for job in jobs if job.seed is not None})
    return {
        "command": folder.header.get("command"),
        "scenes": sorted({job.scene_name for job in jobs if job.scene}),
        "models": sorted({str(one["model"]) for one in versions if one and one.get("model")}),
        "releases": sorted({str(one["product"]) for one in versions if one and one.get("product")}),
        "seeds": seeds if folder.header.get("seed") is None else [folder.header["seed"]],
        "options": {name: options[name] for name in OPTIONS if options.get(name) is not None},
    }
