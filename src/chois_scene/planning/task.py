"""What a skill is given: a grounded step, the state of the world, and the planner's settings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..core.plan import PlannedStep
from ..core.steps import Step
from ..core.timeline import Segment, Timeline
from ..core.world import WorldState
from ..language.grounding.referents import Referents
from ..scenes.goals import Goal, GoalRegion, Point
from ..scenes.relations import NEAR_M
from ..scenes.scene import Scene
from .crowd.footfall import Footfall
from .crowd.occupancy import Occupancy
from .crowd.schedule import Traffic
from .effort import Effort
from .navmesh.pathfinders import Pathfinder
from .search.inflation import ObstacleInflation
from .search.person import USUAL, Person
from .tempo import Tempo

Skill = Callable[["Task"], PlannedStep]
"""Plans one action. Raises `ImpossibleError` if it cannot be done."""
WAITING_ROOM_M = 0.4


@dataclass(frozen=True)
class Partner:
    """The other person, for a step that two do together."""

    name: str
    """Of the obstacle that stands for them while they wait."""
    state: WorldState
    """With no stance, they have not come in yet, and the skill chooses where they have been waiting."""
    ways: Float[Array, "discs 3"] = field(default_factory=lambda: np.zeros((0, 3)))
    """x, y and radius of discs that the first person, and what they moved, have passed through."""

    def after(self, steps: Sequence[PlannedStep], person: Person) -> "Partner":
        """Once the first person has also taken these steps."""
        if self.state.stance or not steps:
            return self
        passed = Traffic(Occupancy.of(steps, person).for_later_people()).places
        return replace(self, ways=np.vstack([self.ways, passed[:, :3]]))

    def may_start_at(self, spots: Float[Array, "n 2"]) -> Bool[Array, "n"]:
        clear = np.ones(len(spots), bool)
        for x, y, radius_m in np.unique(self.ways.round(1), axis=0):
            clear &= np.hypot(spots[:, 0] - x, spots[:, 1] - y) > radius_m + WAITING_ROOM_M
        return clear

    def left_out_of(self, scene: Scene) -> Scene:
        others = tuple(one for one in scene.instances if one.name != self.name)
        return scene if len(others) == len(scene.instances) else replace(scene, instances=others)


@dataclass(frozen=True)
class PlannerConfig:
    person: Person = USUAL
    pathfinder: Pathfinder | None = None
    skills: Mapping[str, Skill] = field(default_factory=dict)
    """By action, in place of the usual ones."""
    quick: bool = False
    """Whether to give up after the first, quick search."""
    trial: bool = False
    """Whether it only asks if the step could be done, so that any plan will do."""
    effort: Effort = field(default_factory=Effort)
    """Shared by all the searches for one order."""
    kept_clear: Float[Array, "discs 3"] = field(default_factory=lambda: np.zeros((0, 3)))
    """x, y and radius of discs in which the object's centre may not end, for the sake of later steps."""
    inflation: ObstacleInflation | None = None
    """Only for a step that is planned again."""
    aloft: bool = False
    """Whether what is taken will go up stairs, and so should ride high."""
    partner: Partner | None = None
    near_m: float = NEAR_M
    """As in `GoalRegion`."""
    shares_seat: bool = False
    """Whether someone else may want the same sofa, so that its middle should be left free."""
    footfall: Footfall | None = None
    """Of the people who are planned already."""

    def after(self, steps: Sequence[PlannedStep]) -> "PlannerConfig":
        """For a step that follows those. A partner who has yet to come in must have waited out of their way."""
        return replace(self, partner=self.partner.after(steps, self.person)) if self.partner else self


@dataclass(frozen=True)
class Task:
    referents: Referents
    state: WorldState
    config: PlannerConfig
    rng: np.random.Generator
    goal: Goal | None = None
    via: tuple[Point, ...] = ()
    """What the object passes over, or the person on a walk, in this order."""
    tempo: Tempo = field(default_factory=Tempo)

    @property
    def step(self) -> Step:
        return self.referents.step

    @property
    def scene(self) -> Scene:
        """With everything where the `state` has it."""
        return self.referents.scene

    @property
    def speed(self) -> float:
        return self.step.speed or 1.0

    def in_the_way_s(self, places: Float[Array, "n d"]) -> Float[Array, "n"]:
        """How long a detour it is worth not to start, end or leave something at each, for other people's sake."""
        footfall = self.config.footfall
        return footfall.costs_s(places, self.scene.level_m) if footfall else np.zeros(len(places))

    def done(self, segments: Iterable[Segment], region: GoalRegion | None = None) -> PlannedStep:
        """A skill's answer: these segments one after another, with the instances that it chose in `region`."""
        step = replace(self.step, speed=self.speed)
        if region:
            landmarks = tuple(one.name for one in region.landmarks)
            step = replace(step, object=region.object.name if region.object else None, landmarks=landmarks)
        return PlannedStep(step, Timeline.sequence(segments), self.via)
