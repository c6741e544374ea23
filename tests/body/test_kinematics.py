import numpy as np
import torch
from numpy.testing import assert_allclose

from chois_scene.body.kinematics import forward_kinematics
from chois_scene.body.skeleton import PARENTS


def test_bones_keep_their_lengths(random_poses):
    joints = random_poses.joints
    lengths = np.linalg.norm(joints[:, 1:] - joints[:, PARENTS[1:]], axis=-1)
    assert_allclose(lengths - np.linalg.norm(random_poses.skeleton.offsets[1:], axis=-1), 0, atol=1e-12)


def test_torch_agrees_with_numpy_and_has_the_right_gradient(random_poses):
    parts = random_poses.pelvis[0], random_poses.rotations[0, :22], random_poses.skeleton.offsets
    pelvis, rotations, offsets = map(torch.tensor, parts)
    assert_allclose(forward_kinematics(pelvis, rotations, offsets, torch)[0], random_poses.joints[0, :22], atol=1e-12)
    inputs = pelvis.requires_grad_(), rotations.requires_grad_()
    assert torch.autograd.gradcheck(lambda p, q: forward_kinematics(p, q, offsets, torch)[0], inputs)
