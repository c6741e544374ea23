"""A take: one sampled, cleaned and measured motion of a planned step."""

from dataclasses import dataclass, replace
from math import isclose

from ..checks.limits import AIMS, COLLISIONS, DRAFT_LIMITS, FINAL_LIMITS, SET_BY_THE_PLAN, excess, failures
from ..core.motion import Motion
from ..core.off_hand import with_off_hand
from ..core.plan import Plan, PlannedStep
from ..core.raising import raised, raised_motion
from ..core.timeline import Timeline
from ..core.tipping import in_own_frames

ALIKE = 0.3
"""Misses of two takes that differ by less than this share have the same cause."""


@dataclass(frozen=True)
class Take:
    plan: Plan
    planned: PlannedStep
    timeline: Timeline
    """The planned one, after any lead-in from the step before."""
    sampled: Motion
    motion: Motion
    """After the clean-up."""
    after_sampling: dict[str, float]
    after_cleanup: dict[str, float]
    seams: list[int]

    def raised(self, by_m: float) -> "Take":
        """It is made with the person's floor at z = 0, and recorded in the world's frame."""
        sampled, motion = (raised_motion(one, by_m) for one in (self.sampled, self.motion))
        return replace(self, timeline=raised(self.timeline, by_m), sampled=sampled, motion=motion)

    @property
    def meets_aims(self) -> bool:
        return not excess(self.after_cleanup, AIMS)

    @property
    def blames_plan(self) -> bool:
        """Whether another take would probably fail too. If it collides as sampled, every try of that window did."""
        missed = set(failures(self.after_cleanup, AIMS))
        return bool(missed & SET_BY_THE_PLAN or missed & COLLISIONS & set(failures(self.after_sampling, AIMS)))

    @property
    def dooms_plan(self) -> bool:
        """Whether it misses a limit that the plan sets, and by more than takes differ."""
        set_by_plan = SET_BY_THE_PLAN & self.after_cleanup.keys()  # a limit of zero says nothing of how far
        return any((1 - ALIKE) * self.after_cleanup[name] > FINAL_LIMITS[name] > 0 for name in set_by_plan)

    def repeats_a_miss_of(self, other: "Take") -> bool:
        """Whether both miss the same aim by nearly as much."""
        both = set(failures(self.after_cleanup, AIMS)) & set(failures(other.after_cleanup, AIMS))
        return any(isclose(self.after_cleanup[name], other.after_cleanup[name], rel_tol=ALIKE) for name in both)

    def whole(self, motion: Motion) -> Motion:
        """One of its motions as it is stored: with any thing in the off hand, and each in its own frame."""
        return in_own_frames(with_off_hand(motion, self.timeline), self.timeline)

    def is_good(self, first_plan: bool) -> bool:
        """Whether it keeps the limits. Pressing into the scene fails no run, so it is worth only one other plan."""
        presses_in = self.after_cleanup["flesh_scene_cm"] > AIMS["flesh_scene_cm"]
        return not excess(self.after_cleanup, FINAL_LIMITS) and not (presses_in and first_plan)

    def __lt__(self, other: "Take") -> bool:
        """Whether it is the better one."""
        own, others = ([excess(one.after_cleanup, limits) for limits in _RANKED_BY] for one in (self, other))
        return own < others


_RANKED_BY = DRAFT_LIMITS, FINAL_LIMITS, AIMS
