"""What a storey's draws have shown of its things, so that `populate` stops drawing those that cannot be got out."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..io.runs.index import Entry
from ..planning.blocked import HowFar, UnplannableError

STRIKES = 2
"""A thing is stuck once so many draws have failed at the thing itself, before any has moved it."""
AT_ITS_PLACE_M = 0.6


def stuck_thing(error: UnplannableError) -> str | None:
    """The step's object, if it could not be reached, held or got away from its place, whatever its destination."""
    for name, blocked in error.failures.items():
        if name and not (blocked.needless or blocked.placeless) and any(one.name == name for one in error.scene.storey):
            got_m = math.inf if blocked.where is None else math.dist(blocked.where[:2], error.scene[name].position[:2])
            on_the_spot = blocked.how_far == HowFar.ON_THE_WAY and got_m < AT_ITS_PLACE_M
            if blocked.how_far <= HowFar.HOLD_OF_IT or on_the_spot:
                return name
    return None


@dataclass
class StuckThings:
    """While a thing is undecided, its draws run one at a time. So what is left out does not depend on the workers."""

    moved: set[str] = field(default_factory=set)
    strikes: Counter[str] = field(default_factory=Counter)
    on_trial: dict[int, set[str]] = field(default_factory=dict)
    """By each draw that is running."""

    def rules_out(self, things: Iterable[str]) -> bool:
        return any(self.strikes[name] >= STRIKES for name in things)

    def must_wait(self, things: Iterable[str]) -> bool:
        return any(not running.isdisjoint(things) for running in self.on_trial.values())

    def began(self, draw: int, things: Iterable[str]) -> None:
        self.on_trial[draw] = set(things) - self.moved

    def ended(self, draw: int, entry: Entry) -> None:
        undecided = self.on_trial.pop(draw)
        if entry.folder:
            self.moved |= undecided
        elif entry.stuck and entry.stuck in undecided:
            self.strikes[entry.stuck] += 1
