"""The share of a home's tasks that still get a plan when the home is delivered in another way.

    python benchmarks/deliveries.py ../shared/data/scenes/homes [--only TEXT] [--homes TEXT]

Tasks are drawn as in planning.py, and those that get a plan in the original are kept. Each delivery is loaded with no
options, but for `--recognise` where it has no names. A task counts if each thing that it names is one instance, in the
same place, of the same size and kind, and the task then gets a plan.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pygltflib
import trimesh
from planning import RELATIONS, draw_tasks, plan_step
from tables import print_table
from writers import WRITERS

from chois_scene import ChoisSceneError, load_scene
from chois_scene.core.steps import Step
from chois_scene.scenes.scene import Instance, Scene

NEAR_TASKS, OTHER_TASKS = 10, 1
SAME_M = 0.1
"""Two instances are the same thing if the corners of their boxes are this near."""
UNNAMED = "no names, with --recognise"
Delivery = Callable[[Path, Path], Path]
"""Writes a GLB's scene into a folder, and returns the file."""


def scaled(factor: float, source: Path, folder: Path) -> Path:
    gltf = pygltflib.GLTF2().load(source)
    for node in (gltf.nodes[number] for number in gltf.scenes[0].nodes):
        node.translation = [factor * value for value in node.translation or (0, 0, 0)]
        node.scale = [factor * value for value in node.scale or (1, 1, 1)]
    gltf.save(folder / source.name)
    return folder / source.name


def renamed(rename: Callable[[list[str], int], str], source: Path, folder: Path) -> Path:
    """`rename` is given the words of a node's name and its number. Meshes and materials lose their names."""
    gltf = pygltflib.GLTF2().load(source)
    for number, node in enumerate(gltf.nodes):
        node.name = rename([word.capitalize() for word in re.findall("[A-Za-z]+", node.name)], number)
    for unnamed in (*gltf.meshes, *gltf.materials):
        unnamed.name = None
    gltf.save(folder / source.name)
    return folder / source.name


def with_chairs(remake: Callable[[dict[str, trimesh.Trimesh]], dict], source: Path, folder: Path) -> Path:
    """`remake` turns the chairs' meshes, by name and in the file's frame, into those that take their place."""
    scene, meshes = trimesh.load_scene(source, process=False), {}
    for name in scene.graph.nodes_geometry:
        matrix, geometry = scene.graph[name]
        meshes[name] = scene.geometry[geometry].copy().apply_transform(matrix)
    chairs = {name: meshes.pop(name) for name in list(meshes) if re.fullmatch(r"(.* )?chair[.\d]*", name.lower())}
    trimesh.Scene(meshes | remake(chairs)).export(folder / source.name)
    return folder / source.name


def in_one_mesh(chairs: dict[str, trimesh.Trimesh]) -> dict[str, trimesh.Trimesh]:
    return {"Chairs": trimesh.util.concatenate(list(chairs.values()))}


def in_parts(chairs: dict[str, trimesh.Trimesh]) -> dict[str, trimesh.Trimesh]:
    """Each connected part is a node. The largest keeps the chair's name, and the others are `Cube.123`."""
    parts = {}
    for name, chair in chairs.items():
        welded = trimesh.Trimesh(chair.vertices, chair.faces)
        largest, *others = sorted(welded.split(only_watertight=False, repair=False), key=lambda part: -part.area)
        parts[name] = largest
        parts |= {f"Cube.{len(parts) + number:03}": part for number, part in enumerate(others)}
    return parts


DELIVERIES: dict[str, Delivery] = {
    **{f"scaled by {factor:g}": partial(scaled, factor) for factor in (0.4, 0.7, 1.5, 2.2, 4)},
    "Unreal's names": partial(renamed, lambda words, number: f"SM_{''.join(words)}_{'ABC'[number % 3]}_{number}"),
    "Unity's names": partial(renamed, lambda words, number: f"{'_'.join(words)}_LOD0 ({number})(Clone)"),
    "chairs in one mesh": partial(with_chairs, in_one_mesh),
    "chairs in parts": partial(with_chairs, in_parts),
    UNNAMED: partial(renamed, lambda _, number: f"Cube.{number:03}"),
    **WRITERS,
}


def plans(step: Step, scene: Scene) -> str | None:
    """Why the step gets no plan, or None if it gets one."""
    try:
        plan_step(step, scene)
    except ChoisSceneError as error:
        return str(error)
    return None


def counterpart(thing: Instance, original: Scene, delivered: Scene) -> Instance | None:
    """Places are compared from the corner of the floor, at the original's scale, since a scale is only estimated."""
    corner, size = _floor(original)
    own_corner, own_size = _floor(delivered)
    boxes = np.array([one.bounds - own_corner for one in delivered.storey]) * size / own_size
    misses = np.abs(boxes - (thing.bounds - corner)).max(axis=(1, 2))
    return delivered.storey[misses.argmin()] if misses.min() <= SAME_M else None


def _floor(scene: Scene) -> tuple[np.ndarray, float]:
    corners = np.concatenate([one.bounds for one in scene.instances])
    return np.append(corners.min(axis=0)[:2], 0), float(np.ptp(corners, axis=0)[:2].max())


def why_lost(step: Step, original: Scene, delivered: Scene) -> str | None:
    names = []
    for thing in (original[name] for name in (step.object, *step.landmarks)):
        if not (found := counterpart(thing, original, delivered)):
            return f"{thing.name} is no instance"
        if found.kind != thing.kind:
            return f"{thing.name} is read as {found.label!r}"
        names.append(found.name)
    return plans(replace(step, object=names[0], landmarks=tuple(names[1:])), delivered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="make only the deliveries whose name holds this pattern")
    parser.add_argument("--homes", default="", help="use only the homes whose name holds this pattern")
    args = parser.parse_args()

    kept: dict[str, dict[str, list[bool]]] = defaultdict(dict)
    for home in sorted(path for path in args.folder.glob("*.glb") if re.search(args.homes, path.stem)):
        original, rng = load_scene(home), np.random.default_rng(0)
        counts = {relation: NEAR_TASKS if relation == "near" else OTHER_TASKS for relation in RELATIONS}
        steps = [step for relation, count in counts.items() for step in draw_tasks(original, relation, count, rng)]
        steps = [step for step in steps if not plans(step, original)]
        for name in (name for name in DELIVERIES if re.search(args.only, name)):
            with tempfile.TemporaryDirectory() as folder:
                delivered = load_scene(DELIVERIES[name](home, Path(folder)), recognise=name == UNNAMED)
            lost = {step: why_lost(step, original, delivered) for step in steps}
            kept[name][home.stem] = [not reason for reason in lost.values()]
            print(f"{home.stem}, {name}: {_share(kept[name][home.stem])}", *delivered.warnings, flush=True)
            print(*(f"    {step}: {reason}\n" for step, reason in lost.items() if reason), sep="", end="", flush=True)

    homes = list(next(iter(kept.values())))
    every = {name: [one for outcomes in by_home.values() for one in outcomes] for name, by_home in kept.items()}
    rows = [[name, *map(_share, kept[name].values()), _share(every[name])] for name in kept]
    print()
    print_table(["delivery", *homes, "all"], rows)
    print(f"All deliveries: {_share([one for outcomes in every.values() for one in outcomes])}.")


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}"


if __name__ == "__main__":
    main()
