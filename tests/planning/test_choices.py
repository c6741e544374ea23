"""Among plans that would all pass, the one that a person would choose."""

import numpy as np
import pytest

from chois_scene import plan
from chois_scene.geometry.transforms import transform, turn_xy


def holds_of(instruction, scene, **options):
    """Each hold's name, and how far it takes the object."""
    timeline = plan(instruction, scene=scene, **options).steps[0].timeline
    ends = ((one, timeline.paths[one.entity][one.span][[0, -1], :2]) for one in timeline.handlings)
    return [(one.grasp.hold.name, np.linalg.norm(last - first)) for one, (first, last) in ends]


def placed_box(instruction, scene, seed=0):
    """Its points, and its turn in degrees."""
    timeline = plan(instruction, scene=scene, seed=seed).steps[0].timeline
    return transform(timeline.tracks["box"][-1], scene["box"].shape.points), np.degrees(timeline.paths["box"][-1, 3])


@pytest.mark.parametrize("verb", ["carry", "move"])
def test_a_low_object_is_carried_and_slid_only_the_last_stretch(room, verb):
    (first, carried_m), (_, slid_m) = holds_of(f"{verb} the box under the table", room(box=(6, 2), table=(1.5, 2)))
    assert first == "carry" and carried_m > 3 and slid_m < 1


def test_a_push_that_was_asked_for_goes_all_the_way(room):
    ((hold, slid_m),) = holds_of("push the box under the table", room(box=(6, 2), table=(1.5, 2)))
    assert hold == "push" and slid_m > 3.5


def test_a_heavy_low_object_is_slid_rather_than_carried(room):
    holds = holds_of("move the box under the table", room(table=(1.5, 2)), add="box,mass=22,at=6:2:0")
    assert [hold for hold, _ in holds] == ["push"]


@pytest.mark.parametrize("seed", [0, 1])
def test_a_box_is_left_square_to_the_table_and_wholly_on_it(room, seed):
    points, turn = placed_box("put the box on the table", room(box=(6, 1, 10), table=(2, 2, 32)), seed)
    assert (10 + turn - 32 + 45) % 90 == pytest.approx(45, abs=1)
    half = room(table=(2, 2))["table"].size[:2] / 2
    assert (np.abs(turn_xy(points[:, :2] - 2, np.radians(-32))) < half - 0.02).all()


def test_a_box_is_carried_high_enough_to_go_wholly_on_a_counter(room):
    scene = room(box=(6, 1), counter=(1, 2))
    points, (low, high) = placed_box("put the box on the counter", scene)[0], scene["counter"].bounds
    assert (points[:, :2] > low[:2]).all() and (points[:, :2] < high[:2]).all()


def test_a_box_is_left_square_to_its_landmark_on_the_floor(room):
    turn = placed_box("carry the box near the sofa", room(box=(1, 1, 10), sofa=(5.5, 2, 152)))[1]
    assert (10 + turn - 152 + 45) % 90 == pytest.approx(45, abs=1)


def test_the_plan_says_which_of_several_was_taken(room):
    planned = plan("carry the box near the sofa", scene=room(box=(1, 1), box_2=(3, 2), sofa=(6.4, 2, 180)))
    assert planned.warnings == ("'box_2' was taken for 'box', and not 'box'.",)


def test_a_load_that_nobody_could_carry_is_refused_by_its_mass(cli):
    result = cli("plan", "carry the crate near the sofa", "--add", "crate=box,mass=90")
    assert result.exit_code == 3
    assert "at 90 kg it is too heavy for one person" in " ".join(result.output.split())


def test_a_chair_is_not_left_with_two_legs_over_the_edge(room):
    scene = room(chair=(5, 2), coffee_table=(2, 2))
    edge = scene["coffee_table"].bounds[1, 0]
    timeline = plan("carry the chair onto the coffee table", scene=scene, goal=(edge - 0.1, 2)).steps[0].timeline
    feet = transform(timeline.tracks["chair"][-1], scene["chair"].shape.underside)
    assert (feet[:, 0] > edge).mean() < 0.4


def test_a_low_object_is_pulled_out_no_farther_than_it_takes_to_lift_it(room):
    scene = room(table=(2, 2), stool=(2.25, 2), sofa=(6.4, 2, 180))
    (first, pulled_m), (second, _) = holds_of("carry the stool near the sofa", scene)
    assert (first, second) == ("pull", "carry") and pulled_m < 0.9


def test_what_stands_against_a_bed_is_lifted_straight_up(shared):
    scene = shared / "data/scenes/homes/3-bedroom-house-with-attic.glb"
    instruction = "carry the big bedside table beside the shelf"
    assert [hold for hold, _ in holds_of(instruction, scene, storey=1, seed=678, start="1.23,-1.02,90")] == ["carry"]


def test_one_of_several_things_is_chosen_to_go_between_two_landmarks(room):
    scene = room(bin=(4, 1), bin_2=(6.3, 3.3), chair=(1, 1), stool=(3, 3))
    assert plan("move the bin between the chair and the stool", scene=scene).steps[0].step.object == "bin"


def test_a_stool_under_a_tables_edge_is_pulled_by_no_hand_that_would_have_to_come_through_the_top(room):
    scene = room(table=(2, 2))
    edge_m = scene["table"].bounds[1, 0]
    scene = room(table=(2, 2), stool=(edge_m + 0.06, 2), shelf=(edge_m + 0.85, 2.4, 90))
    (handling, *_) = plan("pull the stool", scene=scene, goal=(3.4, 0.9)).steps[0].timeline.handlings
    palms = handling.grasp.palms[handling.grasp.used] + scene["stool"].position
    assert (palms[:, 0] > edge_m).all()
