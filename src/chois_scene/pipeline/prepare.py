"""Everything before motion: from a sentence or a plan file, with options, to a plan. Nothing here needs torch."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..body.skeleton import SIDES
from ..core.plan import FORMAT, Addition, Plan, PlannedStep
from ..core.steps import USUAL_HEIGHT_M, Name, Step
from ..errors import InputError, prefixed
from ..io.destination import Destination
from ..io.relocation import WRITTEN_IN
from ..io.runs.stored import PLAN, write_json
from ..options import PAPER, Options
from ..paths import PathLike, user_path
from ..planning.adding import parse_addition
from ..planning.blocked import UnplannableError
from ..planning.config import Goal, PlannerConfig
from ..planning.navmesh.pathfinders import pathfinder_for
from ..planning.orders import Order
from ..planning.search.person import Person
from ..planning.task import Brief, plan_task
from ..progress import Report, silent
from ..render.maps import draw_blocked_map, draw_map
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from .parsing import Understood, understand

PlanLike = PathLike | Plan | dict[str, Any]


@dataclass(frozen=True)
class Prepared:
    instruction: str
    options: Options
    parser: dict[str, Any]
    plan: Plan
    scene: Scene
    """With the additions, before the first step."""
    brief: Brief

    @property
    def recorded(self) -> Plan:
        """The plan, with what it was made from."""
        path = str(user_path(self.scene.source).absolute()) if self.scene.sha256 else None
        more = {"stamp": self.plan.stamp(self.instruction), "parser": self.parser, "scene_path": path}
        return replace(self.plan, asked=_asked(self.instruction, self.options, self.scene) | more)

    def to_json(self, folder: Path) -> dict[str, Any]:
        """As in the `plan.json` of that folder."""
        return self.recorded.to_json() | {WRITTEN_IN: str(folder.absolute())}


def make_plan(
    instruction: str | None,
    plan: PlanLike | None,
    scene: PathLike | Scene | None,
    options: Options,
    chosen: tuple[int | None, str | None],
    destination: Destination | None,
    progress: Report,
) -> Plan:
    """`prepare_either`, and then the plan and its map are written to `destination`, even if the task is impossible."""
    try:
        prepared = prepare_either(instruction, plan, scene, options, chosen, progress)
    except UnplannableError as error:
        if destination and not (plan and (destination.folder / PLAN).exists()):  # that may be the user's own edit
            marks = [(cause.object, cause.position, cause.blockers) for cause in error.causes]
            with destination.staging() as folder:
                draw_blocked_map(error.scene, marks).save(folder / "plan.png")
                blocked = {"error": str(error), "blocked": list(map(asdict, error.causes))}
                asked = _asked(instruction, options, error.scene)
                write_json(folder / PLAN, asked | {"scene": error.scene.source, "steps": []} | blocked)
        raise
    if destination:
        progress("Drawing the map", 0, 1)
        with destination.staging() as folder:
            draw_map(prepared.scene, prepared.plan.steps).save(folder / "plan.png")
            write_json(folder / PLAN, prepared.to_json(destination.folder))
    return prepared.recorded


def prepare_either(
    instruction: str | None,
    plan: PlanLike | None,
    scene: PathLike | Scene | None,
    options: Options,
    chosen: tuple[int | None, str | None],
    progress: Report,
) -> Prepared:
    """From what a caller gave. `chosen` is the seed and the planner, or None for each that a plan may settle."""
    if (instruction is None) == (plan is None):
        raise InputError('Give either an instruction, such as "pull the lamp near the shelf", or a --plan.')
    if isinstance(scene, Scene) and (given := [name for name, value in options.reading.items() if value]):
        raise InputError(f"The scene is already loaded, so give {given[0]!r} to load_scene instead.")
    if plan is None:
        return prepare(instruction or "", "apartment" if scene is None else scene, options, progress)
    if options.llm:
        raise InputError("A --plan has no words to parse, so leave out --llm.")
    own, (seed, planner) = options_of_plan(plan)[1], chosen
    reading: Any = {**own.reading, **{name: value for name, value in options.reading.items() if value}}
    options = replace(options, seed=own.seed if seed is None else options.seed, reading=reading)
    return prepare_plan(plan, scene, options if planner else replace(options, planner=own.planner), progress)


def prepare(
    instruction: str,
    scene: PathLike | Scene,
    options: Options,
    progress: Report = silent,
    steps: Sequence[Step] | None = None,
    quick: bool = False,
    after: Sequence[PlannedStep] = (),
) -> Prepared:
    """With `steps`, the instruction is not parsed. With `quick`, a step that the first search misses is given up.

    The plan begins with the steps `after`, exactly as they are.
    """
    additions = [parse_addition(text) for text in options.add]
    load = cache(lambda: _loaded(scene, options, progress))
    understood = (
        Understood(tuple(steps), {"name": "none"}) if steps else understand(instruction, options, load, additions)
    )
    orders = [
        Order(_as_asked(step, options), label=f"Step {number}" * (len(understood.steps) > 1))
        for number, step in enumerate(understood.steps, 1)
    ]
    if options.goal:
        orders[-1] = replace(orders[-1], goal=Goal((options.goal[0], options.goal[1])))
    orders[:0] = map(_as_done, after)
    planned = _planned(orders, load(), additions, options, progress, quick)
    return Prepared(instruction, options, understood.parser, *planned)


def _as_done(planned: PlannedStep) -> Order:
    step = planned.step
    named = replace(step, object=step.object and Name(step.object), landmarks=tuple(map(Name, step.landmarks)))
    return Order(named, given=planned.to_json(), binding=True)


def _as_asked(step: Step, options: Options) -> Step:
    hands = options.hands if step.hands is None or (step.hands == "one" and options.hands in SIDES) else step.hands
    return replace(step, speed=step.speed or options.speed, hands=hands if step.object else None)


def options_of_plan(source: PlanLike) -> tuple[str, Options]:
    """The scene that a plan names, and the options for reading and searching it."""
    from ..io.plans.saved import SavedPlan  # only a plan file needs pydantic

    saved = SavedPlan.read(source)
    return saved.scene, saved.options


def prepare_plan(
    source: PlanLike, scene: PathLike | Scene | None, options: Options, progress: Report = silent
) -> Prepared:
    """The start, goal, speed, hands, height and additions in `options` count as edits of the plan."""
    from ..io.plans.saved import SavedPlan

    saved = SavedPlan.read(source).edited(options)
    additions = [*saved.additions, *map(parse_addition, options.add)]
    loaded = _loaded(saved.scene if scene is None else scene, options, progress)
    with prefixed(saved.title):
        orders = saved.orders({one.name for one in loaded.instances} | {one.name for one in additions})
        planned, furnished, brief = _planned(
            orders, loaded, additions, replace(options, start=saved.start, height=saved.file.height), progress
        )
    return Prepared(saved.instruction_for(planned), options, {"name": "none"}, planned, furnished, brief)


def _loaded(scene: PathLike | Scene, options: Options, progress: Report) -> Scene:
    progress("Reading the scene", 0, 1)
    return scene if isinstance(scene, Scene) else load_scene(scene, **options.reading)


def _planned(
    orders: Sequence[Order],
    scene: Scene,
    additions: Sequence[Addition],
    options: Options,
    progress: Report,
    quick: bool = False,
) -> tuple[Plan, Scene, Brief]:
    start = options.start
    config = PlannerConfig(
        start=start and (*start[:2], *map(math.radians, start[2:])),
        pathfinder=None if options.planner == "grid" else pathfinder_for(options.planner, scene),
        person=Person(options.height or USUAL_HEIGHT_M),
        quick=quick,
        as_a_point=options.method == PAPER,
    )
    return plan_task(orders, scene, additions, config, options.seed, progress)


def _asked(instruction: str | None, options: Options, scene: Scene) -> dict[str, Any]:
    return {"format": FORMAT, "instruction": instruction, "seed": options.seed, "options": options.recorded(scene)}
