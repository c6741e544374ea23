"""Of the tasks that plan in a modelled home, the share that also plan in a simulated scan of it, its twin.

    python benchmarks/scan_twins.py ../shared/data/scenes [--twin-seed N] [--task-seed N] [--reader 1] [--keep DIR]

A twin is a point cloud of the surfaces that are seen from walking through the home: points 3 cm apart with 1 cm of
noise, stray points, and a class for each point but no instances. Tasks are drawn in the model as in `planning.py`.
A task counts in the twin only if an instance there has the place and size of the model's object, and gets a plan.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy import ndarray as Array
from planning import RELATIONS, SCENES, draw_tasks, plan_step
from plyfile import PlyData, PlyElement
from scipy.spatial import cKDTree
from tables import print_table

from chois_scene import load_scene
from chois_scene.core.steps import Step
from chois_scene.geometry.parts import area_of, triangles_of
from chois_scene.geometry.rays import Triangles
from chois_scene.geometry.shape import thin
from chois_scene.geometry.transforms import transform, unit
from chois_scene.planning.blocked import UnplannableError
from chois_scene.planning.search.corridors import floor_plan
from chois_scene.scenes.scene import READER, Instance, Scene

SPACING_M, NOISE_M = 0.03, 0.01
VIEWS_APART_M, EYE_HEIGHTS_M, RANGE_M = 0.7, (1.3, 1.7), 4.5
STRAY_SHARE, FLYING_M = 0.005, (0.05, 0.25)
"""This share of points lies anywhere, with any class or none. As many again fly off a surface, with its class."""
SAME_WITHIN_M = 0.15
"""Two instances are the same thing if their outlines from above, and their tops, agree within this."""


def viewpoints(scene: Scene, rng: np.random.Generator) -> Array:
    """Eyes over the open floor of the working storey, in the scene file's frame."""
    plan = floor_plan(scene)
    spots = thin(rng.permutation(plan.centres(plan.room > 0.25)), VIEWS_APART_M)
    eyes = np.column_stack([spots, rng.uniform(*EYE_HEIGHTS_M, len(spots))])
    return transform(np.linalg.inv(scene.world_from_scene), eyes)


def write_twin(folder: Path, instances: Sequence[Instance], eyes: Array, rng: np.random.Generator) -> Path:
    """Writes `cloud.ply` and its class names, in the frame of the instances and the eyes."""
    names = sorted({one.label for one in instances})
    own = [_scattered(triangles_of(one.parts), rng) for one in instances]
    classes = np.repeat([names.index(one.label) + 1 for one in instances], [len(points) for points in own])
    points = np.concatenate(own)
    seen = rng.permutation(np.flatnonzero(_seen(instances, points, eyes)))
    seen = seen[np.unique(np.floor(points[seen] / SPACING_M) @ [1e8, 1e4, 1], return_index=True)[1]]
    points, classes = points[seen] + rng.normal(0, NOISE_M, (len(seen), 3)), classes[seen]

    count = int(STRAY_SHARE * len(points))
    sources = rng.integers(len(points), size=count)
    flying = points[sources] + unit(rng.normal(size=(count, 3))) * rng.uniform(*FLYING_M, (count, 1))
    points = np.vstack([points, flying, rng.uniform(points.min(axis=0), points.max(axis=0), (count, 3))])
    classes = np.concatenate([classes, classes[sources], rng.choice(classes, count) * rng.integers(2, size=count)])

    folder.mkdir(parents=True, exist_ok=True)
    rows = np.rec.fromarrays([*points.astype("f4").T, classes.astype("u2")], names=[*"xyz", "class_id"])
    PlyData([PlyElement.describe(rows, "vertex")]).write(folder / "cloud.ply")
    listed = [{"id": number, "name": name.replace(" ", "-")} for number, name in enumerate(names, 1)]
    (folder / "info_semantic.json").write_text(json.dumps({"classes": listed}))
    return folder / "cloud.ply"


def _scattered(triangles: Array, rng: np.random.Generator) -> Array:
    """Random points, enough to leave hardly any cube of the twin's spacing empty."""
    faces = np.repeat(np.arange(len(triangles)), rng.poisson(4 * area_of(triangles) / SPACING_M**2))
    return np.einsum("nc,nck->nk", rng.dirichlet(np.ones(3), len(faces)), triangles[faces])


def _seen(instances: Sequence[Instance], points: Array, eyes: Array) -> Array:
    solid = Triangles([(part.vertices, part.faces) for one in instances for part in one.parts])
    seen = np.zeros(len(points), bool)
    gaps, nearest = cKDTree(eyes).query(points, range(1, 25), distance_upper_bound=RANGE_M)
    for gap, eye in zip(gaps.T, nearest.T):
        asked = np.flatnonzero(~seen & np.isfinite(gap))
        sight = (points[asked] - eyes[eye[asked]]) * (1 - 0.002 / gap[asked, None])
        seen[asked] = ~solid.cut(eyes[eye[asked]], sight)
    return seen


