"""Plans for a person of another height, and for one hand."""

from copy import deepcopy

import numpy as np
import pytest

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.planning.search.person import BOTH, USUAL, Person
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

CARRY = "carry the lamp near the plant"


@pytest.fixture(scope="module")
def scene(room):
    return room(lamp=(2, 2), plant=(5, 2), box=(2, 0.6))


@pytest.fixture(scope="module")
def saved(scene):
    return plan(CARRY, scene=scene, start=(0.7, 3)).to_json()


def test_a_beam_stops_only_those_who_are_too_tall_for_it(room):
    def under(beam_m, height):
        beam = Instance("beam", "beam", (block((3.4, 3.6), (0, 4), (beam_m, 2.2), WHITE),))
        return plan("walk to the plant", scene=room(plant=(6, 2)).with_instance(beam), start=(1, 2), height=height)

    for beam_m, passes, stopped in ((1.65, 1.5, None), (1.9, None, 1.95)):
        assert under(beam_m, passes).steps[0].end[0] > 5
        with pytest.raises(ImpossibleError, match="beam"):
            under(beam_m, stopped)


def test_a_footprint_grows_with_the_person():
    palms = np.array([[0.6, 0.1, 0.5], [0.6, -0.1, 0.5]])
    tall = Person(1.95)
    usual, grown = (one.walking + one.standing + one.reaching(one.size * palms, BOTH) for one in (USUAL, tall))
    for small, large in zip(usual.layers, grown.layers, strict=True):
        np.testing.assert_allclose(large.centres, tall.size * small.centres)
        np.testing.assert_allclose(large.band, tall.size * np.array(small.band), atol=0.055)
        assert large.radius_m == pytest.approx(tall.size * small.radius_m)


def test_a_free_arm_takes_room_on_its_own_side():
    def sides(footprint):
        discs = [(y, layer.radius_m) for layer in footprint.layers for _, y in layer.centres]
        return max(y + radius for y, radius in discs), max(radius - y for y, radius in discs)

    right = np.array([False, True])
    assert sides(USUAL.holding(right) + USUAL.swinging(~right)) == (
        sides(USUAL.walking)[0],
        sides(USUAL.holding(BOTH))[1],
    )


@pytest.mark.parametrize("by_option", [True, False])
def test_another_height_is_an_edit_that_keeps_start_and_goal(scene, saved, by_option):
    taller = plan(plan=saved, scene=scene, height=1.9) if by_option else plan(plan=saved | {"height": 1.9}, scene=scene)
    stored = taller.to_json()
    (before,), (after,) = saved["steps"], stored["steps"]
    assert (saved["height"], stored["height"], after["grasp"]["height"]) == (1.72, 1.9, 1.9)
    assert after["grasp"]["transit"][0] > before["grasp"]["transit"][0]
    assert after["goal"]["position"] == pytest.approx(before["goal"]["position"], abs=0.01)
    assert (stored["start"], stored["instruction"]) == (saved["start"], CARRY)
    assert plan(plan=stored, scene=scene).to_json()["steps"] == stored["steps"]


@pytest.mark.parametrize(("hands", "used"), [("left", [True, False]), (1, [False, True]), (" Two", [True, True])])
def test_the_hands_asked_for_are_the_ones_in_contact(scene, saved, hands, used):
    planned = plan(plan=saved, scene=scene, hands=hands, speed=0.7)
    (step,), stored = planned.steps, planned.to_json()
    assert step.timeline.hand_contact.any(axis=0).tolist() == used
    palms = step.timeline.handlings[0].grasp.palms
    assert (palms[0] == palms[1]).all() != all(used)
    assert len(step.timeline) > saved["steps"][0]["frames"]
    assert plan(plan=stored, scene=scene).to_json()["steps"] == stored["steps"]


def test_a_saved_grasp_with_one_hand_is_kept_where_no_hands_were_asked_for(scene, saved):
    chosen = plan(plan=saved, scene=scene, hands="left").to_json()
    del chosen["steps"][0]["hands"]
    again = plan(plan=chosen, scene=scene).to_json()["steps"][0]
    assert (again["grasp"], again["waypoints"]) == (chosen["steps"][0]["grasp"], chosen["steps"][0]["waypoints"])


def test_a_steps_own_hands_win_over_the_option(scene):
    steps = plan(f"{CARRY} with your left hand, then walk to the box", scene=scene, hands="both").to_json()["steps"]
    assert (steps[0]["hands"], steps[0]["grasp"]["hands"], "hands" in steps[1]) == ("left", "left", False)


def test_what_one_hand_cannot_hold_is_refused_with_what_would_work(room):
    with pytest.raises(ImpossibleError, match=r"no hold for one hand.*; ask for both hands or push it"):
        plan("carry the nightstand near the plant", scene=room(nightstand=(2, 2), plant=(5, 2)), hands="one")


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"height": 175}, r"in metres.*Did you mean 1\.75\?"),
        ({"height": "1,75"}, r"decimal point.*Did you mean 1\.75\?"),
        ({"height": "175 cm"}, r"Did you mean 1\.75\?"),
        *(({"height": height}, r"from 1\.5 to 1\.95") for height in (1.49, 2, 0, float("nan"), "tall", "5'9")),
        *(({"hands": hands}, "both, one, left or right") for hands in (0, 3, "", True)),
    ],
)
def test_a_height_or_hands_that_cannot_be_are_refused(options, told):
    with pytest.raises(InputError, match=told):
        plan(CARRY, **options)


@pytest.mark.parametrize("option", [{"height": 1.6}, {"hands": "left"}])
def test_waypoints_of_ones_own_conflict_with_another_person_or_hand(scene, saved, option):
    edited = deepcopy(saved)
    edited["steps"][0]["waypoints"][1]["person"]["position"][0] += 0.05
    with pytest.raises(InputError, match=f"`{next(iter(option))}` conflicts with the given `waypoints`"):
        plan(plan=edited, scene=scene, **option)
