"""The actions that go nowhere, from the sentence to the stored run."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, InputError, plan, run
from chois_scene.body.skeleton import ANKLES, PELVIS, TOES, WRISTS
from chois_scene.core.phases import Phase


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    words = "wait 1 second, pick up the box and wait 2 seconds"
    return run(words, start=(5.5, 2.5, 90), out=tmp_path_factory.mktemp("held") / "run")


def test_a_wait_lasts_as_long_as_asked_and_stays_put(held):
    motion = held.motion
    assert held.passed and [step["frames"] for step in held.record["steps"]][::2] == [31, 61]
    for step in (0, 2):
        assert (motion.phase[motion.step == step] == Phase.WAIT).all()
        joints = motion.joints[motion.step == step]
        assert np.ptp(joints[:, TOES], axis=0).max(axis=1).min() < 0.02  # the other foot may be set aside
        assert np.linalg.norm((joints[:, PELVIS] - joints[:, ANKLES].mean(axis=1))[:, :2], axis=1).max() < 0.15


def test_what_is_taken_stays_in_the_hands_through_a_wait(held):
    motion, waiting = held.motion, held.motion.step == 2
    box = motion.object_poses[:, 0, :3, 3]
    assert box[waiting, 2].min() > box[0, 2] + 0.5
    assert motion.hand_contact[waiting].all() and (motion.held_object[waiting] == 0).all()
    in_box = (
        np.linalg.inv(motion.object_poses[waiting]) @ np.insert(motion.joints[waiting][:, WRISTS], 3, 1, 2)[..., None]
    )
    assert np.ptp(in_box, axis=0).max() < 0.005
    assert np.linalg.norm(np.diff(box[-100:], 2, axis=0), axis=1).max() < 0.005  # no jump where the steps join


def test_the_run_is_planned_again_alike_exported_and_reported(held, cli):
    assert plan(plan=held.folder).to_json()["steps"] == held.record["steps"]
    assert cli("export", held.folder, "run.glb").exit_code == 0
    (folder,) = json.loads(cli("evaluate", held.folder, "--out", "report", "--json").stdout)["folders"]
    assert folder["outcomes"] == {"passed": 1}


def test_a_waits_seconds_can_be_edited_and_are_rounded(held):
    edited = json.loads(json.dumps(held.record))
    edited["steps"][0]["seconds"] = 3.6
    again = plan(plan=edited).to_json()["steps"]
    assert [step["frames"] for step in again] == [121, *(step["frames"] for step in held.record["steps"][1:])]


def test_with_no_start_a_wait_is_in_the_open(room):
    stance = plan("wait", scene=room(sofa=(2, 2))).steps[0].end
    assert_allclose(stance[:2], [4.75, 2], atol=0.4)


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ({"action": "wait"}, "`seconds` is missing"),
        ({"action": "wait", "seconds": 2, "object": "box"}, "A wait has no `object`"),
        ({"action": "take", "object": "box", "goal": [1, 1]}, "A take has no `goal`"),
        ({"action": "walk", "goal": [3, 2], "mass": 2}, "moves nothing"),
    ],
)
def test_a_field_that_an_action_lacks_or_needs_is_named(apartment, step, complaint):
    with pytest.raises(InputError, match=complaint):
        plan(plan={"steps": [step]}, scene=apartment)


def test_full_hands_and_a_heavy_thing_are_refused(room):
    scene = room(box=(2, 2), stool=(4, 1), sofa=(6.4, 2, 180))
    with pytest.raises(ImpossibleError, match=r"Step 2: .*still holding 'box'"):
        plan("take the box, then carry the stool to the sofa", scene=scene)
    with pytest.raises(ImpossibleError, match="too heavy"):
        plan("pick up the sofa", scene=scene)


def test_an_opening_wait_is_where_the_next_step_starts(room):
    scene = room(door_m=0.2, box=(1, 1), stool=(2.5, 3.3), bin=(1, 3))  # the roomiest floor is shut off
    wait, push = plan("wait, then carry the box to the stool", scene=scene).steps
    assert wait.end[0] < 3.4
    assert_allclose(wait.end, push.timeline.root[0], atol=1e-3)


def test_saved_steps_are_read_without_their_stamps_and_a_wait_is_never_taken_on_trust(held):
    def edited(change):
        record = json.loads(json.dumps(held.record))
        change(record)
        return plan(plan=record).to_json()["steps"]

    assert edited(lambda record: [step.pop("stamp") for step in record["steps"]]) == held.record["steps"]
    with pytest.raises(InputError, match="`waypoints` of a wait cannot steer it"):
        edited(lambda record: record["steps"][2]["waypoints"].pop())
    with pytest.raises(InputError, match="cannot stand"):
        edited(lambda record: record.update(start=[1, 0.5, 0]))
