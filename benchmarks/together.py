"""Draws shared carries and hand-overs in the shared homes, animates them, and prints how many keep the limits.

    python benchmarks/together.py [--carries 20] [--handovers 10] [--plan] [--sheets DIR] [--out runs/together]

Tasks are drawn until so many have a plan, and those that got none are counted by cause.
A thing that could not even be taken hold of is not drawn again. The hands are measured from
the written files alone: the palm of every hand that they label as holding, against the surface of the stored thing.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

import numpy as np
from household import SHARED, scene_file
from PIL import Image, ImageDraw
from tables import print_table

import chois_scene
from chois_scene.core.load_bearing import Burden
from chois_scene.core.plan import Plan, PlannedStep
from chois_scene.geometry.transforms import transform, unit
from chois_scene.io.runs.replay import Replay, load_replay
from chois_scene.planning.goal_choice import box_gap_m
from chois_scene.planning.handholds import is_small
from chois_scene.rendering.camera import Camera
from chois_scene.rendering.scenery import CUTAWAY, scenery_of
from chois_scene.rendering.shading import snapshot
from chois_scene.rendering.surfaces import moved, person_at, surface_of
from chois_scene.scenes.labels import BUILDING
from chois_scene.scenes.mass import mass_kg
from chois_scene.scenes.movable import on_floor, why_fixed, why_never_moved
from chois_scene.scenes.rooms import rooms_holding
from chois_scene.scenes.scene import Instance, Scene

HOMES = "studio", "2-bedroom-apartment", "3-bedroom-house-with-attic", "4-bedroom-house"
FLATS = "apt_0", "apt_3", "v3_sc0_staging_00", "v3_sc2_staging_00"
"""ReplicaCAD's. Unlike the homes, they have small things in them."""
BULKY_M, BULKY_KG, AWAY_M = 0.85, 25.0, (1.0, 5.0)
"""A load is longer or heavier than the first two, and its landmark is this far from it."""
ADDED_SHARE = 0.35
TABLES = [
    f"zup_m/{name}.ply" for name in ("BlendSwap-CC-0_oakTable", "BlendSwap-CC-BY_coffeeTable", "eTeks_squareTable")
]
ON_THE_OBJECT_CM = 5.0
"""As in `unheld_pct`. A palm may be nearly this far from a thing that its fingertips hold."""
STUCK = re.compile("no edge|its ends|hemmed in|something (stands|is in)|hold of it|hand on it")
PANEL, ROWS = (300, 260), 5


@dataclass(frozen=True)
class Drawn:
    scene: str
    steps: list[dict[str, Any]]
    """As in a plan file, since not every instance's name can be said."""
    seed: int
    added: tuple[dict[str, Any], ...] = ()

    def __str__(self) -> str:
        steps = (
            " ".join([one["action"], one["object"], *(f"to {name}" for name in one["landmarks"])]) for one in self.steps
        )
        return f"{self.scene}: {', '.join(steps)}"


def step(action: str, thing: str, relation: str | None, landmarks: list[Instance], **who: int) -> dict[str, Any]:
    names = [one.name for one in landmarks]
    return {"action": action, "object": thing, "relation": relation, "landmarks": names, **who}


@cache
def scene_called(name: str) -> Scene:
    return chois_scene.load_scene(scene_file(SHARED / "data/scenes", name))


def landmarks_for(thing: Instance, scene: Scene) -> list[Instance]:
    """In its own room."""
    rooms = set(rooms_holding(scene, thing))
    near = [one for one in scene.storey if AWAY_M[0] < box_gap_m(one.bounds, thing.bounds) < AWAY_M[1]]
    return [one for one in near if one.kind not in BUILDING and rooms & set(rooms_holding(scene, one))]


