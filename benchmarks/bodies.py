"""How motion fares on real people's SMPL-X skeletons: those of the nine subjects of the shared OMOMO clips.

    python benchmarks/bodies.py export RUNS [--every 1]    # the bundled body's runs, posed on those skeletons
    python benchmarks/bodies.py solve RUNS [--every 1]     # the same, through `export --body` on stand-ins
    python benchmarks/bodies.py runs OUT [--every 1]       # new runs with --body, on stand-ins with those skeletons

The clips have no meshes, so a subject's soles and crown are put at fixed distances from the toe and head joints.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from stand_in import write_model
from tables import print_table

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.body.smplx_body import KEPT, load_body
from chois_scene.checks.measures import body_measures
from chois_scene.core.steps import HEIGHTS_M
from chois_scene.geometry.transforms import from_rotvec, unit
from chois_scene.io.exports.amass import NEUTRAL_PELVIS
from chois_scene.io.runs.replay import load_replay

CLIPS = Path(__file__).parents[2] / "shared/data/motion/omomo/clips"
TOE_HEIGHT_M, CROWN_M = 0.02, 0.15
_CLIP_NAMES = """Pelvis L_Hip R_Hip Torso L_Knee R_Knee Spine L_Ankle R_Ankle Chest L_Toe R_Toe Neck L_Thorax R_Thorax
Head L_Shoulder R_Shoulder L_Elbow R_Elbow L_Wrist R_Wrist"""
CLIP_NAMES = _CLIP_NAMES.split() + [f"{s}_{f.title()}{k}" for s in "LR" for f in sk.FINGERS for k in (1, 2, 3)]
TASKS = "pull the lamp near the shelf", "put the box on the table", "push the coffee table to the shelf"
MEASURES = "foot_slip_cm_s", "foot_float_cm", "hand_gap_cm", "body_moved_cm", "jerk_m_s3"


def subjects() -> dict[str, sk.Skeleton]:
    clips = {path.name.split("_")[0]: path for path in sorted(CLIPS.glob("*.npz"))}
    return {name: _skeleton(path) for name, path in clips.items()}


def _skeleton(clip: Path) -> sk.Skeleton:
    with np.load(clip) as stored:
        offsets = stored["offsets"][[stored["joint_names"].tolist().index(name) for name in CLIP_NAMES]] @ sk.UPRIGHT
    curled = sk.FINGER_JOINTS[..., 1:].ravel()  # the clips' hands rest in SMPL-X's mean pose, and the model's lie flat
    offsets[curled] = unit(bundled_body().skeleton.offsets[curled]) * np.linalg.norm(offsets[curled], axis=1)[:, None]
    offsets[sk.PELVIS, 1] = TOE_HEIGHT_M - sk.Skeleton(offsets, 0.0).toe_height_m
    return sk.Skeleton(offsets, float(sk.Skeleton(offsets, 0.0).rest_joints[sk.HEAD, 1] + CROWN_M))


def export_errors(folders: list[Path]) -> None:
    """As the `.npz` would be posed: the run's rotations, with the pelvis where the run has it."""
    people, rows = subjects().values(), []
    motions = [
        one.tracks.part(slice(None), one.poses.skeleton, ()) for one in map(load_replay, folders) if not one.record.body
    ]
    for title, scaled in (("scaled to the run's height", True), ("at their own heights", False)):
        found: list[list[np.ndarray]] = []
        for motion in motions:
            usual = motion.poses.skeleton
            for skeleton in [one.resized(usual.height_m) for one in people] if scaled else people:
                meant, posed = motion.poses, replace(motion.poses, skeleton=skeleton)
                joints = np.linalg.norm(posed.joints - meant.joints, axis=2)[:, : sk.BODY_JOINTS]
                palms = np.linalg.norm(posed.palms - meant.palms, axis=2)[motion.hand_contact]
                toes = (posed.joints - meant.joints)[:, sk.TOES][motion.foot_contact]
                lift = np.abs(toes[:, 2] - skeleton.toe_height_m + usual.toe_height_m)
                found.append([joints.ravel(), palms, np.linalg.norm(toes[:, :2], axis=1), lift])
        errors = (100 * np.concatenate(column) for column in zip(*found))
        rows.append([title, *(f"{one.mean():.1f} ({one.max():.0f})" for one in errors)])
    heights = [one.height_m for one in people]
    print(f"{len(motions)} runs, {len(heights)} people of {min(heights):.2f} to {max(heights):.2f} m. Mean (most), cm.")
    print_table(["skeletons", "body joints", "palms that hold", "planted toes, sideways", "the same, up or down"], rows)


