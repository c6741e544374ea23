"""Imports a run's GLB, FBX and BVH into Blender, and compares joints, skin and objects with `motion.npz`.

    python scripts/blender_round_trip.py [RUN]

Without a run, it makes the headline's. It fails if anything is more than 1 mm off at the first, the middle or the
last frame, or if a rig's rest pose is not the T-pose.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh
from scipy.spatial import cKDTree

import chois_scene
from chois_scene.blender import find_blender, run_blender
from chois_scene.body.skeleton import Skeleton
from chois_scene.geometry.transforms import transform
from chois_scene.io.exports.joint_names import NAMES
from chois_scene.io.runs.replay import load_replay
from chois_scene.io.runs.stored import Run
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP

LIMIT_MM = 1.0
CASES = [
    ("take.glb", {}),
    ("take.fbx", {}),
    ("take.bvh", {}),
    ("mixamo.glb", {"names": "mixamo", "fps": 60, "no_scene": True}),
    ("mixamo.fbx", {"names": "mixamo", "fps": 60, "no_scene": True}),
    ("mixamo.bvh", {"names": "mixamo", "fps": 60}),
]


def apart(expected: Sequence, seen: Sequence) -> np.ndarray:
    """From each vertex of each frame to the nearest of the other mesh, since importers merge and reorder them."""
    pairs = zip(expected, seen, strict=True)
    return np.concatenate([cKDTree(a).query(b)[0] for pair in pairs for a, b in (pair, pair[::-1])])


def errors_mm(run: Run, file: Path, options: dict) -> dict[str, float]:
    motion, fps = run.motion, options.get("fps", 30)
    frames = np.array([0, len(motion.joints) // 2, len(motion.joints) - 1])
    chois_scene.export(run, file, **options)
    asked = {"file": str(file), "fps": fps, "frames": (frames * fps // motion.fps).tolist()}
    asked |= {"joints": NAMES[options.get("names", "smplx")], "objects": motion.object_names.tolist()}
    run_blender(
        find_blender("checks the exports", "skip this check"),
        Path(__file__).with_name("blender_probe.py"),
        json.dumps(asked),
    )
    seen = json.loads(Path(f"{file}.json").read_text())
    t_pose = transform(Z_UP_FROM_Y_UP, Skeleton(motion.rest_offsets, 0).rest_joints)
    t_pose -= t_pose[0] * (file.suffix == ".bvh")
    gaps = {
        "joints": np.linalg.norm(seen["joints"] - motion.joints[frames], axis=2),
        "T-pose": np.linalg.norm(seen["rest"] - t_pose, axis=2),
    }
    if file.suffix != ".bvh":
        replay = load_replay(run.folder)
        skins = [replay.body.skin(motion.joints[frame], replay.poses.global_rotations[frame]) for frame in frames]
        gaps["skin"] = apart(skins, seen["skin"])
        for number, name in enumerate(motion.object_names.tolist()):
            own = trimesh.load(run.folder / f"objects/{number}.ply", process=False).vertices
            gaps[name] = apart(transform(motion.object_poses[frames, number], own), seen["objects"][name])
    return {name: 1000 * float(gap.max()) for name, gap in gaps.items()}


def main() -> None:
    with TemporaryDirectory() as folder:
        if sys.argv[1:]:
            run = chois_scene.load_run(sys.argv[1])
        else:
            run = chois_scene.run("pull the lamp near the shelf", out=Path(folder, "run"))
        found = []
        for name, options in CASES:
            errors = errors_mm(run, Path(folder, name), options)
            print(f"{name:<12}", ", ".join(f"{what} {error:.3f} mm" for what, error in errors.items()), flush=True)
            found += errors.values()
    if not np.max(found) <= LIMIT_MM:
        sys.exit(f"More than {LIMIT_MM:g} mm off.")


if __name__ == "__main__":
    main()
