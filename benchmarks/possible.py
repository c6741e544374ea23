"""The share of tasks that get a plan, of tasks that are possible by construction.

    python benchmarks/possible.py ../shared/data/scenes [--count N] [--seed N]
    python benchmarks/possible.py crowded:11 crowded:12

Each task has a witness: a way along which a real person could slide the object, from where it stands to a place drawn
at random. The witness is a body 0.46 m wide and 0.28 m deep, square to one side of the object, and it needs no grasp
that the planner knows. The planner is asked to move the object there, and then, from there, to move it back.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from crowded import scene_named
from planning import SCENES
from tables import print_table

from chois_scene.core.grasps import WALK
from chois_scene.core.steps import Name, Step
from chois_scene.core.world import WorldState
from chois_scene.geometry.transforms import X, from_stance, lengths, placed, turn_xy, upright
from chois_scene.language.grounding.referents import Referents
from chois_scene.planning.blocked import UnplannableError
from chois_scene.planning.effort import FOR_AN_ORDER, Effort
from chois_scene.planning.grasp_search import approach_headings
from chois_scene.planning.orders import Order, plan_order
from chois_scene.planning.search.corridors import floor_plan
from chois_scene.planning.search.floorplan import FloorPlan
from chois_scene.planning.search.footprints import Discs, Footprint, outline
from chois_scene.planning.search.lattice import GIVE_M, Lattice
from chois_scene.planning.search.person import Person
from chois_scene.planning.task import PlannerConfig
from chois_scene.scenes.goals import Goal
from chois_scene.scenes.movable import on_floor, why_fixed
from chois_scene.scenes.scene import Instance, Scene
from chois_scene.scenes.space import Space

OBJECTS = {"chair", "stool", "box", "lamp", "bin", "nightstand", "table", "plant"}
LEAST_SIDE_M = 0.25
BODY = Footprint((Discs((0.0, 1.75), np.array([[0.0, 0.09], [0.0, -0.09]]), 0.14 + GIVE_M),))
BEFORE_BODY_M, EASED_M = 0.35, 0.2
"""From the body's middle to the object, and how far that may be drawn straight back before it is clear of all else."""
MOVED_M = 1.5, 6.0
SIDLER = Person(sidles=True)


def witnessed_pose(scene: Scene, thing: Instance, rng: np.random.Generator) -> np.ndarray | None:
    """Somewhere to which it can be slid, by someone who can walk up to it and away from it."""
    plan = FloorPlan(Space.of(scene, without=thing), SIDLER)
    for heading in rng.permutation(approach_headings(thing.shape)):
        points = turn_xy(thing.shape.contours, -heading)
        offset = np.array([BEFORE_BODY_M - points[:, 0].min(), 0.0, thing.shape.rest_height_m])
        lattice = Lattice(plan.space, plan.free, BODY + outline(points + offset, 0.0), WALK, heading)
        first = np.append(thing.position[:2] - turn_xy(offset[:2], heading), heading)
        states = lattice.nearest(first - np.outer(np.arange(0, EASED_M, 0.05), turn_xy(X, heading)))
        if not (states >= 0).any() or not _is_at_large(floor_plan(scene, SIDLER), first):
            continue
        stances = lattice.search(states[states >= 0][0]).reached
        moved_m = lengths(from_stance(stances, offset[:2]) - thing.position[:2])
        stances = stances[(MOVED_M[0] < moved_m) & (moved_m < MOVED_M[1])]
        for stance in rng.permutation(stances)[:5]:
            pose = np.append(from_stance(stance, offset), stance[2] - heading)
            if _is_at_large(plan.with_points(placed(thing.shape.points, pose)), stance):
                return pose
    return None


def _is_at_large(plan: FloorPlan, stance: np.ndarray) -> bool:
    return bool(plan.reachable_from(stance).sum() > plan.free.sum() / 3)


def tasks_in(scene: Scene, count: int, rng: np.random.Generator) -> Iterator[tuple[str, Scene, str, np.ndarray]]:
    """The direction, the scene as the task finds it, the object and its goal. No object is drawn twice."""
    things = [one for one in scene.storey if one.kind in OBJECTS and one.size.min() > LEAST_SIDE_M]
    things = [one for one in things if on_floor(scene, one) and not why_fixed(scene, one)]
    for thing in (things[index] for index in rng.permutation(len(things))):
        if count and (pose := witnessed_pose(scene, thing, rng)) is not None:
            count -= 1
            yield "away", scene, thing.name, pose
            yield "back", scene.with_moved(thing.name, upright(pose)), thing.name, thing.pose


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="+", help="the folder of real scenes, or names such as crowded:11")
    parser.add_argument("--count", type=int, default=5, help="objects on each storey")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    planned, seconds = defaultdict(list), []
    real = [(f"{args.scenes[0]}/{file}", storey) for file, storey, *_ in SCENES]
    for file, storey in real if Path(args.scenes[0]).is_dir() else [(one, 0) for one in args.scenes]:
        name, rng = Path(file).name.split(".")[0], np.random.default_rng(args.seed)
        for way, scene, thing, goal in tasks_in(scene_named(file, storey), args.count, rng):
            order, began = Order(Step("move", Name(thing), None, ()), Goal((goal[0], goal[1]))), time.process_time()
            config = PlannerConfig(effort=Effort(FOR_AN_ORDER))
            try:
                plan_order(order, Referents(order.step, scene), WorldState(), config, np.random.default_rng(0))
                why = ""
            except UnplannableError as error:
                why = str(error.causes[0])
            seconds.append(time.process_time() - began)
            planned[name, way].append(not why)
            planned["all", way].append(not why)
            print(f"{name}: {thing} {way}: {seconds[-1]:.1f} s {why}", flush=True)

    names = [*dict.fromkeys(name for name, _ in planned if name != "all"), "all"]
    shares = {key: f"{sum(outcomes)}/{len(outcomes)}" for key, outcomes in planned.items()}
    print_table(["scene", "away", "back"], [[name, shares[name, "away"], shares[name, "back"]] for name in names])
    print(f"Processor seconds: median {np.median(seconds):.2f} a task, longest {max(seconds):.1f}.")


if __name__ == "__main__":
    main()