def twin_of(home: Path, folder: Path, seed: int) -> Path:
    """Of all storeys, in the world frame of the lowest."""
    if (folder / "cloud.ply").is_file():
        return folder / "cloud.ply"
    rng, ground = np.random.default_rng(seed), load_scene(home)
    storeys = [ground, *(load_scene(home, storey=number) for number in range(1, len(ground.storey_heights)))]
    eyes = transform(ground.world_from_scene, np.concatenate([viewpoints(scene, rng) for scene in storeys]))
    return write_twin(folder, ground.instances, eyes, rng)


def counterpart(instance: Instance, twin: Scene) -> Instance | None:
    """The twin's instance of the same class that has most points on this one."""

    def shared(other: Instance) -> int:
        if other.label != instance.label or (other.bounds[0] > instance.bounds[1]).any():
            return 0
        return int(instance.cloud.touches(other.points, 3 * NOISE_M).sum())

    best = max(twin.storey, key=shared)
    return best if shared(best) else None


def same_thing(instance: Instance, other: Instance) -> bool:
    return bool(np.abs(instance.bounds - other.bounds).ravel()[[0, 1, 3, 4, 5]].max() <= SAME_WITHIN_M)


def why_no_plan(step: Step, scene: Scene) -> str:
    """Empty if there is one."""
    try:
        plan_step(step, scene)
    except UnplannableError as error:
        return str(error.causes[0])
    return ""


def why_not_in_twin(step: Step, model: Scene, twin: Scene) -> str:
    thing, *landmarks = (counterpart(model[name], twin) for name in (step.object, *step.landmarks))
    if thing is None or not same_thing(model[step.object], thing):
        return "no instance is the object"
    if None in landmarks or len(set(landmarks)) < len(landmarks):
        return "no instance is the landmark"
    return why_no_plan(replace(step, object=thing.name, landmarks=tuple(one.name for one in landmarks)), twin)


def planning_tasks(model: Scene, near: int, others: int, seed: int, kept: Path) -> list[Step]:
    """Those of the drawn tasks that get a plan in the model. Their outcomes are kept in a file."""
    rng = np.random.default_rng(seed)
    steps = [step for one in RELATIONS for step in draw_tasks(model, one, near if one == "near" else others, rng)]
    known = json.loads(kept.read_text()) if kept.is_file() else {}
    known |= {str(step): why_no_plan(step, model) for step in steps if str(step) not in known}
    kept.write_text(json.dumps(known, indent=1))
    return [step for step in steps if not known[str(step)]]


def measure(args: argparse.Namespace, folder: Path) -> None:
    planned: dict[tuple[str, str], list[bool]] = defaultdict(list)
    reasons: Counter[str] = Counter()
    for file, storey, near, others in SCENES:
        name = Path(file).stem
        if not file.startswith("homes/") or not re.search(args.only, name):
            continue
        model = load_scene(args.scenes / file, storey=storey)
        cloud = twin_of(args.scenes / file, folder / f"{name}-{args.twin_seed}", args.twin_seed)
        twin = load_scene(cloud, storey=storey, reader=args.reader)
        for step in planning_tasks(model, near, others, args.task_seed, folder / f"{name}.json"):
            reason = why_not_in_twin(step, model, twin)
            planned[name, step.relation].append(not reason)
            reasons[re.sub(r"'[^']*': | \(at .*|'[^']*'|[\d.]+ x [\d.]+ x [\d.]+ m", "", reason)] += 1
            print(f"{name}: {step}: {reason or 'planned'}", flush=True)

    def share(homes: list[str], relations: list[str]) -> str:
        outcomes = [one for name in homes for relation in relations for one in planned.get((name, relation), [])]
        return f"{sum(outcomes)}/{len(outcomes)}"

    names, columns = list(dict.fromkeys(name for name, _ in planned)), [*([one] for one in RELATIONS), [*RELATIONS]]
    rows = {name: [name] for name in names} | {"all": names}
    print()
    print_table(["home", *RELATIONS, "all"], [[row, *(share(rows[row], one) for one in columns)] for row in rows])
    print_table(["why not", "tasks"], [[reason, str(count)] for reason, count in reasons.most_common() if reason])
    print(f"{reasons[''] / reasons.total():.0%} of the tasks that plan in the model plan in its twin.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--twin-seed", type=int, default=0)
    parser.add_argument("--task-seed", type=int, default=0)
    parser.add_argument("--reader", type=int, default=READER, help="the version of the rules that read the twins")
    parser.add_argument("--only", default="", help="only the homes whose name holds this pattern")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the twins and the models' outcomes for next time"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(args, args.keep or Path(folder))


if __name__ == "__main__":
    main()
