from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.motion.rotations import Z, about, rigid, transform


def check_step(scene, step):
    """Measures from points alone that the way is clear and ends by the landmark. Returns the placed points."""
    moved = scene[step.step.object]
    schedule = step.schedule(moved.shape)
    assert_allclose(step.waypoints.object[0, :3], moved.position)
    others = np.concatenate([one.points for one in scene.instances if one is not moved])
    others = others[(others[:, 2] > 0.04) & (others[:, 2] < 1.75)]
    assert cKDTree(others[:, :2]).query(schedule.person[:, :2])[0].min() > 0.12
    placed = transform(schedule.object_poses[-1], moved.shape.points)
    assert scene[step.step.landmarks[0]].tree.query(placed)[0].min() < 0.5
    return placed


def test_waypoints_are_30_frames_apart_from_the_object_to_the_goal(apartment, lamp_step):
    check_step(apartment, lamp_step)
    record = lamp_step.to_json()
    assert [waypoint["frame"] for waypoint in record["waypoints"]] == list(range(0, record["frames"], 30))
    assert record["waypoints"][-1]["object"] == record["goal"]
    assert np.linalg.norm(record["goal"]["position"] - apartment["lamp"].position) > 2


def test_on_ends_at_the_tables_height(apartment):
    placed = check_step(apartment, plan("put the box on the table", scene=apartment).steps[0])
    assert placed[:, 2].min() == pytest.approx(apartment["table"].bounds[1, 2], abs=0.002)


@pytest.mark.parametrize("degrees", [0, 37, 200])
def test_the_way_through_a_door_is_found_however_the_scene_is_turned(room, degrees):
    scene, turn = (
        room(door_m=0.8, box=(1, 1), sofa=(6.4, 2, 180)),
        rigid(about(Z, np.radians(degrees)), np.array([9.0, -4, 0])),
    )
    scene = replace(scene, instances=tuple(one.transformed(turn) for one in scene.instances))
    step = plan("push the box near the sofa", scene=scene).steps[0]
    placed = check_step(scene, step)
    tracks = transform(step.schedule(scene["box"].shape).object_poses[::3], scene["box"].shape.probes)
    assert scene["wall"].tree.query(tracks)[0].min() > 0.02
    assert placed[:, 2].min() == pytest.approx(0, abs=1e-4)


def test_a_chair_comes_out_from_under_its_table(room):
    scene = room(table=(2, 2), chair=(2.35, 2, 180), sofa=(6.4, 2, 180))
    check_step(scene, plan("carry the chair near the sofa", scene=scene).steps[0])


def test_an_instance_that_already_meets_the_relation_is_passed_over(room):
    scene = room(box=(5.5, 2), box_2=(1.5, 2), sofa=(6.4, 2, 180))
    assert plan("move the box near the sofa", scene=scene).steps[0].step.object == "box_2"


def test_the_same_seed_gives_the_same_plan_and_another_seed_another(room):
    scene = room(bin=(2, 2), sofa=(6.4, 2, 180))
    first, again, other = (plan("carry the bin to the sofa", scene=scene, seed=seed).to_json() for seed in (1, 1, 2))
    assert first == again != other


def test_the_person_starts_where_told(room):
    scene = room(bin=(2, 2), sofa=(6.4, 2, 180))
    assert plan("carry the bin to the sofa", scene=scene, start="4, 1, 90").to_json()["start"] == {
        "position": [4, 1],
        "heading": 90,
    }
    with pytest.raises(InputError, match="cannot stand"):
        plan("carry the bin to the sofa", scene=scene, start=(6.4, 2))


@pytest.mark.parametrize(
    ("instruction", "door_m", "cause"),
    [
        ("push the box near the sofa", 0.3, "no way"),
        ("push the sofa near the box", None, "too heavy"),
        ("push the bin near the sofa", None, "already near"),
        ("push the box on the sofa", None, "Say 'carry'"),
    ],
)
def test_what_cannot_be_done_says_why(room, instruction, door_m, cause):
    with pytest.raises(ImpossibleError, match=cause):
        plan(instruction, scene=room(door_m, box=(1, 1), bin=(5.6, 2), sofa=(6.4, 2, 180)))
