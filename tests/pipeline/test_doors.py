import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import chois_scene
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.checks.links import link_measures
from chois_scene.core.joints import Joint
from chois_scene.core.phases import Phase
from chois_scene.core.world import WorldState
from chois_scene.errors import ImpossibleError, InputError
from chois_scene.geometry.transforms import X, Z, rigid
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.scenes.door_leaves import hung_leaf
from chois_scene.scenes.furniture import STEEL, WHITE, block
from chois_scene.scenes.links import clear_of_sweeps, is_shut, is_wide_open
from chois_scene.scenes.scene import Instance


@pytest.fixture(scope="module")
def two_rooms(room):
    """With a shut door between them, hinged at that y, which opens to the east or to the west."""

    def build(hinge_y=1.55, east=True, **furniture):
        x = 3.55 if east else 3.45
        leaf = hung_leaf("door", (x, hinge_y), (x, 4 - hinge_y), east != (hinge_y < 2))
        return room(0.9, **furniture).with_instance(leaf)

    return build


@pytest.fixture(scope="module")
def chest(room):
    """A chest with one drawer, and a small box on a table."""
    sides = [block((0.5, 1.0), y, (0, 0.95), WHITE) for y in ((1.68, 1.7), (2.3, 2.32))]
    body = Instance("chest", "chest", (*sides, block((0.5, 1.0), (1.7, 2.3), (0.93, 0.95), WHITE)), fixed=True)
    walls = [block(x, (1.71, 2.29), (0.76, 0.92), WHITE) for x in ((0.52, 0.53), (0.98, 1.0))]
    walls += [block((0.52, 1.0), y, (0.76, 0.88), WHITE) for y in ((1.71, 1.72), (2.28, 2.29))]
    parts = (
        *walls,
        block((0.52, 1.0), (1.71, 2.29), (0.75, 0.76), WHITE),
        block((1.0, 1.03), (1.95, 2.05), (0.83, 0.85), STEEL),
    )
    joint = Joint(True, np.zeros(3), X, 0.4, parent="chest")
    scene = room(table=(3, 1)).with_instance(body)
    scene = scene.with_instance(Instance("drawer", "chest drawer", parts, fixed=True, front=0.0, joint=joint))
    top = scene["table"].bounds[1, 2]
    return scene.with_instance(Instance("cup", "cup", (block((2.7, 2.77), (1.3, 1.37), (top, top + 0.08), WHITE),)))


def actions(plan):
    return [(one.step.action, one.step.object) for one in plan.steps]


def ending(scene, plan):
    state = WorldState()
    for step in plan.steps:
        state = state.after(step.timeline)
    return scene.at(state), state


@pytest.mark.parametrize(("hinge_y", "east"), [(1.55, True), (2.45, True), (1.55, False), (2.45, False)])
def test_a_shut_door_on_the_way_is_pushed_or_pulled_open_unasked(two_rooms, hinge_y, east):
    scene = two_rooms(hinge_y, east, sofa=(6.4, 2, 180))
    plan = chois_scene.plan("walk to the sofa", scene=scene, start=(1.5, 2))
    after, state = ending(scene, plan)
    assert actions(plan) == [("open", "door"), ("walk", None)]
    assert is_wide_open(after["door"]) and (after["door"].position[0] > 3.5) == east
    assert state.stance[0] > 4.5
    assert "'door' is opened first" in " ".join(plan.warnings)


def test_a_door_that_is_not_on_the_way_changes_nothing(two_rooms, room):
    furniture = {"sofa": (0.6, 2), "stool": (2, 3.3)}
    plans = [
        chois_scene.plan("walk to the sofa", scene=one, start=(2, 1))
        for one in (two_rooms(**furniture), room(0.9, **furniture))
    ]
    assert_allclose(*(plan.steps[0].timeline.root for plan in plans), atol=0.02)


def test_a_load_is_put_down_to_open_a_door_and_is_taken_again(two_rooms):
    scene = two_rooms(sofa=(6.4, 2, 180), box=(1, 1))
    plan = chois_scene.plan("pick up the box, wait 1 second, then walk to the sofa", scene=scene, start=(1, 3))
    assert [action for action, _ in actions(plan)] == ["take", "wait", "carry", "open", "take", "walk"]
    assert [one.entity for one in ending(scene, plan)[1].held] == ["box"]


def test_a_small_thing_stays_in_one_hand_while_the_other_opens(chest):
    plan = chois_scene.plan("pick up the cup and open the drawer", scene=chest, start=(2, 3))
    taking, opening = (one.timeline.handlings[0].grasp.used for one in plan.steps)
    assert (taking == ~opening).all() and ending(chest, plan)[1].in_hand == ["cup"]


def test_of_two_small_things_one_is_put_down_to_open_and_is_taken_again(chest):
    cup = chest["cup"]
    scene = chest.with_instance(replace(cup, name="mug", label="mug").transformed(rigid(np.eye(3), 0.4 * X)))
    plan = chois_scene.plan("take the cup, take the mug and open the drawer", scene=scene, start=(2, 3))
    assert [action for action, _ in actions(plan)] == ["take", "take", "carry", "open", "take"]
    assert sorted(ending(scene, plan)[1].in_hand) == ["cup", "mug"]


