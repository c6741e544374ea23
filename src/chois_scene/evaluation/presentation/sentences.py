"""A report's conclusions in words, for the page and the terminal alike."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ...checks.limits import Check
from ...io.runs.folders import UNMEASURED
from ..catalogue import DEFINED, PAPER
from ..causes import Tally
from ..comparison import CLEAR, PROBABLE, Comparison
from ..summary import Summary

FEWEST_PAIRS, FEW_PAIRS = 6, 20
"""Below the first, even a change in every pair has p over 0.05. Below the second, intervals are too narrow."""
MEASURES_NAMED = 3
ADVERBS = {CLEAR: "clearly", PROBABLE: "probably"}


def answer_of(tally: Tally) -> str:
    """Such as "Of 14 tasks drawn, 10 were planned and 9 passed (64%)."."""
    opening = f"Of {counted(tally.tasks, 'task')} {'drawn' if tally.drawn else 'asked'}, "
    opening += f"{tally.planned:,} {'was' if tally.planned == 1 else 'were'} planned"
    unjudged = sum(one.count for one in tally.at(UNMEASURED))
    aside = f" {unjudged:,} could not be judged." if unjudged else ""
    if tally.passed is None:
        return f"{opening}.{aside or ' No motion was asked for.'}"
    return (
        f"{opening} and {tally.passed:,} passed{'' if unjudged else f' ({share(tally.passed, tally.tasks)})'}.{aside}"
    )


def verdict_of(comparison: Comparison) -> str:
    """Each folder's surest wins, the surer first."""
    names, said = (comparison.first, comparison.second), dict[str, str]()
    first, second = map(_quoted, names)
    if not comparison.pairs:
        return f"{first} and {second} share no task, so neither can be called better."
    for certainty, how in ADVERBS.items():
        for name, other in (names, names[::-1]):
            if name not in said and (won := comparison.won_by(name, certainty)):
                than = "" if said else f" than {_quoted(other)}"
                said[name] = f"{_quoted(name)} is {how} better{than} in {_listed(won)}."
    neither = f"In {counted(comparison.pairs, 'pair')}, neither {first} nor {second} is shown to be better."
    return " ".join(said.values()) or neither


def cautions_of(comparison: Comparison) -> list[str]:
    pairs, found = comparison.pairs, []
    if 0 < pairs < FEWEST_PAIRS:
        found.append(
            f"Only {counted(pairs, 'pair')}: too few for any difference to be told from chance, however large it is. "
            f"That takes at least {FEWEST_PAIRS}, and the intervals need about {FEW_PAIRS}."
        )
    elif 0 < pairs < FEW_PAIRS:
        found.append(f"Only {pairs} pairs: a small difference would not show, and the intervals are too narrow.")
    if pairs and (alone := [f"{count:,} of {_quoted(name)}" for name, count in comparison.unpaired.items() if count]):
        found.append(f"Jobs that have no partner are left out of the comparison: {' and '.join(alone)}.")
    return found


def pairing_advice(first: Summary) -> tuple[str, str | None]:
    """How to get jobs that pair with those of the baseline, and the command if there is one."""
    if not first.about["command"]:
        return "Runs pair if they have the same plan, or the same instruction and scene. Run the same in both.", None
    advice = f"To pair them, replay the tasks of {_quoted(first.name)}, adding the options that you are testing:"
    return advice, command("batch", Path(first.path).absolute(), "--out", "replay")


def command(*words: object) -> str:
    """As the shell of this platform takes it."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["chois-scene", *map(str, words)])


def quantities(check: Check) -> tuple[str, str]:
    """Its value and its limit, with their unit. The value has as many decimals as tell it from the limit."""
    value, limit, unit = check.value, check.limit, DEFINED[check.name].unit
    digits = next((n for n in (1, 2, 3) if round(value, n) != limit or value == limit), 4)

    def with_unit(number: str) -> str:
        own = "frame" if (number, unit) == ("1", "frames") else unit
        return number + own if own in ("%", "°", "") else f"{number} {own}"

    return with_unit(f"{value:z.{0 if unit in ('frames', '') else digits}f}"), with_unit(f"{limit:g}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def share(part: int, whole: int) -> str:
    """It reads 0% or 100% only if it is."""
    percent = 100 * part / whole
    return f"{min(max(percent, 1), 99) if 0 < part < whole else percent:.0f}%"


def _quoted(name: str) -> str:
    return f"“{name}”"


def _listed(names: Sequence[str]) -> str:
    labels, symbols = [DEFINED[name].label for name in names], {one.label for one in PAPER.values()}
    labels = [label if label.split()[0] in symbols else label.lower() for label in labels]
    labels = ["tasks planned" if label == "planned" else label for label in labels]
    if len(labels) > MEASURES_NAMED + 1:
        labels[MEASURES_NAMED:] = [f"{len(labels) - MEASURES_NAMED} more measures"]
    return " and ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))
