"""Sixty tasks in generated houses that must pass a shut door, a sill or stairs: how many are planned, and pass.

    python benchmarks/whole_house.py [--plan] [--every N] [--first N] [--only door|sill|stairs] [--out runs/whole_house]

Tasks are drawn by rule, with a fixed seed: each house gives one for each barrier that it has, until each has twenty.
The person starts in the middle of a room, and walks to another, sits or lies there, or carries a thing to it from the
first. A task counts for stairs if the storeys differ, for a door if no way is open, and else for a sill.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, permutations
from pathlib import Path

import numpy as np
from scipy.ndimage import label
from tables import print_table

import chois_scene
from chois_scene.planning.search.person import USUAL
from chois_scene.scenes.movable import on_floor
from chois_scene.scenes.rooms import Room, rooms_holding
from chois_scene.scenes.scene import Scene
from chois_scene.scenes.space import Space

BARRIERS, EACH = ("door", "sill", "stairs"), 20
CARRIED, RESTED_ON = {"box", "chair", "stool", "bin"}, {"sofa": "sit", "bed": "lie"}
KINDS = {"carry": 0.6, "walk": 0.2, "rest": 0.2}


@dataclass(frozen=True)
class Task:
    barrier: str
    scene: str
    storey: int
    start: tuple[float, float]
    instruction: str


@dataclass(frozen=True)
class Place:
    """The most open point of a room, and the parts of the floor that it is in, with sills as walls and without."""

    room: Room
    point: tuple[float, float]
    region: int
    wider_region: int
    things: list[tuple[str, str]]


def places_in(house: Scene) -> Iterator[Place]:
    for number, height in enumerate(house.storey_heights):
        scene = house.on_level(height)
        space, band = Space.of(scene), (0.0, USUAL.height_m)
        regions = [label(one.clearance(band) > USUAL.radius_m)[0] for one in (space, space.passable)]
        standing = [one for one in scene.storey if on_floor(scene, one) and one.kind in {*CARRIED, *RESTED_ON}]
        for room in (room for room in scene.rooms if room.storey == number):
            point = room.points[space.clearance(band, far=True)[space.grid.cells(room.points)].argmax()]
            things = [(one.name, one.kind) for one in standing if room in rooms_holding(scene, one)]
            yield Place(
                room, tuple(point[:2].round(2).tolist()), *(own[space.grid.cells(point)] for own in regions), things
            )


def barrier_between(first: Place, last: Place) -> str | None:
    if first.room.storey != last.room.storey:
        return "stairs"
    return "door" if first.wider_region != last.wider_region else "sill" if first.region != last.region else None


def instructions(kind: str, first: Place, last: Place) -> list[str]:
    if kind == "carry":
        return [f'carry "{name}" to "{last.room.name}"' for name, own in first.things if own in CARRIED]
    if kind == "rest":
        return [f'{RESTED_ON[own]} on "{name}"' for name, own in last.things if own in RESTED_ON]
    return [f'walk to "{last.room.name}"']


def draw_tasks() -> Iterator[tuple[Task, Scene]]:
    drawn = Counter[str]()
    for seed in count(100):
        house, rng = chois_scene.load_scene(f"house:{seed}"), np.random.default_rng(seed)
        pairs = list(permutations(places_in(house), 2))
        for barrier in (one for one in BARRIERS if drawn[one] < EACH):
            across = [pair for pair in pairs if barrier_between(*pair) == barrier]
            for kind in rng.choice(list(KINDS), len(KINDS), replace=False, p=list(KINDS.values())):
                if options := [(first, text) for first, last in across for text in instructions(kind, first, last)]:
                    first, text = options[rng.integers(len(options))]
                    drawn[barrier] += 1
                    yield Task(barrier, house.source, first.room.storey, first.point, text), house
                    break
        if drawn.total() == EACH * len(BARRIERS):
            return


def outcome(task: Task, scene: Scene, out: Path | None, model: Path | None) -> tuple[bool, bool, str]:
    """Whether it was planned, whether it passed, and the steps or the reason."""
    scene = chois_scene.load_scene(task.scene, storey=task.storey) if task.storey else scene
    try:
        if not out:
            steps = chois_scene.plan(task.instruction, scene=scene, start=task.start).steps
            return True, False, ", ".join(one.step.action for one in steps)
        run = chois_scene.run(task.instruction, scene=scene, start=task.start, out=out, overwrite=True, model=model)
    except (chois_scene.ImpossibleError, chois_scene.InputError) as error:
        return False, False, str(error)
    failed = [
        f"{one['name']} {one['value']:.1f} in step {one['step'] + 1}"
        for one in run.record["checks"]
        if not one["passed"]
    ]
    return True, run.passed, ", ".join([*(step["action"] for step in run.record["steps"]), *failed])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--plan", action="store_true", help="stop before motion")
    parser.add_argument("--every", type=int, default=1, help="do only every Nth task")
    parser.add_argument("--first", type=int, default=0, help="the number of the first task to do, from 0")
    parser.add_argument("--only", choices=BARRIERS)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs", "whole_house"))
    args, results = parser.parse_args(), defaultdict(list)
    for number, (task, scene) in enumerate(draw_tasks()):
        if number >= args.first and (number - args.first) % args.every == 0 and args.only in (None, task.barrier):
            began = time.process_time()
            *done, note = outcome(task, scene, None if args.plan else args.out / str(number), args.model)
            for row in (task.barrier, "all"):
                results[row].append(done)
            where = f"{task.scene} --storey {task.storey} --start {task.start[0]},{task.start[1]}"
            print(
                number,
                task.barrier,
                where,
                task.instruction,
                f"{time.process_time() - began:.0f} s",
                note,
                sep="\t",
                flush=True,
            )
    rows = {
        name: [len(results[name]), *np.sum(results[name], axis=0)] for name in (*BARRIERS, "all") if name in results
    }
    columns = ["tasks", "planned", "keep every limit"][: 2 if args.plan else 3]
    print_table(["barrier", *columns], [[name, *map(str, row[: len(columns)])] for name, row in rows.items()])


if __name__ == "__main__":
    main()
