"""Whole errands, judged from their files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import chois_scene
from chois_scene.io.runs.stored import load_sampled
from chois_scene.pipeline.generation import LEAD_IN

FIVE_STEPS = (
    "Push the coffee table to the shelf and carry the box to the kitchen table. Pull the lamp near the tv. "
    "Then put the box on the coffee table, and walk to the bed."
)
HOME = "data/scenes/homes/2-bedroom-apartment.glb"


@pytest.fixture(scope="module")
def errand(tmp_path_factory):
    return chois_scene.run(FIVE_STEPS, out=tmp_path_factory.mktemp("errand") / "run")


def test_five_steps_of_over_a_minute_pass_the_checker(errand, judge):
    assert errand.passed
    assert len(errand.motion.joints) > 60 * 30
    assert [step["object"] for step in errand.record["steps"]] == ["coffee_table", "box", "lamp", "box", None]
    assert judge.shortfalls(judge.measure(errand.folder), "draft") == []


def test_each_object_has_one_track_and_moves_only_while_it_is_held(errand):
    motion = errand.motion
    assert motion.object_names.tolist() == [one["name"] for one in errand.record["objects"]]
    moves = np.abs(np.diff(motion.object_poses, axis=0)).max(axis=(2, 3)) > 2e-4
    held = np.maximum(motion.held_object[1:], motion.held_object[:-1])
    assert not (moves & (held[:, None] != np.arange(3))).any()
    for number, step in enumerate(errand.record["steps"][:4]):
        first, last = np.add([step, *step["later_holds"]][-1]["contact_frames"], step["first_frame"])
        thing = motion.object_names.tolist().index(step["object"])
        assert set(motion.held_object[first : last + 1]) == {thing}
        assert set(motion.step[step["first_frame"] : last]) == {number}
        assert_allclose(motion.object_poses[last, thing, :3, 3], step["goal"]["position"], atol=1e-3)


def test_there_is_no_cut_between_steps(errand):
    for tracks in (errand.motion, load_sampled(errand)):
        jolt = np.linalg.norm(np.diff(tracks.joints[:, :22], 2, axis=0), axis=2).max(axis=1)
        for step in errand.record["steps"][1:]:
            made_again = step["first_frame"] + LEAD_IN.start + 1
            assert jolt[made_again - 2 : step["first_frame"] + 5].max() < np.percentile(jolt, 99.5)


def test_three_steps_in_a_real_home_pass_the_checker(shared, judge, tmp_path):
    words = "carry the chair next to the sofa, turn it to face the bookcase, then carry the box to the bed"
    run = chois_scene.run(words, scene=shared / HOME, add="box", out=tmp_path)
    assert run.passed
    assert run.record["steps"][0]["object"] == run.record["steps"][1]["object"]
    assert judge.shortfalls(judge.measure(tmp_path, shared / HOME), "draft") == []


def test_a_runs_own_plan_gives_the_same_motion(headline_run, tmp_path):
    again = chois_scene.run(plan=headline_run.folder, out=tmp_path)
    assert_array_equal(again.motion.joints, headline_run.motion.joints)
    assert_array_equal(again.motion.object_poses, headline_run.motion.object_poses)
