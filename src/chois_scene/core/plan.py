"""A plan: everything about a task that is settled before any motion is sampled."""

from dataclasses import dataclass, field, replace
from itertools import accumulate

from numpy import ndarray as Array

from ..body.traits import Traits
from .raising import raised
from .steps import USUAL_HEIGHT_M, LeftOut, Step
from .timeline import Timeline
from .world import Addition

MOST_PEOPLE = 8


@dataclass(frozen=True)
class PlannedStep:
    step: Step
    """With instance names in place of phrases."""
    timeline: Timeline
    via: tuple[tuple[float, float], ...] = ()
    fronts: dict[str, float] = field(default_factory=dict)
    """The direction taken as the front of each instance whose front the relation depends on."""
    idle: bool = False
    """Whether the planner put it in for the sake of other people."""
    other_part: "PlannedStep | None" = None
    """The partner's half, on the half that leads a step done together. It begins and ends on the same frames."""

    @property
    def partner(self) -> int | None:
        """The number of the person with whom it is done."""
        return self.step.partner

    def raised(self, by_m: float) -> "PlannedStep":
        return replace(self, timeline=raised(self.timeline, by_m)) if by_m else self

    @property
    def end(self) -> Array:
        """The object's last pose, or without one the person's last stance."""
        return (self.timeline.paths[self.step.object] if self.step.object else self.timeline.root)[-1]


@dataclass(frozen=True)
class Plan:
    """Of one person, and through `others` of any more."""

    scene: str
    added: tuple[Addition, ...]
    steps: tuple[PlannedStep, ...]
    warnings: tuple[str, ...] = ()
    """About how the scene was read, and what was taken for what."""
    height_m: float = USUAL_HEIGHT_M
    """The person's."""
    left_out: tuple[LeftOut, ...] = ()
    others: tuple["Plan", ...] = ()
    """Those who act at the same time, for as many frames. Only the first person's plan has any."""
    traits: Traits | None = None
    """None for the default person."""

    @property
    def people(self) -> tuple["Plan", ...]:
        return self, *self.others

    @property
    def first_frames(self) -> list[int]:
        """Of each step. The last frame of one step is the first of the next."""
        return list(accumulate((len(step.timeline) - 1 for step in self.steps[:-1]), initial=0))

    @property
    def spans(self) -> list[tuple[slice, PlannedStep]]:
        return [(slice(first, first + len(one.timeline)), one) for first, one in zip(self.first_frames, self.steps)]

    @property
    def frames(self) -> int:
        return self.spans[-1][0].stop

    @property
    def moved(self) -> list[str]:
        """The entities that this person moves, each once, in order."""
        timelines = (step.timeline for step in self.steps)
        return list(dict.fromkeys(name for one in timelines for name in (*one.paths, *one.riders)))
