"""How a load and a seed show in the motion: one box at 2 and at 20 kg, and one task under ten seeds.

python benchmarks/weight.py [--seeds 10] [--model FILE] [--out DIR]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from tables import print_table

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.checks.gait import gait_measures, tilt_deg
from chois_scene.geometry.transforms import heading_of, to_stance
from chois_scene.io.runs.stored import Run

INSTRUCTION, BOX, MASSES_KG = "carry the parcel near the sofa", "parcel=box,at=5.6:2.4:0,mass={}", (2, 20)
WALKING_M_S = 0.2


def measured(run: Run) -> dict[str, float]:
    (step,), joints = run.record["steps"], run.motion.joints.astype(float)
    events, poses = step["events"], run.motion.object_poses[:, 0].astype(float)
    stances = np.column_stack([joints[:, 0, :2], heading_of(joints[:, sk.HIPS[0]] - joints[:, sk.HIPS[1]])])
    own, speed = (
        to_stance(stances[:, None], joints),
        sk.FPS * np.linalg.norm(np.gradient(stances[:, :2], axis=0), axis=1),
    )
    carrying = (np.arange(len(joints)) >= events["in_transit"]) & (np.arange(len(joints)) <= events["lower"])
    ahead, _, up = (own[carrying, sk.NECK] - own[carrying, sk.PELVIS]).T
    feet = joints[:, sk.ANKLES, :2] - joints[events["lift_off"], sk.ANKLES, :2]
    off = events["lift_off"] + np.argmax(np.linalg.norm(feet[events["lift_off"] :], axis=2).max(axis=1) > 0.1)
    left, right = own[events["lift_off"], sk.ANKLES, :2]
    return {
        "speed, m/s": speed[carrying & (speed > WALKING_M_S)].mean(),
        "lean back, degrees": -np.degrees(np.arctan2(ahead, up)).mean(),
        "touch to first step, s": (off - events["touch"]) / sk.FPS,
        "left foot ahead, cm": 100 * (left - right)[0],
        "feet apart, cm": 100 * (left - right)[1],
        "left palm ahead, cm": 100 * np.subtract(*own[carrying][:, sk.WRISTS, 0].T).mean(),
        "cadence, a minute": gait_measures(joints, carrying).get("cadence_per_min", np.nan),
        "tilt, degrees": tilt_deg(poses[:, :3, :3], carrying),
        "passed": run.passed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--out", type=Path, help="keeps the runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:

        def made(mass_kg: int, seed: int) -> dict[str, float]:
            out, add = (args.out or Path(temporary)) / f"{mass_kg}kg-{seed}", [BOX.format(mass_kg)]
            return measured(chois_scene.run(INSTRUCTION, add=add, seed=seed, model=args.model, out=out))

        light, heavy = ([made(mass_kg, seed) for seed in range(args.seeds)] for mass_kg in MASSES_KG)
    rows = []
    for name in light[0]:
        first, second = (np.array([one[name] for one in group], float) for group in (light, heavy))
        rows.append(
            [
                name,
                *(
                    f"{np.nanmean(x):.2f} ({np.nanmin(x):.2f} to {np.nanmax(x):.2f})"
                    for x in (first, second, second - first)
                ),
            ]
        )
    print_table(["mean (range)", "2 kg", "20 kg", "difference, seed by seed"], rows)


if __name__ == "__main__":
    main()