def solved_errors(folders: list[Path]) -> None:
    """The `.npz`'s own `poses` and `trans`, on each subject's skeleton at its own height."""
    replays, found, refused = [one for one in map(load_replay, folders) if not one.record.body], [], 0
    with TemporaryDirectory() as scratch:
        for name, skeleton in subjects().items():
            body = load_body(model := write_model(Path(scratch, f"{name}.npz"), skeleton, NEUTRAL_PELVIS))
            for replay in replays:
                try:
                    (file,) = chois_scene.export(replay.run, Path(scratch, "take.npz"), body=model, overwrite=True)
                except chois_scene.InputError:
                    refused += 1
                    continue
                with np.load(file) as take:
                    turns = from_rotvec(take["poses"].reshape(len(replay.poses), -1, 3)[:, KEPT])
                    posed = Poses(body.skeleton, take["trans"] + body.shaping.pelvis, turns)
                palms = 100 * np.linalg.norm(posed.palms - replay.poses.palms, axis=2)[replay.tracks.hand_contact]
                feet = body_measures(posed)
                found.append([palms, *([feet[key]] for key in ("foot_slip_cm_s", "foot_skate_cm_s", "foot_float_cm"))])
    print(f"{len(found)} exports of {len(replays)} runs, and {refused} refused. Mean (most).")
    row = [f"{one.mean():.2f} ({one.max():.1f})" for one in map(np.concatenate, zip(*found))]
    print_table(["palms that hold, cm", "foot slip, cm/s", "foot skate, cm/s", "foot float, cm"], [row])


def run_quality(out: Path, every: int) -> None:
    """Each subject does one of the tasks, and so does the bundled body at the same height, with the same seed."""
    out.mkdir(parents=True, exist_ok=True)
    records: dict[str, list[dict]] = {"bundled": [], "stand-in": []}
    for number, (name, skeleton) in list(enumerate(subjects().items()))[::every]:
        skeleton = skeleton.resized(round(float(np.clip(skeleton.height_m, *HEIGHTS_M)), 3))
        model, task = write_model(out / f"{name}.npz", skeleton, NEUTRAL_PELVIS), TASKS[number // every % len(TASKS)]
        for kind, who in (("bundled", {"height": skeleton.height_m}), ("stand-in", {"body": model})):
            run = chois_scene.run(task, seed=number, out=out / f"{name}-{kind}", overwrite=True, **who)
            records[kind].append(run.record | {"passed": run.passed})
    rows = [
        [
            kind,
            f"{sum(one['passed'] for one in runs)} of {len(runs)}",
            f"{np.mean([one['takes'] for one in runs]):.1f}",
            *(f"{np.mean([one['metrics']['after_cleanup'][name] for one in runs]):.2f}" for name in MEASURES),
        ]
        for kind, runs in records.items()
    ]
    print_table(["body", "keep the final limits", "takes", *MEASURES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["export", "solve", "runs"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth run, or subject")
    args = parser.parse_args()
    if args.what == "runs":
        return run_quality(args.folder, args.every)
    measure = export_errors if args.what == "export" else solved_errors
    measure([path.parent for path in sorted(args.folder.rglob("motion.npz"))[:: args.every]])


if __name__ == "__main__":
    main()
