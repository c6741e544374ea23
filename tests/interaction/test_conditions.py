from dataclasses import replace

import numpy as np
import pytest
import torch

from chois_scene import plan
from chois_scene.body import skeleton as sk
from chois_scene.checks.gait import gait_measures
from chois_scene.core.constraints import EffectorPose, RootPath
from chois_scene.core.contacts import Effector
from chois_scene.core.timeline import Segment, Timeline
from chois_scene.geometry.terrain import Footholds
from chois_scene.geometry.transforms import X, Z, rigid, to_stance
from chois_scene.interaction.adapter import TimelineConditions
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.conditions import MASKABLE, WIDTHS, conditions_of, mask_of, masked
from chois_scene.interaction.manner import MANNERS
from chois_scene.interaction.sampling import Sampling


def sampled(denoiser, timeline, skeleton, manner=None):
    noise = torch.Generator().manual_seed(0)
    return sample_motion(denoiser, timeline, skeleton, noise, Sampling(guidance=()), manner=manner).poses


def weighing(timeline, mass_kg):
    return replace(timeline, entities={name: replace(one, mass_kg=mass_kg) for name, one in timeline.entities.items()})


def walking(*places, targets=(), caption="walk"):
    root = RootPath.through(np.outer(places, X))
    return Timeline((Segment("walk", (root, *targets), caption=caption),))


@pytest.fixture(scope="module")
def carry(room):
    scene = room(box=(1.8, 2), sofa=(6.4, 2, 180))
    return plan("carry the box near the sofa", scene=scene, start=(0.5, 2, 0)).steps[0].timeline


def test_layout_1_is_what_older_models_were_trained_on(lamp_timeline, skeleton):
    first, second = (conditions_of(lamp_timeline, skeleton, layout).frames for layout in (1, 2))
    assert (first.shape[1], second.shape[1]) == (WIDTHS[1], WIDTHS[2]) == (49, 86)
    assert torch.equal(first, TimelineConditions.of(lamp_timeline, skeleton).frames)


def test_a_hidden_grasp_or_mass_leaves_no_trace_in_the_frames(carry, skeleton):
    def rows(timeline, *hidden):
        return masked(conditions_of(timeline, skeleton).frames, mask_of(hidden))

    def lowered(one):
        return replace(one, grasp=replace(one.grasp, palms=one.grasp.palms + 0.1 * Z, tilt=0.5, slide_m=0.0))

    walk, *held = carry.segments
    other = replace(carry, segments=(walk, *(replace(one, constraints=(lowered(one.constraints[0]),)) for one in held)))
    for changed, name in ((other, "grasp"), (weighing(carry, 20.0), "mass")):
        assert not torch.equal(rows(carry), rows(changed))
        assert torch.equal(rows(carry, name), rows(changed, name))
    assert rows(carry, "timing")[0, -len(MASKABLE) :].tolist() == mask_of(["timing", "manner"]).tolist()


def test_the_model_leans_back_under_a_heavy_load(denoiser, room, skeleton):
    """A heavy load is also planned closer, which is what lets the arms reach it from a lean."""

    def planned(mass_kg):
        scene, add = room(sofa=(6.4, 2, 180)), [f"box,at=1.8:2:0,mass={mass_kg}"]
        return plan("carry the box near the sofa", scene=scene, add=add, start=(0.5, 2, 0)).steps[0].timeline

    def lean_deg(timeline):
        poses = sampled(denoiser, timeline, skeleton)[slice(*timeline.handlings[0].transit)]
        ahead, _, up = (to_stance(poses.stances, poses.joints[:, sk.NECK]) - poses.pelvis * Z).T
        return np.degrees(np.arctan2(ahead, up)).mean()

    heavy = planned(20)
    assert lean_deg(heavy) < lean_deg(planned(2)) - 5
    assert lean_deg(heavy) < lean_deg(weighing(heavy, 2.0)) - 2


def test_the_manner_sets_the_cadence(denoiser, skeleton):
    timeline = walking(0, 0.5, *np.arange(1.3, 6, 0.8), 5.8, 5.8)

    def cadence(part):
        poses = sampled(denoiser, timeline, skeleton, part * (np.array(MANNERS) == "cadence"))
        return gait_measures(poses.joints, np.ones(len(poses), bool))["cadence_per_min"]

    assert cadence(0.9) > 1.2 * cadence(-0.9)


def test_the_model_takes_hold_with_no_grasp_given(denoiser, carry, skeleton):
    poses = sampled(denoiser, replace(carry, guessed=frozenset({"grasp"})), skeleton)
    frames = slice(*carry.handlings[0].transit)
    assert np.linalg.norm(poses.palms - carry.paths["box"][:, None, :3], axis=2)[frames].mean() < 0.36


def test_the_model_sits_where_a_seat_is_given(denoiser, skeleton):
    frames, seat = np.arange(90, 151), np.array([-0.3, 0.0, 0.56])
    target = EffectorPose(frames, Effector.PELVIS, rigid(np.eye(3), np.tile(seat, (len(frames), 1))))
    timeline = walking(0, 0, -0.05, -0.3, -0.3, -0.3, targets=[target], caption="sit down, and stand up")
    pelvis = sampled(denoiser, timeline, skeleton).pelvis
    assert pelvis[:20, 2].min() > 0.8
    assert np.linalg.norm(pelvis[frames] - seat, axis=1).mean() < 0.1


def test_the_model_lifts_its_feet_onto_rising_ground(denoiser, skeleton):
    places = np.arange(-1, 4, 0.05)
    steps = Footholds(points=np.outer(places, X) + np.outer(0.17 * np.ceil((places - 0.6) / 0.3).clip(0, 3), Z))
    timeline = replace(walking(0, 0.25, 0.7, 1.15, 1.6, 1.8, 1.8, caption="walk on the stairs"), terrain=steps)
    toes = sampled(denoiser, timeline, skeleton).joints[:, sk.TOES, 2]
    assert toes[-10:].mean() - toes[:10].mean() == pytest.approx(0.51, abs=0.08)
