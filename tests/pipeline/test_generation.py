"""What the options for the person, and the seed, do to the sampled motion."""

from dataclasses import replace

import numpy as np
import pytest

from chois_scene.body import skeleton as sk
from chois_scene.checks.gait import gait_measures
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.evaluation.diversity import signature_of
from chois_scene.geometry.transforms import transform
from chois_scene.interaction.weights import load_model
from chois_scene.options import GenerationConfig, Options
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.generation import StepGenerator
from chois_scene.pipeline.request import Request
from chois_scene.pipeline.run import MOST_TAKES, plan, takes_by


@pytest.fixture(scope="module")
def take_of(room):
    scene, model = room(lamp=(2, 2)), load_model()

    def take_of(words, seed=0, **options):
        planned = plan(Request(words, scene, Options(start=(1, 2, 0), goal=(5.5, 2), **options)))
        reseeded = replace(planned, options=replace(planned.options, seed=seed))
        generator = StepGenerator(planned.plan, Animation(reseeded, model, GenerationConfig()))
        take = min(takes_by(generator, MOST_TAKES))
        assert failures(take.after_cleanup, FINAL_LIMITS) == []
        return take.motion

    return take_of


@pytest.fixture(scope="module")
def usual(take_of):
    return take_of("carry the lamp")


def gait(motion):
    return gait_measures(motion.poses.joints, motion.hand_contact.any(axis=1))


def test_the_grip_does_not_slide(usual):
    palms = transform(np.linalg.inv(usual.object_poses), usual.poses.palms)[usual.hand_contact.all(axis=1)]
    assert np.ptp(palms, axis=0).max() < 0.005


def test_slowly_is_shorter_steps_at_a_human_cadence(take_of, monkeypatch):
    monkeypatch.setattr("chois_scene.pipeline.bodies.draw_manner", lambda rng: np.zeros(6))  # an average person
    slow, usual = gait(take_of("slowly carry the lamp")), take_of("carry the lamp")
    assert slow["speed_m_s"] < 0.8 * gait(usual)["speed_m_s"]
    assert slow["stride_m"] < 0.9 * gait(usual)["stride_m"]
    assert 80 < slow["cadence_per_min"] < 140


@pytest.mark.parametrize(("side", "height_m"), [(0, 1.5), (1, 1.95)])
def test_one_hand_holds_and_the_other_hangs_and_swings_at_any_height(take_of, side, height_m):
    motion = take_of(f"carry the lamp with the {sk.SIDES[side]} hand", height=height_m)
    joints = motion.poses.joints[motion.hand_contact[:, side]]
    free = joints[:, sk.WRISTS[1 - side]] - joints[:, sk.SHOULDERS[1 - side]]
    assert not motion.hand_contact[:, 1 - side].any()
    assert np.median(free[:, 2]) < -0.8 * motion.poses.skeleton.arm_length_m
    assert np.ptp(free[30:-30, :2], axis=0).max() > 0.05
    assert motion.poses.joints[:, sk.HEAD, 2].max() == pytest.approx(0.9 * height_m, rel=0.04)


def test_another_seed_moves_visibly_otherwise_on_the_same_plan(take_of, usual):
    first, second = (signature_of(one.poses.joints[:, :22]) for one in (usual, take_of("carry the lamp", seed=1)))
    assert np.linalg.norm(first - second, axis=-1).mean() > 0.03


def test_a_walks_motion_has_no_entity(take_of):
    motion = take_of("walk")
    assert motion.tracks == {}
    assert not motion.hand_contact.any()
    assert motion.poses.pelvis[-1, :2] == pytest.approx([5.5, 2], abs=0.1)
