from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree

from chois_scene import ImpossibleError, InputError, load_scene, plan
from chois_scene.core.constraints import EntityPath, RootPath
from chois_scene.geometry.transforms import X, Z, about, rigid, transform, turn_xy
from chois_scene.io.plans.writing import step_json
from chois_scene.planning.navmesh.pathfinders import pathfinder_for
from chois_scene.planning.search.lattice import Lattice
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


def check_step(scene, step):
    """Measures from points alone that the way is clear and ends by the landmark. Returns the placed points."""
    moved = scene[step.step.object]
    timeline = step.timeline
    assert_allclose(timeline.paths[moved.name][0, :3], moved.position)
    others = np.concatenate([one.points for one in scene.instances if one is not moved])
    others = others[(others[:, 2] > 0.04) & (others[:, 2] < 1.75)]
    assert cKDTree(others[:, :2]).query(timeline.root[:, :2])[0].min() > 0.12
    placed = transform(timeline.tracks[moved.name][-1], moved.shape.points)
    assert scene[step.step.landmarks[0]].cloud.tree.query(placed)[0].min() < 0.5
    return placed


def test_waypoints_are_30_frames_apart_from_the_object_to_the_goal(apartment, lamp_step):
    check_step(apartment, lamp_step)
    record = step_json(lamp_step)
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
    tracks = transform(step.timeline.tracks["box"][::3], scene["box"].shape.probes)
    assert scene["wall"].cloud.tree.query(tracks)[0].min() > 0.02
    assert placed[:, 2].min() == pytest.approx(0, abs=1e-4)


def test_a_chair_comes_out_from_under_its_table(room):
    scene = room(table=(2, 2), chair=(2.35, 2, 180), sofa=(6.4, 2, 180))
    check_step(scene, plan("carry the chair near the sofa", scene=scene).steps[0])


def test_an_object_that_cannot_be_moved_as_asked_from_where_it_is_is_taken_hold_of_twice(room):
    scene = room(table=(2, 2), stool=(2.25, 2), sofa=(6.4, 2, 180))
    step = plan("carry the stool near the sofa", scene=scene).steps[0]
    check_step(scene, step)
    first, second = step.timeline.handlings
    assert (first.grasp.hold.name, second.grasp.hold.name) == ("pull", "carry")
    for before, after in pairwise(step.timeline.constraints(RootPath)):
        assert_allclose(after.stances[0], before.stances[-1], atol=1e-9)
    for before, after in pairwise(step.timeline.constraints(EntityPath)):
        assert_allclose(after.poses[0], before.poses[-1], atol=1e-9)
    assert step_json(step)["later_holds"][0]["contact_frames"][0] > step_json(step)["contact_frames"][1]


def test_what_fits_no_way_is_refused_without_a_search_for_a_path(room, monkeypatch):
    monkeypatch.delattr(Lattice, "search")
    with pytest.raises(
        ImpossibleError, match=r"wide enough for the person and the object \(at [23]\..,[12]\.., by 'wall'"
    ):
        plan("push the table near the sofa", scene=room(door_m=0.7, table=(1.5, 2), sofa=(6.4, 2, 180)))


def test_an_object_is_drawn_out_carried_and_slid_in(room):
    scene = room(table=(1.5, 2), stool=(1.75, 2), table_2=(5.5, 2))
    step = plan('carry the stool under "table_2"', scene=scene).steps[0]
    check_step(scene, step)
    assert [one.grasp.hold.name for one in step.timeline.handlings] == ["pull", "carry", "push"]


def with_gap(scene, gap_m, height_m):
    """Low blocks across the room at x = 3.5, with a gap at y = 2."""
    spans = (0, 2 - gap_m / 2), (2 + gap_m / 2, 4)
    parts = tuple(block((3.0, 4.0), y, (0, height_m), WHITE) for y in spans)
    return scene.with_instance(Instance("slab", "slab", parts, fixed=True))


@pytest.mark.parametrize("instruction", ["walk to the sofa", "carry the box near the sofa"])
def test_a_gap_too_narrow_to_walk_through_is_passed_sideways(room, instruction):
    scene = with_gap(room(box=(1, 1), sofa=(6.4, 2, 180)), 0.34, 0.4)
    found = plan(instruction, scene=scene, start=(1.5, 3))
    root = found.steps[0].timeline.root
    assert np.abs(np.cos(root[np.abs(root[:, 0] - 3.5) < 0.4, 2])).max() < 0.4
    assert plan(plan=found.to_json(), scene=scene).to_json()["steps"] == found.to_json()["steps"]


