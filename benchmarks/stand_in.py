"""A file in the layout of an SMPL-X model, made from the bundled body, since the real ones need registration."""

from pathlib import Path

import numpy as np
from numpy import ndarray as Array
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.smplx_body import FACE, KEPT, MODEL_JOINTS

FOLLOWED = [*sk.ANKLES, *sk.TOES, *sk.WRISTS, *sk.FINGER_JOINTS.ravel()]
"""The mesh is drawn to these joints. The others move inside it, as SMPL-X's differ from the anatomical ones."""


def write_model(path: Path, skeleton: sk.Skeleton, pelvis: tuple[float, ...], directions: int = 20) -> Path:
    """The bundled mesh over `skeleton`, whose pelvis is put at `pelvis`.

    The first betas give stature, girth, the legs' length and the arms'. The others, and the pose directions, are zero.
    """
    body, joints = bundled_body().resized(skeleton.height_m), skeleton.rest_joints
    was = body.skeleton.rest_joints
    soles = [one[[*sk.ANKLES, *sk.TOES]] * [1, 0, 1] for one in (was, joints)]
    still = np.vstack([was[[sk.PELVIS, sk.NECK]], [0, skeleton.height_m, 0]])
    before, after = (np.vstack([one[FOLLOWED], sole, still]) for one, sole in zip((was, joints), soles))
    vertices = body.vertices + RBFInterpolator(before, after - before, kernel="linear", degree=0)(body.vertices)
    vertices[:, 1] = np.interp(vertices[:, 1], [vertices[:, 1].min(), vertices[:, 1].max()], [0, skeleton.height_m])

    count, every = len(vertices), np.tile(joints[sk.HEAD] + [0, 0.05, 0.05], (MODEL_JOINTS, 1))
    every[KEPT], parents = joints, np.full(MODEL_JOINTS, sk.HEAD)
    parents[KEPT] = [-1, *(KEPT[parent] for parent in sk.PARENTS[1:])]
    weights = np.zeros((count, MODEL_JOINTS))
    np.add.at(weights, (np.arange(count)[:, None], np.array(KEPT)[body.bones]), body.weights)
    face = weights[:, sk.HEAD] * (vertices[:, 2] > joints[sk.HEAD, 2] + 0.05)
    weights[:, FACE[0]], weights[:, sk.HEAD] = face, weights[:, sk.HEAD] - face
    shapes = np.zeros((count, 3, directions), np.float32)
    shapes[..., :4] = _shape_directions(vertices, joints)
    np.savez_compressed(
        path,
        v_template=vertices - joints[sk.PELVIS] + pelvis,
        shapedirs=shapes,
        posedirs=np.zeros((count, 3, 9 * (MODEL_JOINTS - 1)), np.float16),
        J_regressor=_regressor(vertices, every),
        weights=weights,
        kintree_table=np.stack([parents, np.arange(MODEL_JOINTS)]).astype(np.uint32),
        f=body.faces.astype(np.uint32),
        lmk_faces_idx=np.arange(51),
        lmk_bary_coords=np.full((51, 3), 1 / 3),
        joint2num=np.array(dict(zip(sk.JOINT_NAMES, KEPT))),  # a pickle, which a reader must leave alone
        **{f"hands_components{side}": np.eye(45) for side in "lr"},
        **{f"hands_mean{side}": np.full(45, 0.2) for side in "lr"},
    )
    return path


def _shape_directions(vertices: Array, joints: Array) -> Array:
    x, y, z = vertices.T
    hip, shoulder, zero = joints[sk.HIPS[0]], joints[sk.SHOULDERS[0]], np.zeros(len(vertices))
    trunk = np.exp(-(((y - hip[1]) / 0.3) ** 2)) * (np.abs(x) < shoulder[0] + 0.08)
    stature = 0.04 * (vertices - joints[sk.SPINE[-1]])
    girth = np.column_stack([0.08 * trunk * x, zero, 0.12 * trunk * z])
    legs = np.column_stack([zero, 0.03 * (y.clip(joints[sk.ANKLES[0], 1], hip[1]) - hip[1]), zero])
    arms = np.column_stack([0.04 * np.sign(x) * (np.abs(x) - shoulder[0]).clip(0, 0.5) * (y > hip[1]), zero, zero])
    return np.stack([stature, girth, legs, arms], axis=2)


def _regressor(vertices: Array, joints: Array) -> Array:
    """For each joint, the least weights on the vertices round it that give it exactly."""
    regressor = np.zeros((len(joints), len(vertices)))
    for row, joint, near in zip(regressor, joints, cKDTree(vertices).query(joints, 300)[1]):
        row[near] = np.linalg.lstsq(np.vstack([vertices[near].T, np.ones(len(near))]), [*joint, 1.0])[0]
    return regressor
