"""A take: one sampled, cleaned and measured motion of a planned step."""

from dataclasses import dataclass, replace

from ..checks.limits import AIMS, COLLISIONS, DRAFT_LIMITS, FINAL_LIMITS, excess, failures
from ..core.motion import Motion
from ..core.off_hand import with_off_hand
from ..core.plan import Plan, PlannedStep
from ..core.raising import raised, raised_motion
from ..core.timeline import Timeline
from ..core.tipping import in_own_frames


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
        """Whether it collides as it was sampled. Every try of that window did, so another take is likely to."""
        return bool(COLLISIONS.intersection(failures(self.after_sampling, AIMS), failures(self.after_cleanup, AIMS)))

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
