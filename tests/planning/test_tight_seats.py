"""Seats with little room before them: a chair is drawn in to its table, and a sofa is reached past a low one."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.core.seating import last_seating, seating_of
from chois_scene.core.world import WorldState
from chois_scene.geometry.transforms import to_stance, wrap
from chois_scene.planning.crowd.idling import Role
from chois_scene.planning.crowd.reserving import earliest_starts, on_seats
from chois_scene.planning.task import PlannerConfig
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


def saved(found):
    return json.loads(json.dumps(found.to_json()))


def table_at(x):
    """A top on legs that stand well aside."""
    legs = [block((leg, leg + 0.05), (y, y + 0.05), (0, 0.72), WHITE) for leg in (x, x + 0.75) for y in (1.3, 2.65)]
    return Instance("table", "table", (block((x, x + 0.8), (1.3, 2.7), (0.72, 0.75), WHITE), *legs))


@pytest.fixture(scope="module")
def dining(room):
    return room(chair=(2.85, 2)).with_instance(table_at(3.0))


@pytest.fixture(scope="module")
def meal(dining):
    return plan("sit at the table, wait 2 seconds, then stand up", scene=dining)


def test_the_chair_is_drawn_in_under_the_person_and_pushed_back_to_get_up(meal, dining):
    states = [WorldState()]
    for step in meal.steps:
        states.append(states[-1].after(step.timeline))
    out, seated, waited, risen = (one.poses["chair"] for one in states[1:])
    distance_m = last_seating(meal.steps[1].timeline).drawing_in[0]
    assert distance_m > 0.2 and np.linalg.norm(seated - out) == pytest.approx(distance_m)
    assert_allclose([waited, risen], [seated, out], atol=1e-9)
    assert 0.33 < dining["table"].bounds[0, 0] - meal.steps[1].end[0] < 0.47
    timeline = meal.steps[1].timeline
    assert np.ptp(to_stance(timeline.root, timeline.rider_paths["chair"][:, :3])[-130:], axis=0).max() < 1e-3
    assert saved(plan(plan=saved(meal), scene=dining))["steps"] == saved(meal)["steps"]


def test_the_chair_stays_out_where_the_knees_have_no_room(room):
    counter = Instance("counter", "counter", (block((3.1, 3.7), (1, 3), (0, 0.9), WHITE),))
    found = plan("sit at the counter", scene=room(chair=(2.45, 2)).with_instance(counter))
    assert found.steps[-1].end[0] < 3.1 - 0.6


def test_a_chair_with_no_room_straight_behind_it_is_drawn_aside(dining):
    post = Instance("wall", "wall", (block((1.9, 2.3), (1.8, 2.0), (0, 2), WHITE),))
    drawn, sat = plan("sit at the table", scene=dining.with_instance(post)).steps
    assert abs(drawn.end[1] - 2) > 0.15 and sat.step.action == "sit"


def test_a_saved_way_in_is_tested(meal, dining):
    edited = saved(meal)
    edited["steps"][1]["seat"]["drawing_in"][1] += 0.1
    with pytest.raises(ImpossibleError, match="has no room there"):
        plan(plan=edited, scene=dining)
    edited["steps"][1]["seat"]["drawing_in"][0] = 0.9
    with pytest.raises(InputError, match="is a short way"):
        plan(plan=edited, scene=dining)


def test_a_chair_that_is_drawn_out_stays_the_one_that_was_meant(room):
    scene = room(chair=(2.85, 1.68), chair_2=(2.8, 2.32), bin=(4.4, 1.2)).with_instance(table_at(3.0))
    drawn, sat = plan("sit on the chair closest to the bin", scene=scene).steps
    assert (drawn.step.object, sat.step.landmarks) == ("chair", ("chair",))


@pytest.mark.parametrize(("gap_m", "sidles"), [(0.33, True), (0.22, False)])
def test_the_person_sidles_in_and_out_between_a_sofa_and_a_low_table(room, gap_m, sidles):
    scene = room(sofa=(1, 2), bin=(6, 2))
    near = scene["sofa"].bounds[1, 0] + gap_m
    low = Instance("slab", "slab", (block((near, near + 0.5), (1.1, 2.9), (0, 0.4), WHITE),), fixed=True)
    scene = scene.with_instance(low)
    if not sidles:
        with pytest.raises(ImpossibleError, match="Cannot sit"):
            plan("sit on the sofa", scene=scene, start=(4, 1))
        return
    found = plan("sit on the sofa, then walk to the bin", scene=scene, start=(4, 1))
    assert [one.step.action for one in found.steps] == ["sit", "stand", "walk"]
    for root in (found.steps[0].timeline.root, found.steps[2].timeline.root):
        in_gap = root[(root[:, 0] < near) & (np.abs(root[:, 1] - 2) < 0.7)]
        assert np.ptp(in_gap[:, 1]) > 0.03 and np.abs(wrap(in_gap[:, 2])).max() < 0.35
    assert saved(plan(plan=saved(found), scene=scene))["steps"] == saved(found)["steps"]


def test_others_go_round_a_chair_where_it_stands_before_it_is_drawn_in_and_wait_to_use_it(meal, dining):
    role = Role(dining, WorldState(), PlannerConfig(), (), meal.steps[:2])
    drawn_out, sat = meal.steps[:2]
    places = np.vstack([place for _, place in on_seats([role])])
    back = dining.at(WorldState().after(drawn_out.timeline))["chair"].bounds[0, 0]
    assert seating_of(sat.timeline).drawing_in and (places[:, 0] - places[:, 2]).min() <= back
    walk = plan("walk to the chair", scene=dining).steps
    assert earliest_starts(walk, [role]) == [role.seconds]
