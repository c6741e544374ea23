"""Everything before motion: from a sentence and its options to a plan. Nothing here needs torch."""

import math
import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

from ..errors import InputError
from ..language.grammar import parse
from ..motion.plan import Plan
from ..planning.adding import parse_addition
from ..planning.planner import check_supported
from ..planning.task import plan_task
from ..progress import Report, silent
from ..render.maps import draw_map
from ..runs.destination import Destination
from ..runs.stored import write_json
from ..scenes.loading import load_scene
from ..scenes.scene import Scene

PathLike = str | os.PathLike[str]
PLAN = "plan.json"


def plan(
    instruction: str,
    *,
    scene: PathLike | Scene = "apartment",
    out: PathLike | None = None,
    seed: int = 0,
    add: str | Sequence[str] = (),
    start: str | Sequence[float] | None = None,
    overwrite: bool = False,
    progress: Report = silent,
) -> Plan:
    """Plan an instruction, and with `out` write `plan.json` and `plan.png` there. The options are those of `run`."""
    destination = None if out is None else Destination(Path(out).expanduser(), PLAN, overwrite)
    planned, furnished = prepare(instruction, scene, seed, add, start, progress)
    if destination:
        progress("Drawing the map", 0, 1)
        with destination.staging() as folder:
            draw_map(furnished, planned.steps[0]).save(folder / "plan.png")
            write_json(folder / PLAN, {"instruction": instruction, "seed": int(seed), **planned.to_json()})
    return planned


def prepare(
    instruction: str,
    scene: PathLike | Scene,
    seed: int,
    add: str | Sequence[str],
    start: str | Sequence[float] | None,
    progress: Report,
) -> tuple[Plan, Scene]:
    """The plan, and the scene with its additions. Whatever is quick to refuse is refused first."""
    (step,) = parse(instruction)
    check_supported(step)
    additions, numbers = [parse_addition(text) for text in as_list(add)], start_numbers(start)
    stance = None if numbers is None else (*numbers[:2], *map(math.radians, numbers[2:]))
    seed = checked_seed(seed)
    progress("Reading the scene", 0, 1)
    loaded = scene if isinstance(scene, Scene) else load_scene(scene)
    progress("Planning", 0, 1)
    return plan_task(step, loaded, additions, stance, seed)


def checked_seed(seed: int) -> int:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number from 0 to 2**63 - 1, not {seed!r}.")
    return int(seed)


def as_list(add: str | Sequence[str]) -> list[str]:
    return [add] if isinstance(add, str) else list(add)


def start_numbers(start: str | Sequence[float] | None) -> list[float] | None:
    if start is None:
        return None
    try:
        numbers = [float(part) for part in (start.split(",") if isinstance(start, str) else start)]
    except (ValueError, TypeError):
        numbers = []
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise InputError(f"The start {start!r} is not X,Y or X,Y,DEGREES, with decimal points, as in 2.5,1,90.")
    return numbers
