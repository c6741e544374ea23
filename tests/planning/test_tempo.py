"""Drawn timing, and how it is stored."""

from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError, plan
from chois_scene.core.constraints import WAYPOINT_FRAMES
from chois_scene.core.events import Events


@pytest.fixture(scope="module")
def carried(room):
    scene = room(sofa=(6.4, 2, 180))

    def carried(seed, mass_kg=5):
        add = [f"box,at=2:2:0,mass={mass_kg}"]
        return plan("carry the box near the sofa", scene=scene, add=add, start=(0.6, 1, 0), seed=seed)

    return scene, carried


@pytest.fixture(scope="module")
def ten(carried):
    return [carried[1](seed) for seed in range(10)]


def events_of(planned):
    return Events(**planned.to_json()["steps"][0]["events"])


def speed(planned):
    return 30 * np.linalg.norm(np.gradient(planned.steps[0].timeline.root[:, :2], axis=0), axis=1)


def test_events_fall_between_waypoints_which_stay_a_second_apart(ten):
    assert len({events_of(one).touch % WAYPOINT_FRAMES for one in ten}) > 3
    for one in ten:
        frames = [row["frame"] for row in one.to_json()["steps"][0]["waypoints"]]
        assert frames == list(range(0, events_of(one).end + 1, WAYPOINT_FRAMES))


def test_the_reach_overlaps_the_walk_up_and_the_walk_overlaps_the_lift(ten):
    for one in ten:
        events = events_of(one)
        assert speed(one)[events.reach] > 0.05 and events.reach < events.arrive - 10
        assert speed(one)[events.in_transit] > 0.1
        assert speed(one)[events.touch] < 0.02


def test_the_object_is_still_until_lift_off_and_never_jumps(ten):
    for one in ten:
        events, (path,) = events_of(one), one.steps[0].timeline.paths.values()
        assert np.ptp(path[: events.lift_off + 1], axis=0).max() < 1e-9
        assert np.ptp(path[events.set_down :], axis=0).max() < 1e-9
        assert 900 * np.abs(np.diff(path[:, :3], 2, axis=0)).max() < 12


def test_seeds_differ_in_timing_tilt_and_grasp(ten):
    until_walking = [events.set_off - events.touch for events in map(events_of, ten)]
    grasps = [one.steps[0].timeline.handlings[0].grasp for one in ten]
    assert max(until_walking) > 4 / 3 * min(until_walking)
    assert np.degrees(np.ptp([grasp.tilt for grasp in grasps])) > 8
    assert np.ptp([np.subtract(*grasp.as_faced(grasp.palms)[:, 0]) for grasp in grasps]) > 0.05


def test_a_heavy_load_is_lifted_and_carried_more_slowly(carried):
    light, heavy = (carried[1](0, mass_kg) for mass_kg in (2, 20))
    lifts = [events.in_transit - events.touch for events in map(events_of, (light, heavy))]
    speeds = [speed(one)[events_of(one).in_transit : events_of(one).lower].max() for one in (light, heavy)]
    assert lifts[1] > 1.2 * lifts[0]
    assert speeds[1] < 0.88 * speeds[0]


def test_nobody_backs_away_from_a_box_on_an_open_floor(ten):
    for one in ten:
        assert speed(one)[events_of(one).release :].max() < 1e-6


def test_a_saved_plan_gives_the_same_timeline_and_the_same_file(carried, ten):
    for one in ten:
        again = plan(plan=one.to_json(), scene=carried[0])
        assert again.to_json()["steps"] == one.to_json()["steps"]
        first, second = (own.steps[0].timeline for own in (one, again))
        assert_allclose(second.root, first.root, atol=1e-9)
        assert_allclose(*(own.paths["box"] for own in (second, first)), atol=1e-9)
        assert (second.hand_contact == first.hand_contact).all()


def test_the_heading_goes_on_from_one_hold_to_the_next(apartment):
    timeline = plan("put the box under the table", scene=apartment).steps[0].timeline
    assert len(timeline.handlings) == 2
    assert np.abs(np.diff(timeline.root[:, 2])).max() < 0.15


def edited(planned, **changes):
    stored = deepcopy(planned.to_json())
    events = stored["steps"][0]["events"]
    events |= {name: events[name] + change for name, change in changes.items()}
    return stored


def test_an_edited_event_is_followed(carried, ten):
    one = next(one for one in ten if events_of(one).reach % WAYPOINT_FRAMES > 9)
    again = plan(plan=edited(one, reach=-9), scene=carried[0])
    assert events_of(again) == events_of(one)._replace(reach=events_of(one).reach - 9)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"touch": 200}, "`touch` is after `lift_off`"),
        ({"end": 30}, "the last `end` is the last waypoint's frame"),
        ({"in_transit": 500}, "`in_transit` is after `lower`"),
    ],
)
def test_events_that_cannot_be_are_named(carried, ten, changes, words):
    with pytest.raises(InputError, match=words):
        plan(plan=edited(ten[0], **changes), scene=carried[0])
