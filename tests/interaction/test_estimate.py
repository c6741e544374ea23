"""The closed forms of guidance, against forward kinematics and automatic differentiation."""

import pytest
import torch

from chois_scene.body import skeleton as sk
from chois_scene.interaction.estimate import BodyPushes, ObjectPushes, PosedEstimate, Pushes, rotated
from chois_scene.interaction.features import FEATURE_WIDTH, Features
from chois_scene.interaction.rig import BodyPoints, Rig


def drawn(*shape, seed=0):
    return torch.randn(*shape, dtype=torch.double, generator=torch.Generator().manual_seed(seed))


@pytest.fixture
def values():
    """Their rotations' columns are neither square nor of unit length."""
    return drawn(3, FEATURE_WIDTH).requires_grad_()


def test_joints_are_where_forward_kinematics_has_them(values, skeleton):
    estimate, points = PosedEstimate(values.detach().T, Rig.of(skeleton, values)), list(range(sk.BODY_JOINTS))
    joints = Features.unpack(values).joints_and_palms(skeleton)[0]
    torch.testing.assert_close(estimate.places(BodyPoints.of(points, values)), joints)


def test_the_descent_is_the_gradient_of_the_pushes_work(values, skeleton):
    features, (on_palms, on_object, own) = Features.unpack(values), drawn(3, 3, 2, 3, seed=1)
    levers = own @ features.object_tilt.mT
    work = (on_palms * features.joints_and_palms(skeleton)[1]).sum()
    work = work + (on_object * (levers + features.object_shift[:, None])).sum()
    body = BodyPushes(BodyPoints.of(sk.WRISTS, values, skeleton.palms), on_palms)
    pushes = Pushes(torch.ones(3), body, ObjectPushes(levers.detach(), on_object))
    descent = PosedEstimate(values.detach().T, Rig.of(skeleton, values)).descent(pushes)
    torch.testing.assert_close(descent.T, torch.autograd.grad(work, values)[0])


def test_rotated_is_the_matrix_product():
    matrices, points = drawn(4, 3, 3), drawn(4, 5, 3)
    torch.testing.assert_close(rotated(matrices, points), points @ matrices.mT)
