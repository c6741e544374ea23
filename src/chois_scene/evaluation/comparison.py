"""Two folders, job by job: which is better, where, and how surely."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from scipy.stats import false_discovery_control

from ..io.runs.folders import Job
from .catalogue import DEFINED, NEITHER, RATES
from .estimates import Paired, chance_of, paired
from .results import NO_PLAN, Result
from .summary import GROUPINGS

SIGNIFICANT = 0.05
CLEAR, PROBABLE, UNCLEAR, SAME = "clear", "probable", "unclear", "same"
PAIRINGS: dict[str, Callable[[Job], Hashable]] = {
    "task": lambda job: job.task,
    "plan": lambda job: job.plan,
    "instruction, scene and seed": lambda job: job.instruction and (job.instruction, job.scene_name, job.seed),
    "instruction and scene": lambda job: job.instruction and (job.instruction, job.scene_name),
}
Pair = tuple[Result, Result]


@dataclass(frozen=True)
class Verdict:
    """On one measure."""

    certainty: str
    """`CLEAR` if it stands after allowing for the number of measures, `PROBABLE` if only before, and `SAME` if the
    means agree to the digits that are shown."""
    p: float
    better: str | None
    """The folder's name. None unless the difference is at least probable, and the measure has a better end."""


@dataclass(frozen=True)
class Wins:
    """How many pairs ended better in each folder: passed where the other did not, or also kept the final limits."""

    pairs: int
    first: int
    second: int


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    paired_by: str
    pairs: int
    measures: Paired
    """Each change is the second's value less the first's."""
    unpaired: dict[str, int]
    """Of each folder, the jobs that have no partner in the other."""
    verdicts: dict[str, Verdict]
    wins: Wins
    wins_by: dict[str, dict[str, Wins]]
    changed: list[list[str]]
    """The names of each two jobs that ended differently."""

    def won_by(self, folder: str, certainty: str) -> list[str]:
        return [name for name, one in self.verdicts.items() if (one.better, one.certainty) == (folder, certainty)]


def compare(first: str, firsts: list[Result], second: str, seconds: list[Result]) -> Comparison:
    """Batches by task, and others by whichever key pairs most jobs. Those that share a key pair off in order."""
    found = {name: _pairs(firsts, seconds, key) for name, key in PAIRINGS.items()}
    batches = all(any(result.job.task for result in side) for side in (firsts, seconds))
    paired_by = "task" if batches else max(found, key=lambda name: len(found[name]))
    pairs = found[paired_by]
    judged = [pair for pair in pairs if _gain(*pair) is not None]
    return Comparison(
        first=first,
        second=second,
        paired_by=paired_by,
        pairs=len(pairs),
        measures=paired([(one.measures, other.measures) for one, other in pairs], DEFINED),
        unpaired={first: len(firsts) - len(pairs), second: len(seconds) - len(pairs)},
        verdicts=_verdicts(pairs, first, second),
        wins=_wins(judged),
        wins_by={name: _wins_by(judged, name) for name in GROUPINGS},
        changed=[[one.job.name, other.job.name] for one, other in judged if _gain(one, other)],
    )


def _pairs(firsts: list[Result], seconds: list[Result], key: Callable[[Job], Hashable]) -> list[Pair]:
    sides = defaultdict[Hashable, tuple[list[Result], list[Result]]](lambda: ([], []))
    for side, results in enumerate((firsts, seconds)):
        for result in results:
            sides[key(result.job)][side].append(result)
    return [pair for shared, (first, second) in sides.items() if shared for pair in zip(first, second)]


def _verdicts(pairs: list[Pair], first: str, second: str) -> dict[str, Verdict]:
    """Among thirty measures one or two differ by chance, so Benjamini and Hochberg's rule says which are clear."""
    changes = {name: own for name in DEFINED if (own := _changes(pairs, name))}
    chances = {name: chance_of(own) for name, own in changes.items() if _shows(name, own)}
    adjusted = dict(zip(chances, false_discovery_control(list(chances.values()))))
    verdicts = dict.fromkeys(changes, Verdict(SAME, 1.0, None))
    for name, p in chances.items():
        certainty = CLEAR if adjusted[name] < SIGNIFICANT else PROBABLE if p < SIGNIFICANT else UNCLEAR
        better = second if DEFINED[name].better * sum(changes[name]) > 0 else first
        undecided = certainty == UNCLEAR or DEFINED[name].better == NEITHER
        verdicts[name] = Verdict(certainty, p, None if undecided else better)
    return verdicts


def _changes(pairs: list[Pair], name: str) -> list[float]:
    both = ((one.measures, other.measures) for one, other in pairs)
    return [other[name] - one[name] for one, other in both if name in one and name in other]


def _shows(name: str, changes: list[float]) -> bool:
    return bool(round((100 if name in RATES else 1) * sum(changes) / len(changes), DEFINED[name].digits))


def _gain(first: Result, second: Result) -> int | None:
    """Positive if the second ended better, and None if that is unknown. Where a motion is not judged, a plan counts."""
    if first.grade is not None and second.grade is not None:
        return second.grade - first.grade
    has_plan = [one.job.outcome not in NO_PLAN for one in (first, second)]
    known = not all(has_plan) or first.job.outcome == second.job.outcome == "planned"
    return has_plan[1] - has_plan[0] if known else None


def _wins(pairs: Sequence[Pair]) -> Wins:
    gains = [_gain(*pair) or 0 for pair in pairs]
    return Wins(len(pairs), sum(gain < 0 for gain in gains), sum(gain > 0 for gain in gains))


def _wins_by(pairs: list[Pair], grouping: str) -> dict[str, Wins]:
    groups = defaultdict[str, list[Pair]](list)
    for pair in pairs:
        for key in GROUPINGS[grouping](pair[0].job):
            groups[key].append(pair)
    return {key: _wins(groups[key]) for key in sorted(groups)}
