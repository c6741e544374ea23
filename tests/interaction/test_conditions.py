from dataclasses import replace

import numpy as np
import pytest
import torch

from chois_scene.geometry.transforms import turn_xy
from chois_scene.interaction.adapter import Script, basis, basis_point_set, caption_words
from chois_scene.interaction.features import FEATURE_WIDTH


def test_bps_vectors_lead_from_a_ball_to_the_nearest_surface(lamp_schedule):
    (handling,) = lamp_schedule.handlings
    ends = turn_xy(basis() + basis_point_set(handling), handling.grasp.heading)
    assert lamp_schedule.shape.tree.query(ends)[0].max() < 1e-9
    assert np.mean(np.linalg.norm(basis(), axis=1) < 0.5) == pytest.approx(1 / 8, abs=0.01)


@pytest.mark.parametrize("name", ["frames", "bps", "words"])
def test_the_model_heeds_every_condition(denoiser, lamp_schedule, skeleton, name):
    given = Script.of(lamp_schedule, skeleton).window(slice(120, 240), torch.device("cpu"))
    others = {"frames": given.frames.flip(1), "bps": -given.bps, "words": caption_words("push the box")[None]}
    noise, known = (
        torch.randn(1, 120, FEATURE_WIDTH, generator=torch.Generator().manual_seed(0)),
        torch.zeros(1, 120) > 0,
    )
    first, second = (
        denoiser(noise, torch.ones(1), known, one) for one in (given, replace(given, **{name: others[name]}))
    )
    assert (first - second).abs().mean() > 1e-3
