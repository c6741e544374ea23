"""The scene term, on a plan into whose way something has been put."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import collision_spheres
from chois_scene.body.fingers import finger_ends, with_fingers
from chois_scene.checks.limits import AIMS
from chois_scene.checks.measures import spheres_in_object
from chois_scene.core.constraints import RootPath
from chois_scene.core.timeline import Segment, Timeline
from chois_scene.geometry.transforms import Y, about, transform
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.estimate import PosedEstimate
from chois_scene.interaction.features import Features, Planned
from chois_scene.interaction.guidance import GuidanceContext, clear_of_scene, guided
from chois_scene.interaction.sampling import Sampling
from chois_scene.interaction.surroundings import Surroundings
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.obstacles import Obstacles
from chois_scene.scenes.scene import Instance, Scene


def surroundings(timeline, *blocks):
    walls = [Instance(f"wall_{k}", "wall", (block(*spans, WHITE),)) for k, spans in enumerate(blocks)]
    scene = Scene("hall", (Instance("floor", "floor", (block((-9, 19), (-9, 19), (-0.1, 0), WHITE),)), *walls))
    return Surroundings.of(collision_spheres(bundled_body()), scene, timeline)


def sample(denoiser, timeline, around, *terms):
    generator, skeleton = torch.Generator().manual_seed(0), bundled_body().skeleton
    return sample_motion(denoiser, timeline, skeleton, generator, Sampling(guidance=terms), around=around)


@pytest.fixture(scope="module")
def walk():
    return Timeline((Segment("walk", (RootPath.through(np.outer([0, 0.3, 1.0, 1.7, 2.0], [1, 0, 0])),)),))


@pytest.mark.parametrize("side", [1, -1])
def test_an_arm_is_drawn_in_to_pass_a_cupboard(denoiser, walk, side):
    around = surroundings(walk, ((0.7, 1.3), sorted((0.2 * side, 0.8 * side)), (0, 1.1)))
    without, within = (
        100 * around.depths(sample(denoiser, walk, around, *terms).poses, around.spheres).max()
        for terms in ([], ["scene"])
    )
    assert within < AIMS["flesh_scene_cm"] < without / 2


def test_with_nothing_near_the_term_changes_nothing(denoiser, walk):
    around = surroundings(walk, ((0.7, 1.3), (0.8, 1.4), (0, 1.1)))
    without, within = (sample(denoiser, walk, around, *terms).poses.joints for terms in ([], ["scene"]))
    assert (without == within).all()


def test_a_finger_bends_rather_than_enter_a_wall(denoiser, walk):
    poses = sample(denoiser, walk, None).poses
    free = with_fingers(poses, [])
    tips = finger_ends(free)[:30, 0].reshape(-1, 3)
    x, y, z = tips[tips[:, 2].argmin()]
    around = surroundings(walk, ((x - 0.1, x + 0.1), (y - 0.1, y + 0.1), (0, z + 0.025)))
    bent = with_fingers(poses, [], around.finger_depths)
    assert around.finger_depths(free)[:30].max() == pytest.approx(0.025, abs=0.006)
    assert around.finger_depths(bent)[:30].max() < 0.012
    assert (bent.rotations[:, sk.FINGER_JOINTS[1]] == free.rotations[:, sk.FINGER_JOINTS[1]]).all()
    assert (bent.rotations[:, : sk.BODY_JOINTS] == poses.rotations).all()


def test_the_low_base_of_a_lamp_is_in_the_way_and_a_rug_is_not():
    base, pole, rug = (
        block(*spans, WHITE)
        for spans in (((0, 0.4), (0, 0.4), (0, 0.03)), ((0, 0.02), (0, 0.02), (0, 1.5)), ((1, 2), (0, 1), (0, 0.03)))
    )
    floor = Instance("floor", "floor", (block((-3, 3), (-3, 3), (-0.1, 0), WHITE),))
    scene = Scene("hall", (floor, Instance("lamp", "lamp", (base, pole)), Instance("pad", "pad", (rug,))))
    gaps = Obstacles(scene).surface_near(np.zeros((1, 2)), 3.0).tree.query([[0.3, 0.3, 0.03], [1.5, 0.5, 0.03]])[0]
    assert gaps[0] < 0.02 < 1 < gaps[1]


@pytest.fixture(scope="module")
def pulling(denoiser, lamp_timeline):
    first = lamp_timeline.handlings[0].contact.first
    window = slice(first + 40, first + 52)
    return window, Features.of(sample(denoiser, lamp_timeline, None)[window], Planned.of(lamp_timeline, window))


def after_the_term(denoiser, timeline, window, features, around):
    skeleton, standardiser = bundled_body().skeleton, denoiser.features
    context = GuidanceContext.of(timeline, skeleton, window, features.pelvis, around)
    moved = Features.unpack(
        standardiser.undo(guided(standardiser(features.pack()), 0, standardiser, context, ["scene"]))
    )
    before, after = (
        clear_of_scene(PosedEstimate(one.pack().T, context.rig), context).errors for one in (features, moved)
    )
    assert after.sum() < 0.2 * before.sum()
    return (one.motion(Planned.of(timeline, window), skeleton) for one in (features, moved))


def test_body_and_object_are_moved_out_of_each_other(denoiser, lamp_timeline, lamp_shape, pulling):
    def depth_cm(motion):
        return spheres_in_object(motion.poses, motion.object_poses, lamp_shape, around.spheres)["flesh_object_cm"]

    (window, features), around = pulling, surroundings(lamp_timeline)
    origin = torch.tensor([0, 0, lamp_shape.rest_height_m]).float()
    for angle in np.arange(0.01, 0.5, 0.01):  # tipped about its foot, into the head
        tip = torch.tensor(about(Y, -angle)).float()
        shift = features.object_shift + tip @ origin - origin
        near = replace(features, object_shift=shift, object_tilt=tip @ features.object_tilt)
        motion = near.motion(Planned.of(lamp_timeline, window), bundled_body().skeleton)
        if (depth := depth_cm(motion)) > 4:
            break
    _, after = after_the_term(denoiser, lamp_timeline, window, near, around)
    assert depth_cm(after) < 2.5 < depth


def test_an_object_that_has_strayed_through_a_ceiling_comes_back_on_the_plans_side(denoiser, lamp_timeline, pulling):
    (window, features), shape = pulling, lamp_timeline.entities["lamp"].shape
    x, y = lamp_timeline.paths["lamp"][window.start, :2]
    ceiling = shape.height_m + 0.05
    around = surroundings(lamp_timeline, ((x - 1, x + 1), (y - 1, y + 1), (ceiling, ceiling + 0.01)))
    raised = replace(features, object_shift=torch.tensor([0, 0, 0.1]).expand(12, 3))
    raised = replace(raised, object_tilt=torch.eye(3).expand(12, 3, 3))
    before, after = after_the_term(denoiser, lamp_timeline, window, raised, around)
    assert transform(after.object_poses, shape.points)[..., 2].max() < ceiling
    assert transform(before.object_poses, shape.points)[..., 2].max() > ceiling + 0.04


def test_the_surroundings_hold_what_the_far_end_of_a_long_load_could_meet(room):
    table = room(table=(0, 0))["table"]
    long_table = table.transformed(np.array([[1.5, 0, 0, 2.5], [0, 0.8, 0, 2.5], [0, 0, 1, 0], [0, 0, 0, 1]]))

    scene = room(box=(1.5, 1), stool=(6.5, 2)).with_instance(long_table)
    timeline = chois_scene.plan("two people carry the table near the stool", scene=scene).steps[0].timeline
    around = Surroundings.of(collision_spheres(bundled_body()), scene, timeline)
    places = transform(timeline.tracks["table"][::3], timeline.entities["table"].shape.probes)
    near = around.obstacles.surface_near(timeline.root[::10, :2], 10.0).touches(places, 0.35)
    assert near.any()
    assert (around.surface.touches(places, 0.35) == near).all()