def carries(rng: Random) -> Iterator[Drawn]:
    """Of anything bulky that its mass and size let two people lift, or of a table that is put in the home."""
    for seed in count():
        scene = scene_called(name := rng.choice(HOMES * 2 + FLATS))
        if rng.random() < ADDED_SHARE:
            added = {"object": str(SHARED / "data/scenes/furniture" / rng.choice(TABLES)), "name": "added table"}
            furniture = [one for one in scene.storey if one.kind not in BUILDING and on_floor(scene, one)]
            carry = step("carry", added["name"], "near", [rng.choice(furniture)], partner=1)
            yield Drawn(name, [carry], seed, (added | {"mass": round(rng.uniform(BULKY_KG, 48.0))},))
            continue
        loads = [one for one in scene.storey if on_floor(scene, one) and not why_never_moved(scene, one, 2)]
        if loads := [one for one in loads if one.extent[0] > BULKY_M or mass_kg(one) > BULKY_KG]:
            load = rng.choice(loads)
            if landmarks := [one for one in landmarks_for(load, scene) if on_floor(scene, one)]:
                yield Drawn(name, [step("carry", load.name, "near", [rng.choice(landmarks)], partner=1)], seed)


def handovers(rng: Random) -> Iterator[Drawn]:
    """Of any small thing. Every other one goes on to a table."""
    for seed in count():
        scene = scene_called(name := rng.choice(HOMES + FLATS))
        things = [one for one in scene.storey if not (on_floor(scene, one) or why_fixed(scene, one))]
        if things := [one for one in things if is_small(Burden(one.shape, mass_kg(one)), one.extent)]:
            thing = rng.choice(things)
            tables = [one for one in landmarks_for(thing, scene) if one.kind == "table"]
            then = [step("carry", thing.name, "on", [rng.choice(tables)], person=1)] if tables and seed % 2 else []
            yield Drawn(name, [step("give", thing.name, None, [], partner=1), *then], seed)


def attempt(drawn: Drawn, out: Path, model: Path | None, plan_only: bool) -> str | None:
    """Why it gets no plan, if it does not."""
    asked: dict[str, Any] = {"scene": scene_called(drawn.scene), "seed": drawn.seed}
    asked["plan"] = {"steps": drawn.steps, "added": list(drawn.added)}
    try:
        chois_scene.plan(**asked) if plan_only else chois_scene.run(out=out, model=model, overwrite=True, **asked)
    except chois_scene.ImpossibleError as error:
        cause = re.sub(r"^.*?': | \(at .*|[;.] .*|\.$", "", str(error))
        return re.sub(r"'.*'", "something", cause)
    return None


def joint_step(plan: Plan) -> tuple[slice, PlannedStep]:
    return next((span, one) for span, one in plan.spans if one.partner is not None)


def farthest_palm_cm(replay: Replay, plan: Plan) -> float:
    span, planned = joint_step(plan)
    name, gaps_m = str(planned.step.object), []
    for person in replay.people:
        palms = transform(np.linalg.inv(replay.object_poses[name][span]), person.poses.palms[span])
        gaps_m.append(replay.scene[name].shape.cloud.distances(palms)[person.tracks.hand_contact[span]].max())
    return 100 * max(gaps_m)


