"""The real SMPL-X models need registration. These stand in for them, in the same layout."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import smplx
import torch

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.io.exports.amass import NEUTRAL_PELVIS


@pytest.fixture(scope="session")
def write_model():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/stand_in.py"))["write_model"]


@pytest.fixture(scope="session")
def other_skeleton(skeleton):
    """Unlike the bundled one as SMPL-X is: narrow low hips, bent limbs, rising collars, short feet and low toes."""
    joints = skeleton.rest_joints.copy()
    shifts = [
        (sk.HIPS, [-0.055, -0.05, 0]),
        (sk.KNEES, [0, -0.04, 0]),
        (sk.ANKLES, [-0.04, 0, -0.03]),
        (sk.TOES, [0, -0.012, -0.06]),
        (sk.COLLARS, [-0.02, -0.1, -0.02]),
        (sk.SHOULDERS, [-0.02, 0.02, -0.03]),
        (sk.ELBOWS, [-0.035, -0.05, -0.07]),
        (sk.WRISTS, [-0.04, -0.03, -0.07]),
        (sk.FINGER_JOINTS.reshape(2, -1), [-0.03, -0.04, -0.07]),
    ]
    for (left, right), shift in shifts:
        joints[left] += shift
        joints[right] += np.multiply(shift, [-1, 1, 1])
    joints[sk.HIPS[1], 1] -= 0.01
    return sk.Skeleton.through(joints, skeleton.height_m)


@pytest.fixture(scope="session")
def model_file(write_model, other_skeleton, tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("models") / "SMPLX_FEMALE.npz", other_skeleton, (0.02, -0.3, -0.04))


@pytest.fixture(scope="session")
def bundled_file(write_model, skeleton, tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("models") / "SMPLX_NEUTRAL.npz", skeleton, NEUTRAL_PELVIS)


@pytest.fixture(scope="session")
def body_run(model_file, tmp_path_factory):
    out, errand = tmp_path_factory.mktemp("body") / "run", "carry the stool near the shelf, then walk to the sofa"
    return chois_scene.run(errand, body=model_file, betas="-1,1,0.5,-1", out=out)


@pytest.fixture(scope="session")
def posed_by_smplx():
    """The joints and vertices of some frames of an export, posed as docs/bodies.md says."""

    def posed(model, export, frames):
        def given(name):
            return torch.tensor(export[name][frames], dtype=torch.float32)

        body = smplx.SMPLX(str(model), use_pca=False, flat_hand_mean=True, batch_size=len(given("trans")))
        result = body(
            betas=torch.tensor(export["betas"][None, : body.num_betas], dtype=torch.float32),
            transl=given("trans"),
            global_orient=given("root_orient"),
            body_pose=given("pose_body"),
            left_hand_pose=given("pose_hand")[:, :45],
            right_hand_pose=given("pose_hand")[:, 45:],
        )
        return result.joints.detach().numpy()[:, [*range(22), *range(25, 55)]], result.vertices.detach().numpy()

    return posed
