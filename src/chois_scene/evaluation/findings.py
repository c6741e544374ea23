"""What is wrong with a run, the gravest first; or, if nothing is, what comes nearest to a limit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..body.skeleton import FPS
from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, Check, apply_limits
from ..io.runs.records import Record, WholeStep
from ..scenes.goals import GOAL_WITHIN_M
from .catalogue import DEFINED, Measure
from .depths import CLEAR_M
from .probes import Measures, Probe, worst_probe


class Severity(IntEnum):
    WITHIN = 0
    DEEP = 1
    OVER_FINAL = 2
    OVER_DRAFT = 3
    TASK_MISSED = 4


LIMITS = {
    Severity.TASK_MISSED: {"relation_missed": 0.0, "goal_error_cm": 100 * GOAL_WITHIN_M},
    Severity.OVER_DRAFT: DRAFT_LIMITS,
    Severity.OVER_FINAL: FINAL_LIMITS,
    Severity.DEEP: dict.fromkeys(("body_depth_cm", "floor_depth_cm", "object_depth_cm"), 100 * CLEAR_M),
}
"""The gravest first."""


@dataclass(frozen=True)
class Finding:
    check: Check
    """With the gravest limit that it misses, or else the strictest that it keeps."""
    severity: Severity

    @property
    def measure(self) -> Measure:
        return DEFINED[self.check.name]

    @property
    def badness(self) -> tuple[int, float]:
        """Within a severity, by the share of its limit. Over a limit of zero, each frame counts as one more share."""
        value, limit = self.check.value, self.check.limit
        return self.severity, value / limit if limit else value and 1 + value

    @property
    def limit_name(self) -> str:
        name = self.check.name
        if name in LIMITS[Severity.TASK_MISSED] or name not in FINAL_LIMITS:
            return "limit"
        return "draft limit" if self.severity == Severity.OVER_DRAFT else "final limit"


@dataclass(frozen=True)
class Moment:
    """When a measure is at its worst, and for whom."""

    frame: int
    person: int
    step: int
    doing: str
    """That step in words."""

    @property
    def time_s(self) -> float:
        return self.frame / FPS


def findings_of(measures: Measures) -> tuple[Finding, ...]:
    found = dict[str, Finding]()
    for severity, limits in LIMITS.items():
        for check in apply_limits(measures, limits):
            if check.name not in found or not found[check.name].severity:
                found[check.name] = Finding(check, Severity.WITHIN if check.passed else severity)
    ranked = sorted(found.values(), key=lambda finding: finding.badness, reverse=True)
    return tuple([finding for finding in ranked if finding.severity] or ranked[:1])


def moment_of(name: str, probes: Iterable[Probe], people: Sequence[Record]) -> Moment:
    probe = worst_probe(name, probes)
    frame, record = probe.worst_frame(name), people[probe.person]
    step = next(k for k, span in enumerate(record.spans) if max(frame, probe.span.start + 1) < span.stop)
    return Moment(frame, probe.person, step, _in_words(record.steps[step]))


def _in_words(step: WholeStep) -> str:
    relation = step.relation and step.relation.replace("_", " ")
    return " ".join(filter(None, [step.action, step.object, relation, " and ".join(step.landmarks)]))