def test_a_sweep_is_cleared_and_kept_clear(two_rooms):
    scene = two_rooms(east=False, stool=(3.0, 1.95))
    plan = chois_scene.plan("open the door, then carry the stool to the door", scene=scene, start=(1.5, 2))
    after = ending(scene, plan)[0]
    assert [name for _, name in actions(plan)] == ["stool", "door", "stool"]
    assert not clear_of_sweeps(scene, scene["stool"].pose[None], scene["stool"].shape.points)[0]
    assert clear_of_sweeps(after, after["stool"].pose[None], after["stool"].shape.points)[0]


@pytest.mark.parametrize(("words", "why"), [("close the door", "already shut"), ("open the sofa", "no door or drawer")])
def test_what_cannot_be_opened_or_closed_is_refused(two_rooms, words, why):
    with pytest.raises(ImpossibleError, match=why):
        chois_scene.plan(words, scene=two_rooms(sofa=(6.4, 2, 180)))


def test_a_thing_goes_in_a_drawer_rides_with_it_and_comes_out_again(chest):
    plan = chois_scene.plan("put the cup in the drawer, then put it on the table", scene=chest, start=(2, 3))
    assert [action for action, _ in actions(plan)] == ["open", "carry", "close"] * 2
    closing = plan.steps[2].timeline
    travels = [path[-1] - path[0] for path in (closing.paths["drawer"], closing.rider_paths["cup"])]
    assert_allclose(travels, [[-0.36, 0, 0, 0]] * 2, atol=1e-5)
    assert not plan.steps[5].timeline.riders and is_shut(ending(chest, plan)[0]["drawer"])


@pytest.fixture(scope="module")
def opening(two_rooms):
    scene = two_rooms(east=False)
    return scene, chois_scene.plan("open the door and close it", scene=scene, start=(1.5, 2))


def test_a_plan_file_gives_the_same_strokes_again(opening):
    scene, plan = opening
    again = chois_scene.plan(plan=json.loads(json.dumps(plan.to_json())), scene=scene)
    assert not again.warnings
    for one, other in zip(plan.steps, again.steps, strict=True):
        assert_allclose(one.timeline.root, other.timeline.root, atol=1e-9)
        assert_allclose(one.timeline.paths["door"], other.timeline.paths["door"], atol=1e-9)


def test_an_edited_stroke_is_tested(opening):
    scene, plan = opening
    stored = plan.to_json()
    stored["steps"][0]["waypoints"][-1]["object"]["yaw"] += 20
    with pytest.raises(InputError, match="conflicts with the `joint`"):
        chois_scene.plan(plan=stored, scene=scene)
    stored = plan.to_json()
    stored["steps"][0]["joint"]["stances"][3][0] += 0.5
    with pytest.raises((InputError, ImpossibleError), match="joint"):
        chois_scene.plan(plan=stored, scene=scene)


@pytest.fixture(scope="module")
def opened(opening, make_run):
    scene = opening[0]
    run = make_run("open the door", scene, start=(1.5, 2.0))
    (planned,) = chois_scene.plan(plan=run.folder, scene=scene).steps
    return scene, run, planned.timeline


def test_the_leaf_is_an_object_of_the_run_and_turns_about_its_hinge(opened):
    scene, run, _ = opened
    track, door = run.motion.object_poses[:, 0], scene["door"]
    assert run.passed and list(run.motion.object_names) == ["door"]
    assert_allclose(
        track[:, :3, :3] @ (door.joint.origin - door.position) + track[:, :3, 3] - door.joint.origin, 0, atol=1e-4
    )
    assert abs(track[-1, 1, 0]) > 0.9
    assert not np.isin(run.motion.phase, [Phase.LIFT, Phase.MOVE, Phase.LOWER]).any()


@pytest.mark.parametrize("fault", ["", "handle_slip_cm", "off_joint_cm"])
def test_a_hand_that_lags_behind_the_handle_and_a_leaf_off_its_hinge_are_faults(opened, skeleton, fault):
    scene, run, timeline = opened
    motion = run.motion.part(slice(None), skeleton, ["door"])
    track = motion.tracks["door"]
    if fault == "handle_slip_cm":  # the door is two frames early, so the palm still lies on it
        track = track[np.minimum(np.arange(len(track)) + 2, len(track) - 1)]
    elif fault:
        track = rigid(np.eye(3), 0.012 * Z) @ track
    measures = link_measures(replace(motion, tracks={"door": track}), timeline, scene, "door")
    assert failures(measures, FINAL_LIMITS) == ([fault] if fault else [])


def test_a_report_judges_a_door_by_its_joint_and_not_as_a_load(two_rooms, make_run, tmp_path):
    (tmp_path / "room.glb").write_bytes(scene_glb(two_rooms(east=False, sofa=(5.6, 2, 180))))
    run = make_run("walk to the sofa", str(tmp_path / "room.glb"), start=(2.3, 2.0))
    chois_scene.evaluate(run.folder, tmp_path / "report")
    (row,) = csv.DictReader((tmp_path / "report/runs.csv").read_text().splitlines())
    assert run.passed and list(run.motion.object_names) == ["door"]
    assert float(row["final_limits"]) == 1 and float(row["off_joint_cm"]) < 0.1
