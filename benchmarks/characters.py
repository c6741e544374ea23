"""Hands and feet of the shared characters, and of an A-posed copy, measured from each run's `animation.glb`.

    python benchmarks/characters.py OUT [--only NAME]

A palm is the hand's skin from its middle to the knuckles, without the thumb. A small thing is held by the
fingers, so there all the hand's skin counts. Figures are the worst of every third frame in which it is moved.
"""

import argparse
from pathlib import Path

import numpy as np
import trimesh
from rigs import Rig, a_posed
from tables import print_table

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.characters.loading import character_of
from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.solids import Solid
from chois_scene.geometry.transforms import transform
from chois_scene.io.runs.replay import load_replay
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP

DATA = Path(__file__).parents[2] / "shared/data"
FAR_M = 0.03
"""A larger gap is given as infinite. To look farther is slow."""
TASKS = {
    "carry": ("put the box on the table", "apartment"),
    "pull": ("pull the lamp near the shelf", "apartment"),
    "pick": ("put the cup on the table", DATA / "scenes/replica_cad/configs/scenes/apt_0.scene_instance.json"),
    "sit": ("sit on the sofa", "apartment"),
}


def figures(folder: Path, fingers: bool) -> list[str]:
    rig, replay = Rig(folder / "animation.glb"), load_replay(folder)
    character, worlds, tracks = character_of(replay.record.body), Z_UP_FROM_Y_UP @ rig.worlds(), replay.tracks
    nodes = [bone and rig.numbers[character.document["nodes"][bone]["name"]] for bone in character.bones]
    feet = worlds[[nodes[joint] for joint in sk.ANKLES + sk.TOES], :, :3, 3].swapaxes(0, 1)
    slowest = 100 * sk.FPS * np.linalg.norm(np.diff(feet[..., :2], axis=0), axis=2).min(axis=1)
    toe = feet[:, 2:, 2].min(axis=1)
    walking = (
        slowest.mean(),
        np.convolve(slowest, np.ones(sk.FPS) / sk.FPS).max(),
        100 * np.percentile(abs(toe - np.median(toe)), 99),
    )
    gaps, depths = [], []
    for number in range(len(tracks.object_names)):
        mesh, poses = trimesh.load(folder / f"objects/{number}.ply", process=False), tracks.object_poses[:, number]
        solid, surface = Solid([mesh]), Cloud(trimesh.sample.sample_surface(mesh, 200_000, seed=0)[0])
        for frame in np.flatnonzero(np.abs(np.diff(poses, axis=0)).max(axis=(1, 2)) > 1e-3)[::3]:
            for side in np.flatnonzero(tracks.hand_contact[frame] & (tracks.held_object[frame] == number)):
                wrist, digits = nodes[sk.WRISTS[side]], [nodes[joint] for joint in sk.FINGER_JOINTS[side].ravel()]
                vertices, bones = rig.surface(worlds[:, frame], [wrist, *digits, *rig.nodes[wrist]["children"]])
                start, knuckle = worlds[[wrist, digits[3]], frame, :3, 3]
                along = (vertices - start) @ (knuckle - start) / np.sum((knuckle - start) ** 2)
                palm = ~np.isin(bones, digits[12:]) & (along > 0.5) & (along < 1.05)
                own = transform(np.linalg.inv(poses[frame]), vertices)
                distances = surface.distances(own, FAR_M)
                gaps.append((distances if fingers else distances[palm]).min())
                depths.append(solid.depths(own[palm & np.isfinite(distances)]).max(initial=0.0))
    hands = [f"{100 * max(own):.1f}" if own else "" for own in (gaps, depths)]
    return [*hands, *(f"{value:.1f}" for value in walking)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", default="", help="part of a run's name, such as vrm or carry")
    args, rows = parser.parse_args(), []
    args.out.mkdir(parents=True, exist_ok=True)
    files = [DATA / "characters" / name for name in ("mixamo_names.glb", "unreal_names.glb", "cryptovoxels.vrm")]
    for file in [*files, a_posed(files[1], args.out / "a_pose.glb")]:
        for task, (words, scene) in TASKS.items():
            if args.only in (folder := args.out / f"{file.name}-{task}").name:
                run = (
                    chois_scene.load_run(folder)
                    if folder.exists()
                    else chois_scene.run(words, scene=scene, character=file, out=folder)
                )
                failed = ", ".join(one["name"] for one in run.record["checks"] if not one["passed"])
                rows.append([file.name, task, *figures(folder, task == "pick"), failed or "none"])
    print_table(
        [
            "character",
            "task",
            "palm's gap, cm",
            "palm's depth, cm",
            "slip, cm/s",
            "skate, cm/s",
            "float, cm",
            "failed checks",
        ],
        rows,
    )
