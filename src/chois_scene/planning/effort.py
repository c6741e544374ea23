"""A bound on the search for one order. It counts work and not time, so that a plan does not depend on the machine."""

import math
from dataclasses import dataclass

GRASP, ROUTE = 1, 4
"""What it counts to try a grasp, and to find, smooth and test a way with one."""
FOR_AN_ORDER = 360
AT_ONCE = 3 * (GRASP + ROUTE)
"""A search that needs no more than this has had it easy."""
QUICK_SHARE = 1.15
"""Quick searches for what is in the way go on up to this share of the bound."""
CUT_SHORT = (
    "The search was cut short, so it may have missed a way. Try naming one thing, or moving what is near it first."
)


@dataclass
class Effort:
    most: float = math.inf
    spent: int = 0
    cut_short: bool = False
    """Whether anything has been left untried for lack of it."""
    renewed: bool = False

    def spend(self, work: int) -> None:
        self.spent += work

    def allows(self, quick: bool = False) -> bool:
        """Whether one more search may begin."""
        enough = self.spent < self.most * (QUICK_SHARE if quick else 1)
        self.cut_short |= not enough
        return enough

    def renew(self) -> None:
        """Once, when a trial has shown that the order can be done."""
        self.spent, self.renewed = self.spent * self.renewed, True
