"""Sitting, lying, standing up and looking, as plans and as plan files."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.core.constraints import Gaze
from chois_scene.core.seating import SeatContact, last_seating
from chois_scene.geometry.transforms import to_stance, wrap
from chois_scene.planning.search.person import USUAL
from chois_scene.planning.seating import Seat
from chois_scene.scenes.fronts import facade_of
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


def actions(found):
    return [one.step.action for one in found.steps]


def saved(found):
    return json.loads(json.dumps(found.to_json()))


@pytest.fixture(scope="module")
def lounge(room):
    return room(sofa=(1, 2, 20), bin=(5, 1), bed=(5.5, 3))


@pytest.fixture(scope="module")
def errand(lounge):
    return plan("sit on the sofa, wait 2 seconds, look at the bin, then walk to the bin", scene=lounge)


def test_the_person_sits_facing_out_stays_for_a_wait_and_a_look_and_stands_up_unasked(errand, lounge):
    assert actions(errand) == ["sit", "wait", "look", "stand", "walk"]
    seatings = [last_seating(one.timeline) for one in errand.steps]
    assert [bool(one) for one in seatings] == [True, True, True, False, False]
    assert abs(wrap(seatings[0].stance[2] - facade_of(lounge, lounge["sofa"]).front)) < 0.03
    assert_allclose(errand.steps[3].end[:2], seatings[0].stance[:2])
    assert all(np.abs(np.diff(one.timeline.root, axis=0)).max() < 0.15 for one in errand.steps)


def test_the_person_sits_back_until_the_back_rest_is_met_and_upright_if_there_is_none(errand, lounge, room):
    seating = last_seating(errand.steps[0].timeline)
    seat = Seat(lounge, lounge["sofa"], USUAL)
    assert seating.leaning[0] > 0.05 and seating.leaning[1] > 0.2
    assert seat.bears(seating) and not seat.bears(
        replace(seating, leaning=(seating.leaning[0] + 0.06, seating.leaning[1]))
    )
    bench = Instance("bench", "bench", (block((2, 2.8), (1, 3), (0, 0.42), WHITE),))
    assert last_seating(plan("sit on the bench", scene=room().with_instance(bench)).steps[0].timeline).leaning[1] == 0
    stool = Instance("stool", "stool", (block((2, 2.36), (2, 2.4), (0, 0.4), WHITE),))
    seated = plan("sit on the stool", scene=room().with_instance(stool)).steps[0].end[:2]
    assert (seated > stool.bounds[0, :2] + 0.06).all() and (seated < stool.bounds[1, :2] - 0.06).all()


def test_a_saved_plan_gives_the_very_same_constraints(errand, lounge):
    again = plan(plan=saved(errand), scene=lounge)
    assert saved(again)["steps"] == saved(errand)["steps"]
    for one, other in zip(errand.steps, again.steps):
        assert_array_equal(one.timeline.root, other.timeline.root)
        for own, read in zip(*(step.timeline.constraints(SeatContact) for step in (one, other)), strict=True):
            assert_array_equal(own.world_from_joint, read.world_from_joint)


def test_a_saved_seat_is_found_again_for_another_height_or_a_moved_sofa(errand, lounge, room):
    taller = plan(plan=saved(errand), scene=lounge, height=1.95)
    assert last_seating(taller.steps[0].timeline).behind_m > last_seating(errand.steps[0].timeline).behind_m
    moved = plan(plan=saved(errand), scene=room(sofa=(2.2, 2, 20), bin=(5, 1)))
    assert moved.steps[0].end[0] > errand.steps[0].end[0] + 0.8 and "planned again" in moved.warnings[0]


@pytest.mark.parametrize(
    ("edit", "error", "complaint"),
    [
        ({"surface": 0.7}, ImpossibleError, "`seat`: 'sofa' is not there"),
        ({"behind": 0.2}, InputError, "conflicts with the `seat`"),
        ({"lying": [0.1, 90]}, InputError, "`seat.lying` is for a lie"),
        ({"leaning": [0.1, 80]}, InputError, "`seat.leaning` is for a sit"),
        ({"name": "throne"}, InputError, "`seat.name`"),
    ],
)
def test_an_edited_seat_is_tested(errand, lounge, edit, error, complaint):
    edited = saved(errand)
    edited["steps"][0]["seat"] |= edit
    with pytest.raises(error, match=complaint):
        plan(plan=edited, scene=lounge)


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ({"action": "sit", "goal": [1, 1]}, "A sit has no `goal`"),
        ({"action": "sit", "relation": "under", "landmarks": ["sofa"]}, "is 'on' or 'near'"),
        ({"action": "look"}, "is 'facing'"),
    ],
)
def test_a_field_that_does_not_fit_is_named(lounge, step, complaint):
    with pytest.raises(InputError, match=complaint):
        plan(plan={"steps": [step]}, scene=lounge)


def test_a_chair_at_a_table_is_drawn_out_and_the_person_faces_the_table(room):
    scene = room(table=(3.5, 2), chair=(2.85, 2))
    found = plan("sit at the table", scene=scene)
    assert actions(found) == ["pull", "sit"]
    ahead, left = to_stance(found.steps[1].end, scene["table"].position[:2])
    assert 0.6 < ahead < 1.5 and abs(left) < 0.7
    assert saved(plan(plan=saved(found), scene=scene))["steps"] == saved(found)["steps"]


@pytest.mark.parametrize("height", [1.5, 1.95])
def test_the_person_lies_along_the_bed_with_the_feet_to_its_foot(room, height):
    scene = room(bed=(3.5, 2, 25))
    found = plan("lie on the bed, sit up, lie down, then get up", scene=scene, height=height)
    assert actions(found) == ["lie", "sit", "lie", "stand"]
    seatings = [last_seating(one.timeline) for one in found.steps]
    assert [one and bool(one.lying) for one in seatings] == [True, False, True, None]
    assert abs(wrap(found.steps[0].end[2] - facade_of(scene, scene["bed"]).front)) < 0.03
    assert saved(plan(plan=saved(found), scene=scene))["steps"] == saved(found)["steps"]


def test_the_side_of_a_bed_with_no_room_for_the_legs_is_not_taken(room):
    scene = room(bed=(3.5, 2))
    side = scene["bed"].bounds[0, 1]
    wall = Instance("wall", "wall", (block((1.5, 6), (side - 0.68, side - 0.58), (0, 2.5), WHITE),))
    found = plan("lie on the bed", scene=scene.with_instance(wall), start=(5.3, side - 0.28))
    assert last_seating(found.steps[0].timeline).stance[1] > 2


def test_nobody_lies_on_a_chair_or_looks_about_while_lying(room):
    scene = room(bed=(2, 2), chair=(5, 2))
    with pytest.raises(ImpossibleError, match="long and wide enough"):
        plan("lie on the chair", scene=scene)
    with pytest.raises(ImpossibleError, match="while lying down"):
        plan("lie on the bed and look at the chair", scene=scene)


def test_with_no_seat_named_the_nearest_is_taken(room):
    scene = room(chair=(1, 1), chair_2=(6, 3, 180))
    assert [plan("sit down", scene=scene, start=(x, 2)).steps[0].step.landmarks for x in (2, 5)] == [
        ("chair",),
        ("chair_2",),
    ]


def test_what_cannot_be_sat_on_is_refused_with_the_reason(room):
    with pytest.raises(ImpossibleError, match="no level place to sit"):
        plan("sit on the lamp", scene=room(lamp=(2, 2)))
    with pytest.raises(ImpossibleError, match="there is no chair or sofa"):
        plan("sit down", scene=room(lamp=(2, 2)))
    walled = room(sofa=(2, 2))
    front = walled["sofa"].bounds[1, 0]
    wall = Instance("wall", "wall", (block((front + 0.2, front + 0.3), (0, 4), (0, 2.5), WHITE),))
    with pytest.raises(ImpossibleError, match="no room to sit on it"):
        plan("sit on the sofa", scene=replace(walled, instances=(*walled.instances, wall)))


@pytest.mark.parametrize(("heading", "turns"), [(20, False), (170, True), (-100, True)])
def test_the_body_turns_only_for_what_is_far_round(room, heading, turns):
    scene = room(sofa=(6, 2))
    timeline = plan("look at the sofa", scene=scene, start=(3, 2, heading)).steps[0].timeline
    (gaze,) = timeline.constraints(Gaze)
    assert_allclose(gaze.point[:2], scene["sofa"].position[:2], atol=0.15)
    assert (np.ptp(timeline.root[:, 2]) > 0.1) == turns and abs(wrap(timeline.root[-1, 2])) < np.radians(41)


def test_someone_who_waits_glances_at_what_is_in_view_and_alike_from_a_saved_plan(room):
    scene = room(lamp=(5, 3.2), bin=(1, 2))
    found = plan("wait 10 seconds", scene=scene, start=(3, 2, 0))
    gazes, again = (one.steps[0].timeline.constraints(Gaze) for one in (found, plan(plan=saved(found), scene=scene)))
    assert len(gazes) >= 2
    for gaze, other in zip(gazes, again, strict=True):
        assert_allclose(gaze.point[:2], [5, 3.2], atol=0.1)
        assert_array_equal(gaze.frames, other.frames)


def test_what_is_behind_a_wall_is_walked_to_before_it_is_looked_at(room):
    assert actions(plan("look at the bin", scene=room(door_m=0.9, bin=(4.2, 0.4)), start=(2.5, 0.5))) == [
        "walk",
        "look",
    ]


def test_a_walk_before_a_look_goes_to_the_one_from_which_the_thing_is_seen(room):
    scene = room(door_m=0.9, lamp=(2.5, 0.4), lamp_2=(6, 3.4), bin=(4.4, 0.4))
    found = plan("walk to the lamp, then look at the bin", scene=scene, start=(1, 1))
    assert actions(found) == ["walk", "look"] and found.steps[0].step.landmarks == ("lamp_2",)


@pytest.mark.parametrize("shift_m", [0.0, 0.012, 0.025, 0.037])
def test_a_seat_is_reached_and_left_wherever_it_lies_on_the_search_grid(room, shift_m):
    found = plan("sit on the bed, then walk to the bin", scene=room(bed=(2 + shift_m, 2 + shift_m), bin=(6, 2)))
    assert actions(found) == ["sit", "stand", "walk"]
