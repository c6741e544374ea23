"""The share of the OMOMO captures that keep the limits on arms in the object and on a grasp's effort.

    python benchmarks/grasps.py ../shared/data/motion/omomo [--clips]

OMOMO gives no masses, so each object has the one that a scene would estimate for its class and size. An object that
comes as a few points is taken to be their convex hull.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from tables import print_table
from trimesh import Trimesh

from chois_scene.body.skeleton import FPS
from chois_scene.checks.grasps import arms_in_object, grasp_effort
from chois_scene.checks.limits import DRAFT_LIMITS, FINAL_LIMITS, overall
from chois_scene.core.grasps import HOLDS
from chois_scene.core.load_bearing import Burden
from chois_scene.geometry.sampling import surface_points
from chois_scene.geometry.shape import SPACING_M, Shape
from chois_scene.geometry.transforms import X, rigid, transform, turn_xy
from chois_scene.paper.importers.intermimic import read_intermimic
from chois_scene.paper.paired_clips import Clip, Prop
from chois_scene.scenes.mass import mass_kg
from chois_scene.scenes.scene import Instance

CLASSES = {"clothesstand": "coat rack", "floorlamp": "floor lamp", "tripod": "floor lamp", "trashcan": "bin"}
KINDS = "box", "table", "chair", "suitcase", "monitor"
MOVING_M_S, LIFTED_M, TOUCHING_M = 0.1, 0.05, 0.08


@cache
def surface(prop: Prop) -> tuple[Trimesh, np.ndarray, Shape]:
    """Its mesh, its centre, and its shape about that."""
    mesh = prop.part if isinstance(prop.part, Trimesh) else prop.part.convex_hull
    points = surface_points([mesh], SPACING_M)
    return mesh, points.mean(axis=0), Shape.centred(points)


def measured(clip: Clip) -> Iterator[dict[str, float]]:
    (mesh, centre, shape), poses, name = surface(clip.prop), clip.poses(slice(None)), clip.prop.name
    track, label = clip.object_poses @ rigid(np.eye(3), centre), CLASSES.get(name) or next(filter(name.endswith, KINDS))
    mass = mass_kg(Instance(name, label, (mesh.copy().apply_transform(clip.object_poses[0]),)))
    yield arms_in_object(poses, track, shape) | {"mass_kg": mass}

    velocity = np.gradient(track[:, :3, 3], axis=0) * FPS
    lowest = (track[:, 2, :3] @ shape.coarse.points.T).min(axis=1) + track[:, 2, 3]
    lifted, moving = lowest > lowest[0] + LIFTED_M, np.linalg.norm(velocity, axis=1) > MOVING_M_S
    ahead = np.sum(velocity * turn_xy(np.tile(X, (len(clip), 1)), poses.stances[:, 2]), axis=1) > 0
    touching = shape.cloud.touches(transform(np.linalg.inv(track), poses.palms), TOUCHING_M)
    for hold, during in {"carry": lifted, "push": ~lifted & ahead, "pull": ~lifted & ~ahead}.items():
        if len(frames := np.flatnonzero(during & moving & touching.any(axis=1))) >= FPS:
            yield grasp_effort(poses, track, touching, frames, Burden(shape, mass), HOLDS[hold])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("omomo", type=Path)
    parser.add_argument("--clips", action="store_true", help="also list each clip")
    args = parser.parse_args()
    clips, rows = {clip.name: overall(list(measured(clip))) for clip in read_intermimic(args.omomo)}, []
    for name, measures in clips.items() if args.clips else ():
        print(name, *(f"{key} {value:.1f}" for key, value in measures.items()), sep="  ")
    for name in ("arm_object_cm", "grasp_effort_pct"):
        values = np.array([measures[name] for measures in clips.values() if name in measures])
        kept = [
            f"{np.mean(values <= limits[name]):.0%} keep {limits[name]:g}" for limits in (DRAFT_LIMITS, FINAL_LIMITS)
        ]
        rows.append(
            [f"`{name}`", str(len(values)), " / ".join(f"{x:.1f}" for x in np.percentile(values, (50, 90))), *kept]
        )
    print_table(["measure", "clips", "50th / 90th percentile", "draft", "final"], rows)


if __name__ == "__main__":
    main()
