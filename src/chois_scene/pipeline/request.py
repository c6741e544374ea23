"""What the pipeline is asked for, and that request once it has a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..body.body import Shaping
from ..core.plan import Plan, PlannedStep
from ..core.steps import Step, person_name
from ..core.world import WorldState
from ..interaction.sampling import Sampling
from ..io.plans.stamps import instruction_stamp
from ..io.plans.writing import FORMAT, RecordedPlan
from ..io.relocation import WRITTEN_IN
from ..options import Options
from ..paths import PathLike, user_path
from ..planning.orders import Order
from ..planning.task import PlannerConfig, Skill
from ..scenes.goals import Goal
from ..scenes.scene import Scene

if TYPE_CHECKING:
    from ..io.plans.saved import SavedPlan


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
    goals: Mapping[int, Goal] = field(default_factory=dict)
    """Where some of those end, by their index."""
    after: Sequence[PlannedStep] = ()
    """The plan begins with these, exactly as they are."""
    quick: bool = False
    """Whether to give up a step that the first search misses."""
    body: Shaping | None = None
    """The first person's, if it is from a file."""

    @property
    def title(self) -> str:
        """What messages call the plan file, if there is one."""
        return self.saved.title if self.saved else ""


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
    others: tuple["PlannedRequest", ...] = ()
    """The further people, of whom each has the scene as those before leave it. Their plans are `plan.others`."""

    @classmethod
    def of(cls, people: Sequence["PlannedRequest"]) -> "PlannedRequest":
        first, *others = people
        return replace(first, plan=replace(first.plan, others=tuple(one.plan for one in others)), others=tuple(others))

    @property
    def people(self) -> list["PlannedRequest"]:
        """Each one alone."""
        return [PlannedRequest.of([self]), *self.others]

    @property
    def recorded(self) -> RecordedPlan:
        path = str(user_path(self.scene.source).absolute()) if self.scene.sha256 else None
        more: dict[str, Any] = {
            "stamp": instruction_stamp(self.instruction, self.plan),
            "parser": self.parser,
            "scene_path": path,
        }
        if self.plan.left_out:
            more["left_out"] = list(map(asdict, self.plan.left_out))
        asked = asked_for(self.instruction, self.options, self.scene)
        return RecordedPlan(**vars(self.plan) | self._with_others(), made_from=asked | more)

    def _with_others(self) -> dict[str, Any]:
        """The first person's plan has everybody's warnings."""
        others, warnings = [], list(self.plan.warnings)
        for number, one in enumerate(self.others, 1):
            said: dict[str, Any] = {
                "instruction": one.instruction,
                "stamp": instruction_stamp(one.instruction, one.plan),
            }
            said |= {"left_out": list(map(asdict, one.plan.left_out))} if one.plan.left_out else {}
            others.append(RecordedPlan(**vars(one.plan), made_from=said))
            warnings += [f"{person_name(number)}: {note}" for note in one.plan.warnings]
        return {"others": tuple(others), "warnings": tuple(warnings)}

    def to_json(self, folder: Path) -> dict[str, Any]:
        """As in the `plan.json` of that folder."""
        return self.recorded.to_json() | {WRITTEN_IN: str(folder.absolute())}


def asked_for(instruction: str | None, options: Options, scene: Scene) -> dict[str, Any]:
    return {"format": FORMAT, "instruction": instruction, "seed": options.seed, "options": options.recorded(scene)}
