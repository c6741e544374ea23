"""The figures of a report, as `report.json` holds them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, Check
from ..io.runs.folders import Folder, Job
from .catalogue import BRIEF, MEASURES, RATES
from .diversity import distances_cm
from .estimates import Estimate, mean_of, rate_change_of, rate_of
from .results import OUTCOMES, Result
from .scoring import Measures

Estimates = dict[str, Estimate]
LENGTHS_S = (10, 15, 20, 30, 45, 60)
LENGTHS = (f"under {LENGTHS_S[0]} s", *(f"{a} to {b} s" for a, b in pairwise(LENGTHS_S)), f"from {LENGTHS_S[-1]} s")
OPTIONS = ("model", "guidance", "cleanup", "method", "denoising_steps", "device")


@dataclass(frozen=True)
class Paired:
    """The same jobs under two conditions."""

    first: Estimates
    second: Estimates
    change: Estimates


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


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    paired_by: str
    pairs: int
    measures: Paired


def summarise(folder: Folder, results: list[Result]) -> Summary:
    outcomes, notes = Counter(r.job.outcome for r in results), Counter(note for r in results for note in r.notes)
    planned = _estimates([r.measures for r in results if r.measures["planned"]], list(RATES)[1:])
    return Summary(
        name=folder.name,
        path=str(folder.path),
        count=len(results),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES if outcomes[outcome]},
        about=_about(folder),
        notes=[*folder.notes, *(f"{count} of {len(results)} jobs: {note}" for note, count in notes.items())],
        overall=_estimates([result.measures for result in results], MEASURES),
        of_planned=planned,
        cleanup=_paired([(result.sampled, result.measures) for result in results if result.sampled]),
        checks=_checks([result.measures for result in results]),
        by={name: _groups(results, keys_of) for name, keys_of in GROUPINGS.items()} | {"length": _by_length(results)},
        diversity=_diversity(results),
    )


def compare(first: str, firsts: list[Result], second: str, seconds: list[Result]) -> Comparison:
    """Batches by task, and others by whichever key pairs most jobs. Those that share a key pair off in order."""
    found = {name: _pairs(firsts, seconds, key) for name, key in PAIRINGS.items()}
    batches = all(any(result.job.task for result in side) for side in (firsts, seconds))
    paired_by = "task" if batches else max(found, key=lambda name: len(found[name]))
    return Comparison(first, second, paired_by, len(found[paired_by]), _paired(found[paired_by]))


def _named(column: str) -> Callable[[Job], Iterable[str]]:
    return lambda job: {getattr(step, column) or "none" for step in job.steps} or {"unknown"}


GROUPINGS: dict[str, Callable[[Job], Iterable[str]]] = {
    "scene": lambda job: [job.scene_name],
    **{column: _named(column) for column in ("action", "object", "relation")},
    "steps": lambda job: [str(len(job.steps) or "unknown")],
}
"""An errand counts once in each group that one of its steps belongs to."""
PAIRINGS: dict[str, Callable[[Job], Hashable]] = {
    "task": lambda job: job.task,
    "plan": lambda job: job.plan,
    "instruction, scene and seed": lambda job: job.instruction and (job.instruction, job.scene_name, job.seed),
    "instruction and scene": lambda job: job.instruction and (job.instruction, job.scene_name),
}


def _estimates(rows: Sequence[Measures], names: Iterable[str]) -> Estimates:
    values = {name: [row[name] for row in rows if name in row] for name in names}
    return {name: (rate_of if name in RATES else mean_of)(own) for name, own in values.items() if own}


def _paired(pairs: list[tuple[Measures, Measures]], names: Iterable[str] = MEASURES) -> Paired:
    found = Paired({}, {}, {})
    for name in names:
        if both := [pair for pair in pairs if name in pair[0] and name in pair[1]]:
            for side, rows in zip((found.first, found.second), zip(*both)):
                side |= _estimates(rows, [name])
            changes = [second[name] - first[name] for first, second in both]
            found.change[name] = (rate_change_of if name in RATES else mean_of)(changes)
    return found


def _pairs(
    firsts: list[Result], seconds: list[Result], key: Callable[[Job], Hashable]
) -> list[tuple[Measures, Measures]]:
    sides = defaultdict[Hashable, tuple[list[Measures], list[Measures]]](lambda: ([], []))
    for side, results in enumerate((firsts, seconds)):
        for result in results:
            sides[key(result.job)][side].append(result.measures)
    return [pair for shared, (first, second) in sides.items() if shared for pair in zip(first, second)]


def _group(results: list[Result]) -> Group:
    cleanup = _paired([(result.sampled, result.measures) for result in results], BRIEF)
    return Group(len(results), _estimates([result.measures for result in results], MEASURES), cleanup)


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
