"""Everything before motion: from a sentence and its options to a plan. Nothing here needs torch."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Unpack

from ..errors import InputError
from ..motion.plan import FORMAT, Plan
from ..paths import PathLike, user_path
from ..planning.adding import parse_addition
from ..planning.blocked import UnplannableError
from ..planning.pathfinders import pathfinder_for
from ..planning.planner import Wishes
from ..planning.task import plan_task
from ..progress import Report, silent
from ..render.maps import draw_blocked_map, draw_map
from ..runs.destination import Destination
from ..runs.stored import write_json
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from .options import Numbers, Options, Reading
from .understanding import understand

PLAN = "plan.json"


@dataclass(frozen=True)
class Prepared:
    instruction: str
    options: Options
    parser: dict[str, Any]
    plan: Plan
    scene: Scene
    """With the additions, before the first step."""

    def to_json(self) -> dict[str, Any]:
        """As in `plan.json`."""
        asked = {"instruction": self.instruction, "seed": self.options.seed, "options": self.options.to_json()}
        return {"format": FORMAT, **asked, "parser": self.parser} | self.plan.to_json()


def plan(
    instruction: str,
    *,
    scene: PathLike | Scene = "apartment",
    out: PathLike | None = None,
    seed: int = 0,
    add: PathLike | Sequence[PathLike] = (),
    start: Numbers | None = None,
    goal: Numbers | None = None,
    planner: str = "grid",
    llm: str | None = None,
    speed: float | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **reading: Unpack[Reading],
) -> Plan:
    """Plan an instruction, and with `out` write `plan.json` and `plan.png` there. The options are those of `run`.

    If the task is impossible, those files say and show what blocks it, and `ImpossibleError` is raised.
    """
    destination = None if out is None else Destination(user_path(out), PLAN, overwrite)
    options = Options.checked(seed, add, start, goal, planner, reading, llm, speed)
    head = {"format": FORMAT, "instruction": instruction, "seed": options.seed, "options": options.to_json()}
    try:
        prepared = prepare(instruction, scene, options, progress)
    except UnplannableError as error:
        if destination:
            marks = [(cause.object, cause.position, cause.blockers) for cause in error.causes]
            with destination.staging() as folder:
                draw_blocked_map(error.scene, marks).save(folder / "plan.png")
                blocked = {"scene": error.scene.source, "steps": [], "blocked": list(map(asdict, error.causes))}
                write_json(folder / PLAN, head | blocked)
        raise
    if destination:
        progress("Drawing the map", 0, 1)
        with destination.staging() as folder:
            draw_map(prepared.scene, prepared.plan.steps[0]).save(folder / "plan.png")
            write_json(folder / PLAN, prepared.to_json())
    return prepared.plan


def prepare(instruction: str, scene: PathLike | Scene, options: Options, progress: Report = silent) -> Prepared:
    """Whatever is quick to refuse is refused first."""
    if isinstance(scene, Scene) and (given := [name for name, value in options.reading.items() if value]):
        raise InputError(f"The scene is already loaded, so give {given[0]!r} to load_scene instead.")
    additions = [parse_addition(text) for text in options.add]

    @cache
    def load() -> Scene:
        progress("Reading the scene", 0, 1)
        return scene if isinstance(scene, Scene) else load_scene(scene, **options.reading)

    understood, loaded = understand(instruction, options, load, additions), load()
    progress("Planning", 0, 1)
    wishes = Wishes(
        start=options.start and (*options.start[:2], *map(math.radians, options.start[2:])),
        goal=(options.goal[0], options.goal[1]) if options.goal else None,
        pathfinder=None if options.planner == "grid" else pathfinder_for(options.planner, loaded),
    )
    planned, furnished = plan_task(understood.steps[0], loaded, additions, wishes, options.seed)
    return Prepared(instruction, options, understood.parser, planned, furnished)
