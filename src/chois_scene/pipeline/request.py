"""What the pipeline is asked for, and that request once it has a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.plan import Plan, PlannedStep
from ..core.steps import Step
from ..core.world import WorldState
from ..errors import InputError
from ..interaction.sampling import Sampling
from ..io.plans.stamps import instruction_stamp
from ..io.plans.writing import FORMAT, RecordedPlan
from ..io.relocation import WRITTEN_IN
from ..options import Options
from ..paths import PathLike, user_path
from ..planning.orders import Order
from ..planning.task import PlannerConfig, Skill
from ..scenes.scene import Scene

if TYPE_CHECKING:
    from ..io.plans.saved import SavedPlan

PlanLike = PathLike | RecordedPlan | dict[str, Any]


@dataclass(frozen=True)
class Method:
    """All that `--method` changes. The default is the product's own, and `paper.baseline` has the other."""

    skills: Mapping[str, Skill] = field(default_factory=dict)
    """By action, in place of the usual ones."""
    sampling: Sampling = field(default_factory=Sampling)
    cleanup: bool = True


@dataclass(frozen=True)
class Request:
    instruction: str
    scene: PathLike | Scene
    options: Options = field(default_factory=Options)
    method: Method = field(default_factory=Method)
    saved: "SavedPlan | None" = None
    """A plan file, in place of the instruction. The start, goal, speed, hands, height and additions edit it."""
    steps: Sequence[Step] = ()
    """In place of parsing the instruction."""
    after: Sequence[PlannedStep] = ()
    """The plan begins with these, exactly as they are."""
    quick: bool = False
    """Whether to give up a step that the first search misses."""

    @classmethod
    def of(
        cls,
        instruction: str | None,
        plan: PlanLike | None,
        scene: PathLike | Scene | None,
        options: Options,
        chosen: tuple[int | None, str | None],
        method: Method,
    ) -> "Request":
        """From what a caller gave. `chosen` is the seed and the planner, or None for each that a plan may settle."""
        if (instruction is None) == (plan is None):
            raise InputError('Give either an instruction, such as "pull the lamp near the shelf", or a --plan.')
        if isinstance(scene, Scene) and (given := [name for name, value in options.reading.items() if value]):
            raise InputError(f"The scene is already loaded, so give {given[0]!r} to load_scene instead.")
        if plan is None:
            return cls(instruction or "", "apartment" if scene is None else scene, options, method)
        if options.llm:
            raise InputError("A --plan has no words to parse, so leave out --llm.")
        from ..io.plans.saved import SavedPlan  # only a plan file needs pydantic

        saved, (seed, planner) = SavedPlan.read(plan), chosen
        reading: Any = {**saved.options.reading, **{name: value for name, value in options.reading.items() if value}}
        options = replace(options, seed=saved.options.seed if seed is None else options.seed, reading=reading)
        options = options if planner else replace(options, planner=saved.options.planner)
        return cls("", saved.scene if scene is None else scene, options, method, saved)


@dataclass(frozen=True)
class PlannedRequest:
    instruction: str
    options: Options
    parser: dict[str, Any]
    """What `run.json` says of the parser: its `name`, and more for a language model."""
    plan: Plan
    scene: Scene
    """With the additions, before the first step."""
    method: Method = field(default_factory=Method)
    orders: tuple[Order, ...] = ()
    """For each step, what it must keep to if it is planned again."""
    state: WorldState = field(default_factory=WorldState)
    config: PlannerConfig = field(default_factory=PlannerConfig)

    @property
    def recorded(self) -> RecordedPlan:
        path = str(user_path(self.scene.source).absolute()) if self.scene.sha256 else None
        more = {"stamp": instruction_stamp(self.instruction, self.plan), "parser": self.parser, "scene_path": path}
        return RecordedPlan(**vars(self.plan), made_from=asked_for(self.instruction, self.options, self.scene) | more)

    def to_json(self, folder: Path) -> dict[str, Any]:
        """As in the `plan.json` of that folder."""
        return self.recorded.to_json() | {WRITTEN_IN: str(folder.absolute())}


def asked_for(instruction: str | None, options: Options, scene: Scene) -> dict[str, Any]:
    return {"format": FORMAT, "instruction": instruction, "seed": options.seed, "options": options.recorded(scene)}