def test_a_chair_is_held_high_to_pass_a_bed(room):
    scene = with_gap(room(chair=(1.5, 2), sofa=(6.4, 2, 180)), 0.38, 0.66)
    step = plan("carry the chair near the sofa", scene=scene).steps[0]
    check_step(scene, step)
    over = step.timeline.tracks["chair"][np.abs(step.timeline.root[:, 0] - 3.5) < 0.4]
    assert scene["chair"].shape.lowest(over).min() > 0.66


def test_an_object_goes_back_to_its_place_against_a_wall(room):
    scene = room(door_m=0.8, box=(1, 1))
    goal = 3.45 - scene["box"].size[:2].min() / 2, 0.8
    found = plan("move the box", scene=scene, goal=goal)
    assert 0 < np.linalg.norm(found.steps[0].end[:2] - goal) < 0.1 and "cm from its goal" in found.warnings[0]
    assert not plan("move the box", scene=scene, goal=(2.5, 2)).warnings


def test_a_goal_leaves_the_doorway_open(room):
    scene = room(door_m=0.8, box=(1, 1), bin=(3.2, 2.75))
    placed = check_step(scene, plan("carry the box near the bin", scene=scene).steps[0])
    assert np.linalg.norm(placed[:, :2] - [3.45, 2], axis=1).min() > 0.35


def test_a_point_stands_in_for_a_landmark_on_the_floor_or_on_furniture(room):
    scene = room(box=(1, 1), table=(5, 2))
    for goal, height in (((3, 3), 0), ((4.85, 2), scene["table"].size[2])):
        position = plan("carry the box", scene=scene, goal=goal).to_json()["steps"][0]["goal"]["position"]
        assert_allclose(position, [*goal, scene["box"].position[2] + height], atol=0.002)


def test_an_unusable_goal_is_blamed(room):
    scene = room(box=(1, 1), sofa=(6.4, 2, 180))
    with pytest.raises(InputError, match="no floor under the goal"):
        plan("push the box", scene=scene, goal="100,100")
    with pytest.raises(ImpossibleError, match=r"no free place for it there \(at 6.4,2.0, by 'sofa'"):
        plan("push the box", scene=scene, goal="6.4,2")
    with pytest.raises(ImpossibleError, match="that is also near 'sofa'"):
        plan("push the box near the sofa", scene=scene, goal="3,2")


def test_a_looser_match_is_taken_with_a_warning(room):
    planned = plan("push the table to the sofa", scene=room(table=(5.2, 2), coffee_table=(2, 2), sofa=(6.4, 2, 180)))
    assert planned.steps[0].step.object == "coffee_table"
    assert "'coffee_table' was taken for 'table'" in planned.warnings[0]


def test_a_loaded_scene_takes_no_reading_options(apartment):
    with pytest.raises(InputError, match="'storey' to load_scene"):
        plan("put the box on the table", scene=apartment, storey=1)


def test_a_walk_ends_facing_its_landmark(room):
    step = plan("walk to the sofa", scene=room(door_m=0.8, sofa=(6.4, 2, 180)), start=(1, 1)).to_json()["steps"][0]
    assert (step["object"], step["hold"], step["waypoints"][0]["person"]["position"]) == (None, None, [1, 1])
    x, y, _ = step["goal"]["position"]
    ahead = np.array([x, y]) + 0.8 * turn_xy(X[:2], np.radians(step["goal"]["yaw"]))
    assert 5.95 < ahead[0] < 6.85 and 1 < ahead[1] < 3


def test_a_navmesh_gives_the_route(shared, monkeypatch):
    scene = load_scene(shared / "data/scenes/replica_cad/configs/scenes/apt_0.scene_instance.json")
    asked = []

    def pathfinder(start, end):
        asked.append(pathfinder_for("navmesh", scene)(start, end))
        return asked[-1]

    def planned_with(finder):
        monkeypatch.setattr("chois_scene.pipeline.parsing.pathfinder_for", lambda *_: finder)
        return plan("carry the box near the sofa", scene=scene, add="box", planner="navmesh").steps[0]

    assert np.linalg.norm(planned_with(pathfinder).end[:2] - asked[-1][-1]) < 2.5
    with pytest.raises(ImpossibleError, match="the navmesh has no way"):
        planned_with(lambda start, end: None)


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
        ("put the box on the floor", None, "already on"),
        ("push the box on the sofa", None, "Say 'carry'"),
    ],
)
def test_what_cannot_be_done_says_why(room, instruction, door_m, cause):
    with pytest.raises(ImpossibleError, match=cause):
        plan(instruction, scene=room(door_m, box=(1, 1), bin=(5.6, 2), sofa=(6.4, 2, 180)))
