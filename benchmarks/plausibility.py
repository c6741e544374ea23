"""The share of the OMOMO captures that keep the limits on balance, stooping and overhang; and of a batch's runs.

    python benchmarks/plausibility.py ../shared/data/motion/omomo [--batch runs/suite/batch]

OMOMO gives no masses, so they are estimated from class and size, as in a scene. Stooping is counted in every frame of a
capture, even where a run would be excused. The runs' figures are those that they stored.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from gait import OMOMO_JOINTS
from numpy import ndarray as Array
from tables import print_table

from chois_scene import load_run
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.checks.limits import DRAFT_LIMITS, FINAL_LIMITS
from chois_scene.checks.posture import posture_measures, stooped_steps_m
from chois_scene.core.balance import InHand
from chois_scene.core.motion import Motion
from chois_scene.geometry.parts import Part
from chois_scene.geometry.shape import Shape
from chois_scene.geometry.transforms import from_quaternion, rigid
from chois_scene.io.runs.stored_motion import Positions
from chois_scene.scenes.mass import mass_kg
from chois_scene.scenes.obstacles import PROBE_M
from chois_scene.scenes.scene import Instance
from chois_scene.scenes.stability import overhang_m

NAMES = "off_balance_cm", "stooped_walk_m", "overhang_cm"
LABELS = {"clothesstand": "coat rack", "floorlamp": "floor lamp", "trashcan": "bin"}
"""Other names end in their class, as `largebox` does."""
AT_REST_M = 0.01
"""A capture ends with its object set down if that moves less than this in the last five frames."""


@cache
def part_of(folder: Path, name: str) -> Part:
    mesh = folder / f"objects/{name}.ply"
    return trimesh.load(mesh) if mesh.exists() else trimesh.PointCloud(np.load(folder / f"objects/{name}_points.npy"))


def measured(folder: Path, clip: dict[str, Array]) -> dict[str, float]:
    names, name = clip["joint_names"].tolist(), str(clip["object"])
    order = [names.index(joint) for joint in sorted(OMOMO_JOINTS, key=OMOMO_JOINTS.get)]
    joints, skeleton = clip["joints"][:, order].astype(float), bundled_body().skeleton
    bones_m = (
        np.linalg.norm(one[1 : sk.BODY_JOINTS], axis=1).sum() for one in (clip["offsets"][order], skeleton.offsets)
    )
    skeleton = skeleton.resized(skeleton.height_m * np.divide(*bones_m))

    poses = rigid(from_quaternion(clip["obj_quat_xyzw"].astype(float)), clip["obj_pos"].astype(float))
    label = LABELS.get(name) or next((one for one in ("box", "table", "chair") if name.endswith(one)), name)
    thing = Instance(name, label, (part_of(folder, name).copy().apply_transform(poses[0]),))
    shape = Shape.centred(thing.points)
    track = poses @ np.linalg.inv(poses[0]) @ rigid(np.eye(3), thing.points.mean(axis=0))
    held = np.repeat(clip["contact_any"].astype(bool)[:, None], 2, axis=1)
    person = Positions(skeleton, joints[:, sk.PELVIS], np.zeros((len(joints), 0, 3, 3)), joints)
    burden = InHand.of(Motion(person, {name: track}, held, ~held), shape, mass_kg(thing))

    found = posture_measures(person, burden) | {"stooped_walk_m": stooped_steps_m(joints).sum()}
    if np.linalg.norm(track[-1, :3, 3] - track[-6, :3, 3]) < AT_REST_M:
        found["overhang_cm"] = 100 * overhang_m(shape, track[-1], lambda base: base[:, 2] < PROBE_M)
    return found


def captures(folder: Path) -> Iterator[dict[str, float]]:
    for path in sorted(folder.glob("clips/*.npz")):
        with np.load(path) as clip:
            yield measured(folder, dict(clip))


def rows(source: str, found: list[dict[str, float]]) -> Iterator[list[str]]:
    for name in NAMES:
        if values := [one[name] for one in found if name in one]:
            spread = " / ".join(f"{value:.2f}" for value in np.percentile(values, [50, 90, 100]))
            limits = DRAFT_LIMITS[name], FINAL_LIMITS[name]
            kept = (f"{np.mean(np.array(values) <= limit):.0%} keep {limit:g}" for limit in limits)
            yield [f"`{name}`", f"{len(values)} {source}", spread, *kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("omomo", type=Path)
    parser.add_argument("--batch", type=Path)
    args = parser.parse_args()
    runs = [load_run(path.parent) for path in sorted(args.batch.glob("runs/*/run.json"))] if args.batch else []
    made = [run.record["metrics"]["after_cleanup"] for run in runs]
    table = [*rows("captures", list(captures(args.omomo))), *rows("runs", made)]
    print_table(["measure", "of", "median / 90th percentile / worst", "draft", "final"], table)


if __name__ == "__main__":
    main()
