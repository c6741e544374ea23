from dataclasses import replace

import pytest
import torch

from chois_scene.checks.measures import body_measures, object_measures
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.estimate import PosedEstimate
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


def error(name, packed, context):
    return TERMS[name].pushes(PosedEstimate(packed.T, context.rig), context).errors.sum()


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_each_terms_gradient_matches_finite_differences(faulty, name):
    packed, context = faulty
    estimate = PosedEstimate(packed.T, context.rig)
    gradient = -2 * estimate.descent(TERMS[name].pushes(estimate, context)).T
    assert gradient.norm() > 0.01
    for way in 1e-7 * torch.randn(5, *packed.shape, dtype=torch.double, generator=torch.Generator().manual_seed(0)):
        change = error(name, packed + way, context) - error(name, packed - way, context)
        assert float(change / 2) == pytest.approx(float((gradient * way).sum()), rel=1e-4)


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_one_step_removes_most_of_a_terms_error(faulty, denoiser, name):
    packed, context = faulty
    moved = denoiser.features.undo(guided(denoiser.features(packed), 0, denoiser.features, context, [name]))
    before, after = (error(name, values, context) for values in (packed, moved))
    assert after < 0.3 * before


def test_a_hand_is_not_pulled_from_across_the_room_whatever_its_label(faulty):
    packed, context = faulty
    features = Features.unpack(packed)
    far_off = replace(features, object_shift=features.object_shift + torch.tensor([3.0, 0, 0]))
    assert error("hands", far_off.pack(), context) == 0


def test_a_hand_that_is_not_in_contact_is_left_alone(faulty):
    packed, context = faulty
    features = replace(Features.unpack(packed), hand_contact=torch.full((len(packed), 2), 0.4))
    assert error("hands", features.pack(), context) == 0


@pytest.mark.parametrize("name", OWN_MEASURE)
def test_without_a_term_its_own_measure_is_worse(sample, lamp_sampled, lamp_shape, name):
    motions = lamp_sampled, sample(*(other for other in TERMS if other != name))
    full, without = (body_measures(m.poses) | object_measures(m, lamp_shape) for m in motions)
    assert without[OWN_MEASURE[name]] > 1.1 * full[OWN_MEASURE[name]]
