from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

from chois_scene.body.footsteps import SOLE_M, SampledGait, footsteps
from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.body.treading import Treads
from chois_scene.checks.footing import feet_moved
from chois_scene.checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures
from chois_scene.checks.measures import body_measures
from chois_scene.core.grasps import WALK
from chois_scene.core.timeline import Timeline
from chois_scene.geometry.terrain import FLAT, HeightMap
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.cleanup import clean_up
from chois_scene.interaction.sampling import Sampling
from chois_scene.planning.search.pacing import pace
from chois_scene.planning.skills.walk import segment

ALONG = np.arange(0, 6, 0.01)


def ground(floors, tops=None):
    tops = floors if tops is None else tops
    return HeightMap(origin=np.zeros(2), cell_m=0.01, tops=tops[:, None], floors=floors[:, None])


def walk_across(terrain):
    path = np.outer(np.linspace(0.2, 5.8, 80), [1, 0, 0])
    return Timeline((segment(pace(path, replace(WALK, terrain=terrain))),), terrain=terrain)


def steps_across(terrain):
    return footsteps(walk_across(terrain).root, terrain)


def test_guidance_puts_the_models_feet_on_the_treads_and_a_check_says_if_it_has_not(denoiser, skeleton):
    timeline = walk_across(ground(0.17 * np.ceil((ALONG - 2) / 0.29).clip(0, 4)))

    def measures(sampled):
        cleaned = clean_up(sampled, timeline).poses
        return body_measures(cleaned, timeline.terrain) | feet_moved(sampled.poses, cleaned, timeline)

    guided, free = (
        sample_motion(denoiser, timeline, skeleton, torch.Generator().manual_seed(0), sampling)
        for sampling in (Sampling(), Sampling(guidance=()))
    )
    gliding = replace(free.poses, rotations=np.repeat(free.poses.rotations[:1], len(free), axis=0))
    assert not failures(measures(guided), DRAFT_LIMITS)
    assert measures(guided)["foot_moved_cm"] < 0.7 * measures(free)["foot_moved_cm"]
    assert "foot_moved_cm" in failures(measures(replace(free, poses=gliding)), DRAFT_LIMITS)


@pytest.mark.parametrize(("rise", "going"), [(0.17, 0.29), (-0.17, 0.29), (0.22, 0.18), (-0.22, 0.18)])
def test_feet_take_turns_on_every_tread_of_a_flight(rise, going):
    (steps,) = steps_across(ground(rise * np.ceil((ALONG - 2) / going).clip(0, 8)))
    assert all(one.side != then.side and one.lands < then.lands < one.lifts for one, then in pairwise(steps))
    treads = [round(one.height_m / rise) for one in steps]
    assert [tread for tread in treads if 0 < tread < 8] == [*range(1, 8)]


def test_a_sill_is_stepped_over_and_a_wall_is_not():
    sill = (ALONG > 3) & (ALONG < 3.2)
    (steps,) = steps_across(ground(0 * ALONG, 0.17 * sill))
    assert steps[0].stance[0] < 3 < steps[-1].stance[0]
    assert all(one.stance[0] + SOLE_M[-1] < 3.01 or one.stance[0] + SOLE_M[0] > 3.19 for one in steps)
    assert steps_across(ground(0.5 * (ALONG > 3))) == [[]]
    assert steps_across(FLAT) == steps_across(ground(0.03 * (ALONG > 3))) == []


@pytest.mark.parametrize(
    ("x", "z", "failed"),
    [
        (3.3, 0.2, []),
        (2.5, 0.0, []),
        (2.9, 0.0, ["foot_float_cm", "foot_sunk_cm"]),
        (2.83, 0.2, ["foot_overhang_pct"]),
        (2.5, 0.2, ["foot_float_cm"]),
    ],
)
def test_checks_find_a_foot_in_a_riser_on_an_edge_or_in_the_air(skeleton, x, z, failed):
    rotations = np.tile(np.eye(3), (20, 22, 1, 1))
    rotations[:, 0] = UPRIGHT
    poses = Poses(skeleton, np.zeros((20, 3)), rotations)
    _, _, toe_z = poses.joints[0, 10]
    poses = replace(poses, pelvis=poses.pelvis + [x - poses.joints[0, 7, 0], 0, z + skeleton.toe_height_m - toe_z])
    assert failures(body_measures(poses, ground(0.2 * (ALONG > 2.97))), FINAL_LIMITS) == failed


@pytest.mark.parametrize("span_m", [(0.2, 5.8), (2.8, 5.8), (0.2, 3.5)])
def test_both_feet_swing_over_a_sill_also_from_or_to_a_stand_beside_it(span_m):
    terrain = ground(0 * ALONG, 0.17 * ((ALONG > 3.0) & (ALONG < 3.25)))
    path = np.outer(np.linspace(*span_m, 80), [1, 0, 0])
    root = Timeline((segment(pace(path, replace(WALK, terrain=terrain))),), terrain=terrain).root
    treads = Treads.along(root, terrain, 1.0)
    assert treads.hurdling.any(axis=0).all()
    under = terrain.height(treads.stances[..., None, :2] + np.outer(SOLE_M, [1, 0])).max(axis=-1)
    assert (treads.heights >= under - 0.02)[treads.down | treads.swinging].all()


@pytest.mark.parametrize("mirrored", [False, True])
def test_footsteps_keep_in_step_with_a_sampled_gait_whichever_foot_leads(mirrored):
    terrain = ground(0 * ALONG, 0.17 * ((ALONG > 3.0) & (ALONG < 3.25)))
    root = walk_across(terrain).root
    ankles = Treads.along(root, terrain, 1.0, lead_in=True).stances * [1, 1, 0]
    ankles = ankles[:, ::-1] * [1, -1, 0] if mirrored else ankles
    (steps,) = footsteps(root, terrain, gait=SampledGait(ankles, len(root)))
    misses = [one.stance[:2] - ankles[(one.lands + one.lifts) // 2, one.side, :2] for one in steps]
    assert len(steps) >= 4 and np.abs(misses).max() < 0.08
