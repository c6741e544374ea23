"""Bake the shapes of drawn people from Anny, for `chois_scene.body.shapes`.

    pip install -e ".[bake]" && python scripts/bake_shapes.py

Each sex has a young body, and what age, slimness and stoutness add to it. Faces are further offsets that both share.
"""

import anny
import numpy as np
import trimesh
from bake_body import RIG, read_rest, repose, shod, t_pose_turns
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from chois_scene.body import skeleton as sk
from chois_scene.body.shapes import SHAPES_FILE, UNIT_M

YOUNG = {"age": 0.68, "weight": 0.55, "muscle": 0.5, "proportions": 0.4}
SEXES = {"female": {"gender": 1.0, "height": 0.45, "cupsize": 0.65}, "male": {"gender": 0.0, "height": 0.4}}
CHANGES = [  # phenotypes and local changes
    ({"age": 1.0, "muscle": 0.4}, {"head-age-incr": 0.6}),
    ({"weight": 0.1, "muscle": 0.35}, {"head-fat-incr": -0.4}),
    (
        {"weight": 1.3, "muscle": 0.3},
        {"head-fat-incr": 0.8, "neck-double-incr": 0.7, "stomach-pregnant-incr": 0.2, "measure-waist-circ-incr": 0.8},
    ),
]
FACES = [
    ({"african": 0.8, "caucasian": 0.2}, {}),
    ({"asian": 0.8, "caucasian": 0.2}, {}),
    ({}, {"head-scale-horiz-incr": 0.35, "chin-width-incr": 0.6}),
    ({}, {"chin-height-incr": 0.5, "nose-scale-vert-incr": 0.5}),
    ({}, {"nose-scale-depth-incr": 0.6, "chin-prominent-incr": 0.4}),
    ({}, {"mouth-scale-horiz-incr": 0.5, "nose-scale-horiz-incr": 0.5}),
]
ROUNDING_M = 0.014


def covered(vertices: Array, faces: Array, joints: Array) -> Array:
    """With shoes, and without the anatomy that any clothes hide."""
    x, y, z = np.abs(vertices[:, 0]), vertices[:, 1], vertices[:, 2]
    average = trimesh.smoothing.laplacian_calculation(trimesh.Trimesh(vertices, faces, process=False))
    hips_m, waist_m, neck_m = joints[[sk.HIPS[0], sk.SPINE[1], sk.NECK], 1]
    trunk = np.interp(y, (hips_m - 0.15, hips_m, neck_m - 0.12, neck_m - 0.06), (0, 1, 1, 0)) * (x < 0.2)
    chest = trunk * np.interp(y - waist_m, (-0.05, 0), (0, 1)) * np.interp(z, (0.05, 0.11), (0, 1))
    forefeet = (y < joints[sk.ANKLES[0], 1] + 0.02) & (z > joints[sk.TOES[0], 2] - 0.03)
    smoothed = vertices.copy()
    for share, rounds in ((chest, 20), (trunk, 5)):
        for _ in range(rounds):
            smoothed += share[:, None] * (average @ smoothed - smoothed)
    front = (trunk > 0) & (z > 0.05)
    smoothed[front, 2] += chest[front] * (draped(smoothed[front]) - smoothed[front, 2])
    return shod(vertices, smoothed, forefeet)


def draped(front: Array) -> Array:
    """How far ahead cloth lies over each point of the trunk's front: on its hull, rounded off."""
    planes = ConvexHull(front).equations
    planes, around = planes[planes[:, 2] > 0.2], np.mgrid[-2:3, -2:3].reshape(2, -1).T * ROUNDING_M
    ahead = [(-((front[:, :2] + by) @ planes[:, :2].T + planes[:, 3]) / planes[:, 2]).min(axis=1) for by in around]
    return np.mean(ahead, axis=0)


def shape(model: anny.Anny, phenotype: dict[str, float], local: dict[str, float]) -> Array:
    """Joints and then vertices, in the T-pose."""
    vertices, faces, heads, tails, weights = read_rest(model, phenotype, local_changes_kwargs=local)
    vertices, joints = repose(vertices, heads, weights, t_pose_turns(heads, tails))
    return np.vstack([(joints + joints[sk.MIRRORED] * [-1, 1, 1]) / 2, covered(vertices, faces, joints)])


def face(model: anny.Anny, phenotype: dict[str, float], local: dict[str, float]) -> Array:
    """What a change does to the head alone."""
    usual, changed = shape(model, YOUNG, {}), shape(model, YOUNG | phenotype, local)
    share = np.interp(usual[:, 1], usual[[sk.NECK, sk.HEAD], 1] - [0.0, 0.05], (0, 1))[:, None]
    share[: len(sk.PARENTS)] = 0
    moved = changed - usual
    return share * (moved - moved[usual[:, 1] > usual[sk.HEAD, 1]].mean(axis=0))


def main() -> None:
    model = anny.Anny(
        **RIG, phenotypes="all", local_changes="default", extrapolate_phenotypes=True, phenotype_blendshapes="original"
    )
    baked = {"faces": [face(model, *change) for change in FACES]}
    for name, sex in SEXES.items():
        young = shape(model, YOUNG | sex, {})
        baked[name] = [young, *(shape(model, YOUNG | sex | phenotype, local) - young for phenotype, local in CHANGES)]
    steps = {name: np.diff(np.rint(np.array(own).mT / UNIT_M), prepend=0) for name, own in baked.items()}
    np.savez_compressed(SHAPES_FILE, **{name: own.astype(np.int16) for name, own in steps.items()})


if __name__ == "__main__":
    main()