def strip(replay: Replay, plan: Plan, title: str) -> Image.Image:
    """Six moments of the step that the two do together, from the side."""
    span, planned = joint_step(plan)
    (hold,), scene = planned.timeline.handlings, replay.scene
    (lift_off, set_down), release = hold.moving, hold.contact.last
    frames = [lift_off - 45, lift_off, *np.linspace(lift_off, set_down, 4)[1:], release + 35]
    if planned.step.action == "give":
        frames = [set_down - 50, set_down - 12, release - 4, release + 14, release + 60, plan.frames - span.start]
    things = {name: surface_of(scene[name].own_parts()) for name in replay.object_poses}
    scenery = scenery_of(replace(scene, instances=tuple(one for one in scene.instances if one.name not in things)))
    row = Image.new("RGB", (PANEL[0] * len(frames), PANEL[1]))
    for column, frame in enumerate(np.clip(span.start + np.array(frames, int), 0, plan.frames - 1)):
        joints = np.concatenate([one.poses.joints[frame, :22] for one in replay.people])
        pelvises = np.array([one.poses.pelvis[frame, :2] for one in replay.people])
        x, y = pelvises[1] - pelvises[0]
        target, far_m = np.append(pelvises.mean(axis=0), 0.9), 3.4 + 0.55 * np.hypot(x, y)

        def hidden(camera: Camera, watched: np.ndarray = joints) -> int:
            ways = unit(watched - camera.eye)
            start = CUTAWAY.starts(camera, ways)
            hits = start + scenery.triangles.cast(camera.eye + start[:, None] * ways, ways)[0]
            return int((hits < np.linalg.norm(watched - camera.eye, axis=1)).sum())

        views = [(np.arctan2(y, x) + turn, up) for up in (0.25, 0.6) for turn in (1.4, -1.4, 1.0, -1.0, 2.1, -2.1)]
        camera = min((Camera.orbiting(target, *view, far_m) for view in views), key=hidden)
        shown = [moved(one, replay.object_poses[name][frame]) for name, one in things.items()]
        shown += [person_at(one.body, one.poses, frame) for one in replay.people]
        row.paste(snapshot([scenery, *shown], camera, PANEL), (column * PANEL[0], 0))
    ImageDraw.Draw(row).text((6, 4), title, "black", stroke_width=2, stroke_fill="white")
    return row


def save_sheet(strips: list[Image.Image], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.vstack([np.asarray(one) for one in strips])).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--carries", type=int, default=20)
    parser.add_argument("--handovers", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plan", action="store_true", help="stop before motion")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--sheets", type=Path, help="a folder for pictures of every run")
    parser.add_argument("--out", type=Path, default=Path("runs", "together"))
    args, summary = parser.parse_args(), []
    stuck = set[tuple[str, str]]()
    for kind, draws, wanted in (("hand-over", handovers, args.handovers), ("carry", carries, args.carries)):
        causes, rows, strips, drawing = Counter[str](), list[list[str]](), [], draws(Random(args.seed))
        while len(rows) < wanted:
            drawn, out, began = next(drawing), args.out / f"{kind}_{len(rows)}", process_time()
            if (thing := (drawn.scene, drawn.steps[0]["object"])) in stuck:
                continue
            cause, seconds = attempt(drawn, out, args.model, args.plan), f"{process_time() - began:.0f}"
            if cause:
                causes[cause] += 1
                stuck |= {thing} if STUCK.search(cause) and not drawn.added else set()
                print(drawn, seconds, cause, sep="\t", file=sys.stderr, flush=True)
                continue
            rows.append([out.name, str(drawn), seconds, "", "not run"])
            if not args.plan:
                plan = chois_scene.plan(plan=out, scene=scene_called(drawn.scene))
                replay = load_replay(out, read=lambda _, name=drawn.scene: scene_called(name))
                checks, gap_cm = replay.run.record["checks"], farthest_palm_cm(replay, plan)
                failed = [f"{one['name']} {one['value']:.1f}" for one in checks if not one["passed"]]
                failed += ["a hand is off it"] if gap_cm > ON_THE_OBJECT_CM else []
                rows[-1][3:] = f"{gap_cm:.1f}", ", ".join(failed)
                if args.sheets:
                    strips.append(strip(replay, plan, f"{out.name}: {drawn}"))
                    sheet = (len(strips) - 1) // ROWS
                    save_sheet(strips[sheet * ROWS :], args.sheets / f"{kind}_{sheet}.png")
            print(*rows[-1], sep="\t", file=sys.stderr, flush=True)
        print_table(["run", "task", "seconds", "farthest palm, cm", "failed"], rows)
        print_table(["no plan", "draws"], [[cause, str(times)] for cause, times in causes.most_common()])
        summary.append([kind, str(wanted + causes.total()), str(wanted), str(sum(not row[-1] for row in rows))])
    print_table(["task", "drawn", "planned", "keep every limit"], summary)


if __name__ == "__main__":
    main()
