from dataclasses import replace

import pytest
import torch

from chois_scene.checks.measures import body_measures, object_measures
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.features import Features, Planned
from chois_scene.interaction.guidance import TERMS, GuidanceContext, guided
from chois_scene.interaction.sampling import Sampling

OWN_MEASURE = {"hands": "hand_gap_cm", "feet": "foot_height_error_cm", "floor": "object_below_floor_cm"}


@pytest.fixture(scope="module")
def sample(denoiser, lamp_timeline, skeleton):
    def sample(*terms):
        generator = torch.Generator().manual_seed(0)
        return sample_motion(denoiser, lamp_timeline, skeleton, generator, Sampling(guidance=terms))

    return sample


@pytest.fixture(scope="module")
def faulty(sample, lamp_timeline, skeleton):
    """A few frames in contact, with the person 3 cm up and the object 3 cm down and aside."""
    first = lamp_timeline.handlings[0].contact.first
    window = slice(first + 40, first + 44)
    features = Features.of(sample(), Planned.of(lamp_timeline))
    features = replace(
        features,
        pelvis=features.pelvis + torch.tensor([0, 0, 0.03]),
        object_shift=features.object_shift + torch.tensor([0.05, 0, -0.03]),
    )
    packed = features.pack()[window].double()
    return packed, GuidanceContext.of(lamp_timeline, skeleton, window, packed)


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_each_terms_gradient_matches_finite_differences(faulty, name):
    packed, context = faulty

    def error(values):
        return TERMS[name].error(Features.unpack(values), context).sum()

    values = packed.clone().requires_grad_()
    assert torch.autograd.grad(error(values), values)[0].norm() > 0.01
    assert torch.autograd.gradcheck(error, values, atol=1e-8)


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_one_step_removes_most_of_a_terms_error(faulty, denoiser, name):
    packed, context = faulty
    moved = denoiser.features.undo(guided(denoiser.features(packed), 0, denoiser.features, context, [name]))
    before, after = (TERMS[name].error(Features.unpack(values), context).sum() for values in (packed, moved))
    assert after < 0.3 * before


def test_a_hand_that_is_not_in_contact_is_left_alone(faulty):
    packed, context = faulty
    features = replace(Features.unpack(packed), hand_contact=torch.full((len(packed), 2), 0.4))
    assert TERMS["hands"].error(features, context).sum() == 0


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_without_a_term_its_own_measure_is_worse(sample, lamp_sampled, lamp_shape, name):
    motions = lamp_sampled, sample(*(other for other in TERMS if other != name))
    full, without = (body_measures(m.poses) | object_measures(m, lamp_shape) for m in motions)
    assert without[OWN_MEASURE[name]] > 1.1 * full[OWN_MEASURE[name]]
