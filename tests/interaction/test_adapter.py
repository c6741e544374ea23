from dataclasses import replace

import numpy as np
import pytest
import torch

from chois_scene.geometry.transforms import turn_xy
from chois_scene.interaction.adapter import basis, basis_point_set, caption_words
from chois_scene.interaction.conditions import conditions_of
from chois_scene.interaction.features import FEATURE_WIDTH, Features

PALM_HEIGHT_COLUMNS = [17, 20]


def test_bps_vectors_lead_from_a_ball_to_the_nearest_surface(lamp_timeline, lamp_shape):
    (handling,) = lamp_timeline.handlings
    ends = turn_xy(basis() + basis_point_set(lamp_shape, handling.grasp), handling.grasp.heading)
    assert lamp_shape.cloud.tree.query(ends)[0].max() < 1e-9
    assert np.mean(np.linalg.norm(basis(), axis=1) < 0.5) == pytest.approx(1 / 8, abs=0.01)


@pytest.fixture(scope="module")
def holding(lamp_timeline, skeleton):
    """The conditions of a window in which the lamp is held throughout."""
    start = int(lamp_timeline.hand_contact.all(axis=1).argmax())
    return conditions_of(lamp_timeline, skeleton).window(slice(start, start + 120), torch.device("cpu"))


@torch.no_grad()
def predicted_palms(denoiser, conditions, skeleton):
    """In one step from pure noise, with no history and no guidance: only the conditions can tell where they go."""
    noise = torch.randn(1, 120, FEATURE_WIDTH, generator=torch.Generator().manual_seed(0))
    clean = denoiser(noise, torch.ones(1), torch.zeros(1, 120, dtype=torch.bool), conditions)
    return Features.unpack(denoiser.features.undo(clean)).joints_and_palms(skeleton)[1]


@pytest.mark.parametrize("rise_m", [-0.15, 0.0, 0.15])
def test_the_palms_hold_at_the_height_that_the_conditions_give(denoiser, holding, skeleton, rise_m):
    """Only the height is compared, since a pulled lamp tilts towards the person."""
    frames = holding.frames.clone()
    frames[..., PALM_HEIGHT_COLUMNS] += rise_m
    heights = predicted_palms(denoiser, replace(holding, frames=frames), skeleton)[..., 2]
    assert (heights - frames[..., PALM_HEIGHT_COLUMNS]).abs().mean() < 0.06


@pytest.mark.parametrize("name", ["bps", "words"])
def test_the_shape_and_the_caption_are_wired_into_the_network(denoiser, holding, skeleton, name):
    """It does not show that the model obeys them. Another caption or real object's shape barely moves the body."""
    other = {"bps": -holding.bps, "words": caption_words("push the box")[None]}[name]
    first, second = (predicted_palms(denoiser, one, skeleton) for one in (holding, replace(holding, **{name: other})))
    assert not torch.equal(first, second)
