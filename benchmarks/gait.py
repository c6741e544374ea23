"""How the runs of a batch step and lean their objects, beside the OMOMO captures.

    python benchmarks/gait.py runs/suite/batch ../shared/data/motion/omomo

Both are measured by the same code, over the frames in which the object moves. A clip, or a hold, counts once.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy import ndarray as Array
from tables import print_table

from chois_scene import load_run
from chois_scene.body import skeleton as sk
from chois_scene.checks.gait import gait_measures, tilt_deg
from chois_scene.geometry.transforms import from_quaternion
from chois_scene.paper import long_term_measures as paper

LIMBS = ("Hip", "Knee", "Ankle", "Toe"), ("Thorax", "Shoulder", "Elbow", "Wrist")
OMOMO_JOINTS = (
    {"Pelvis": sk.PELVIS, "Neck": sk.NECK, "Head": sk.HEAD}
    | dict(zip(("Torso", "Spine", "Chest"), sk.SPINE))
    | {
        f"{side}_{name}": joint
        for name, pair in zip(
            sum(LIMBS, ()), (sk.HIPS, sk.KNEES, sk.ANKLES, sk.TOES, sk.COLLARS, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS)
        )
        for side, joint in zip("LR", pair)
    }
)
HOLDS = {"carry": r"lift the \w+, move|walk", "pull": r"pull|drag", "push": r"push"}
"""By the words of a capture's caption."""
MOVING_M_S = 0.1
LABELS = {
    "speed_m_s": "speed, m/s",
    "cadence_per_min": "cadence, steps a minute",
    "stride_m": "stride, m",
    "stride_at_1_m_s": "stride over the root of speed",
    "bob_cm": "pelvis bob, cm",
    "heel_lift_cm": "heel lift, cm",
    "toe_lift_cm": "toe lift, cm",
    **{f"{hold}_tilt_deg": f"tilt in a {hold}, degrees" for hold in HOLDS},
    "jerk_m_s3": "jerk, m/s³",
    "fs_cm": "FS, cm",
}


def measured(joints: Array, positions: Array, rotations: Array, hold: str | None) -> dict[str, float]:
    moving = np.linalg.norm(np.gradient(positions, axis=0), axis=1) * sk.FPS > MOVING_M_S
    jerk = np.linalg.norm(np.diff(joints[:, : sk.BODY_JOINTS], 3, axis=0), axis=2).mean() * sk.FPS**3
    found = {"jerk_m_s3": jerk, "fs_cm": 100 * paper.foot_sliding(joints, paper.floor_height(joints[:, sk.TOES]))}
    tilt = {f"{hold}_tilt_deg": tilt_deg(rotations, moving)} if hold and moving.any() else {}
    return found | tilt | gait_measures(joints, moving)


def captures(folder: Path) -> Iterator[dict[str, float]]:
    for path in sorted(folder.glob("clips/*.npz")):
        with np.load(path) as clip:
            names, text = clip["joint_names"].tolist(), str(clip["text"]).lower()
            joints = clip["joints"][:, [names.index(name) for name in sorted(OMOMO_JOINTS, key=OMOMO_JOINTS.get)]]
            hold = next((hold for hold, words in HOLDS.items() if re.search(words, text)), None)
            yield measured(joints.astype(float), clip["obj_pos"], from_quaternion(clip["obj_quat_xyzw"]), hold)


def holds(batch: Path) -> Iterator[dict[str, float]]:
    for run in (load_run(path.parent) for path in sorted(batch.glob("runs/*/run.json"))):
        tracks = run.motion
        for step in run.record["steps"]:
            for leg in [step, *step["later_holds"]] if step["object"] else []:
                first, last = (step["first_frame"] + frame for frame in leg["contact_frames"])
                frames = slice(max(first - sk.FPS, 0), last + sk.FPS)
                poses = tracks.object_poses[frames, tracks.object_names.tolist().index(step["object"])].astype(float)
                yield measured(tracks.joints[frames].astype(float), poses[:, :3, 3], poses[:, :3, :3], leg["hold"])


def print_comparison(made: list[dict[str, float]], real: list[dict[str, float]]) -> None:
    rows = []
    for name, label in LABELS.items():
        ours, theirs = ([one[name] for one in group if name in one] for group in (made, real))
        (low, high), median = np.percentile(theirs, [10, 90]), np.median(ours)
        spreads = (
            " / ".join(f"{x:.3g}" for x in np.percentile(one, [10, 50, 90])) + f" ({len(one)})"
            for one in (theirs, ours)
        )
        rows.append([label, *spreads, "yes" if low <= median <= high else "no"])
    print_table(["10th / 50th / 90th percentile (count)", "captures", "runs", "median within"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("batch", type=Path)
    parser.add_argument("omomo", type=Path)
    args = parser.parse_args()
    print_comparison(list(holds(args.batch)), list(captures(args.omomo)))


if __name__ == "__main__":
    main()
