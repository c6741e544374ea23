"""The answer that a report opens with: how many tasks got how far, and what stopped the rest."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ..io.runs.folders import HOPELESS, UNMEASURED, Folder, Job
from .findings import Severity
from .results import NO_PLAN, Result

OVER_FINAL = "over_final"
STAGES = {
    HOPELESS: "Ruled out before planning",
    "impossible": "No plan",
    "refused": "Refused",
    "error": "Broke off",
    "damaged": "Damaged",
    "failed_check": "Failed",
    "incomplete": "Done in part",
    UNMEASURED: "Not judged",
    OVER_FINAL: "Passed, but over a final limit",
}
"""Where a task can stop short. All but the last are outcomes."""
NAMES_LISTED = 3

_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)"""
_PARTICULARS = re.compile(rf"({_QUOTED}|(?<!\S)(?:[A-Z]:\\|/)\S*[^\s.,:]|(?<![\w.])\d+(?:\.\d+)?(?!\w))")
"""Names, paths and numbers."""
_PREAMBLE = re.compile(rf"^(?:Line \d+: )?(?:Step \d+[^:]*: )?(?:Cannot (?:{_QUOTED}|[^.])*\. (?=\S))?(?:{_QUOTED}: )?")
_FIRST_CLAUSE = re.compile(rf"(?:{_QUOTED}|.)*?(?=\.\s|\.?$|; | \(at -?\d)", re.DOTALL)


@dataclass(frozen=True)
class CommonCause:
    stage: str
    cause: str
    check: str | None
    """The deciding measure, for runs with motion."""
    count: int
    jobs: list[str]


@dataclass(frozen=True)
class Tally:
    """Each task that did not pass within the final limits has one cause, so the counts add up."""

    tasks: int
    """The jobs, and the draws of `populate` that got no plan."""
    drawn: bool
    """As opposed to asked for."""
    planned: int
    passed: int | None
    """None if no job could be judged, as when only plans were asked for."""
    within_final_limits: int | None
    """Of those that passed."""
    causes: list[CommonCause]
    """By stage, and within it the commonest first."""

    def at(self, stage: str) -> list[CommonCause]:
        return [one for one in self.causes if one.stage == stage]


def tally_of(folder: Folder, results: Sequence[Result]) -> Tally:
    planned = [result for result in results if result.job.outcome not in NO_PLAN]
    grades = [result.grade for result in planned if result.grade is not None]
    judged = len(grades) == len(planned) or any(result.moment and result.grade is not None for result in planned)
    return Tally(
        tasks=len(results) + len(folder.discarded),
        drawn=folder.header.get("command") == "populate" or bool(folder.discarded),
        planned=len(planned),
        passed=sum(grade > 0 for grade in grades) if judged else None,
        within_final_limits=grades.count(2) if judged else None,
        causes=causes_of([*results, *map(Result, folder.discarded)]),
    )


def causes_of(results: Sequence[Result]) -> list[CommonCause]:
    """Reasons that differ only in their names, paths and numbers are one cause."""
    groups = defaultdict[tuple[str, str | None, Hashable], list[tuple[str, list[str]]]](list)
    for result in results:
        if stage := stage_of(result):
            check, words = _cause(stage, result)
            pieces = _PARTICULARS.split(words)
            groups[stage, check, tuple(pieces[::2])].append((result.job.name, pieces))
    causes = [
        CommonCause(stage, _merged([pieces for _, pieces in own]), check, len(own), [name for name, _ in own])
        for (stage, check, _), own in groups.items()
    ]
    return sorted(causes, key=lambda one: (list(STAGES).index(one.stage), -one.count))


def stage_of(result: Result) -> str | None:
    if result.grade == 1:
        return OVER_FINAL
    return result.job.outcome if result.job.outcome in STAGES else None


def _cause(stage: str, result: Result) -> tuple[str | None, str]:
    if stage in ("failed_check", OVER_FINAL) and (first := result.findings[0]).severity >= Severity.OVER_FINAL:
        return first.check.name, first.measure.fault
    if stage == "incomplete":
        return None, 'Some of the things meant by "all" were left out'
    return None, "Its scene is missing or has changed" if stage == UNMEASURED else _gist(result.job)


def _gist(job: Job) -> str:
    """The first clause of why. Older batches, and some failures, have only the whole message."""
    found = _FIRST_CLAUSE.match(job.cause or _PREAMBLE.sub("", (job.reason or "").strip()))
    words = found[0] if found and found[0] else "no reason was recorded"
    is_a_word = words.split(" ")[0].isalpha()  # and not the name of a file
    return words[0].upper() + words[1:] if is_a_word else words


def _merged(texts: list[list[str]]) -> str:
    """What the texts do not share becomes a range of numbers, a few names, or an ellipsis."""

    def shared(pieces: tuple[str, ...]) -> str:
        if len(distinct := dict.fromkeys(pieces)) == 1:
            return pieces[0]
        if all(piece[0].isdigit() for piece in pieces):
            return f"{min(pieces, key=float)}\N{EN DASH}{max(pieces, key=float)}"
        return " or ".join(distinct) if len(distinct) <= NAMES_LISTED else "\N{HORIZONTAL ELLIPSIS}"

    return "".join(map(shared, zip(*texts)))
