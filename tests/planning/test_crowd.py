"""Several people are judged here by their planned paths alone, and not by the cylinders that the planner uses."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import chois_scene
from chois_scene import ImpossibleError, InputError
from chois_scene.core.seating import seating_of
from chois_scene.io.plans.saved import SavedPlan
from chois_scene.options import Options
from chois_scene.pipeline import run as pipeline
from chois_scene.pipeline.parsing import parse
from chois_scene.pipeline.people import together, with_plan
from chois_scene.pipeline.request import Request
from chois_scene.planning.crowd import turns
from chois_scene.progress import silent
from chois_scene.scenes.door_leaves import hung_leaf

APART_M = 0.55


def roots(plan):
    return np.concatenate([one.timeline.root[:-1, :2] for one in plan.steps])


def nearest_m(plan):
    assert len({one.frames for one in plan.people}) == 1
    return min(np.linalg.norm(roots(a) - roots(b), axis=1).min() for a, b in combinations(plan.people, 2))


def walker(start, *goals):
    return {"start": start, "steps": [{"action": "walk", "goal": goal} for goal in goals]}


def actions(plan):
    return [f"({one.step.action})" if one.idle else one.step.action for one in plan.steps]


@pytest.fixture(scope="module")
def doorway(room):
    return room(0.9)


@pytest.fixture(scope="module")
def crossing(doorway):
    """Alone, each would be in the doorway after the same two seconds."""
    people = walker([1.5, 1.0], [5.5, 0.8]) | {"also": [walker([5.5, 3.0], [1.5, 3.2])]}
    return chois_scene.plan(plan=people, scene=doorway)


def test_at_a_doorway_the_second_waits_and_the_first_goes_as_if_alone(crossing, doorway):
    alone = [
        chois_scene.plan(plan=walker(*way), scene=doorway) for way in (([1.5, 1], [5.5, 0.8]), ([5.5, 3], [1.5, 3.2]))
    ]
    assert np.linalg.norm(roots(alone[0])[:120] - roots(alone[1])[:120], axis=1).min() < 0.3
    assert nearest_m(crossing) > APART_M
    assert [actions(one) for one in crossing.people] == [["walk", "(wait)"], ["(wait)", "walk"]]
    assert np.array_equal(crossing.steps[0].timeline.root, alone[0].steps[0].timeline.root)
    assert crossing.others[0].first_frames[1] < crossing.first_frames[1]
    assert "also" not in alone[0].to_json()


def test_a_saved_plan_gives_the_same_people_and_an_edited_one_new_waits(crossing, doorway):
    saved = crossing.to_json()
    again = chois_scene.plan(plan=saved, scene=doorway).to_json()
    assert (again["steps"], again["also"], again["warnings"]) == (saved["steps"], saved["also"], [])
    del saved["also"][0]["steps"][0]
    assert nearest_m(chois_scene.plan(plan=saved, scene=doorway)) > APART_M
    saved["also"][0]["steps"][0]["relation"] = "beneath"
    with pytest.raises(InputError, match=r"also\[0\].steps\[0\].relation"):
        chois_scene.plan(plan=saved, scene=doorway)


def test_whoever_would_stay_in_the_doorway_steps_aside(doorway):
    plan = chois_scene.plan(plan=walker([2, 1], [3.5, 2]) | {"also": [walker([0.7, 3.2], [6, 2])]}, scene=doorway)
    assert actions(plan)[:2] == ["walk", "(walk)"] and nearest_m(plan) > APART_M
    assert chois_scene.plan(plan=plan, scene=doorway).to_json()["steps"] == plan.to_json()["steps"]


def test_whoever_starts_in_the_way_goes_aside_first(doorway):
    standing = {"start": [4.2, 2], "steps": [{"action": "wait", "seconds": 9}]}
    plan = chois_scene.plan(plan=walker([0.6, 2], [6.4, 2]) | {"also": [standing]}, scene=doorway)
    assert actions(plan.others[0])[0] == "(walk)" and nearest_m(plan) > APART_M


def test_two_cannot_start_on_one_spot(doorway):
    with pytest.raises(ImpossibleError, match=r"person_1: There is no way past person \(at 1"):
        chois_scene.plan(plan=walker([1, 2], [2, 3]) | {"also": [walker([1.1, 2], [2, 1])]}, scene=doorway)


def test_each_takes_a_seat_and_a_thing_of_their_own(room):
    scene = room(chair=(0.6, 1), chair_2=(0.6, 3), box=(4, 1), box_2=(4, 3), shelf=(6.7, 2, 180))
    also = ["sit on a chair", *["carry a box to the shelf"] * 2]
    plan = chois_scene.plan("sit on a chair", also=also, scene=scene)
    assert {seating_of(one.steps[-1].timeline).seat for one in plan.people[:2]} == {"chair", "chair_2"}
    assert sorted(name for one in plan.people for name in one.moved) == ["box", "box_2"]
    assert nearest_m(plan) > APART_M
    with pytest.raises(ImpossibleError, match=r"person_1: .*person takes it"):
        chois_scene.plan("pick up the box", also="pick up the box", scene=room(box=(4, 1)))
    with pytest.raises(ImpossibleError, match=r"person_1: .*'person'"):
        chois_scene.plan("sit on the chair", also="sit on the chair", scene=room(chair=(0.6, 1)))


def test_two_sit_side_by_side_on_a_sofa(room):
    plan = chois_scene.plan("sit on the sofa while a friend sits on the sofa", scene=room(sofa=(0.6, 2)))
    assert [seating_of(one.steps[-1].timeline).seat for one in plan.people] == ["sofa"] * 2 and nearest_m(
        plan
    ) > APART_M


def test_a_partner_and_a_further_person_are_two_people(room):
    request = Request("hand the box to a friend", room(box=(2, 1)), Options(also=("wait",)))
    _, partner, third = parse(request, silent).people
    assert partner.options.seed != third.options.seed and partner.plan.traits != third.plan.traits


def test_a_thing_that_another_moves_is_a_landmark_once_it_is_there(room):
    scene = room(box=(1.5, 1), shelf=(6.7, 2, 180))
    plan = chois_scene.plan("carry the box to the shelf while another person walks to the box", scene=scene)
    assert actions(plan.others[0]) == ["(wait)", "walk"] and plan.others[0].first_frames[1] >= plan.first_frames[1]
    assert np.linalg.norm(plan.others[0].steps[1].end[:2] - plan.steps[0].end[:2]) < 1.2


def test_nobody_passes_a_door_before_another_has_opened_it(doorway):
    scene = doorway.with_instance(hung_leaf("door", (3.55, 1.55), (3.55, 2.45), False))
    plan = chois_scene.plan(plan=walker([1, 1], [6, 1]) | {"also": [walker([2.5, 3.4], [6, 3.3])]}, scene=scene)
    assert actions(plan)[0] == "open" and "open" not in actions(plan.others[0])
    assert np.argmax(roots(plan.others[0])[:, 0] > 3.3) > plan.first_frames[1] and nearest_m(plan) > APART_M


def test_a_step_that_is_planned_again_must_fit_those_before_and_is_waited_for_by_those_after(crossing, doorway):
    people = pipeline.plan(Request("", doorway, saved=SavedPlan.read(crossing))).people
    slower = chois_scene.plan(plan=walker([1.5, 1.0], [5.5, 0.8]), scene=doorway, speed=0.5)
    assert with_plan(people, 0, people[0].plan)
    first, second = (
        one.plan for one in together(with_plan(people, 0, replace(people[0].plan, steps=slower.steps))).people
    )
    assert second.first_frames[1] > crossing.others[0].first_frames[1]
    assert nearest_m(replace(first, others=(second,))) > APART_M
    hasty = replace(
        people[1], plan=replace(people[1].plan, steps=people[1].plan.steps[1:]), orders=people[1].orders[1:]
    )
    assert not with_plan([people[0], hasty], 1, hasty.plan)


def test_a_later_person_goes_round_what_a_step_that_is_planned_again_leaves_on_their_way(room):
    scene, second = room(box=(2, 1)), walker([1, 2.8], [6, 2.8])
    first, again = (
        {"start": [1, 1], "steps": [{"action": "carry", "object": "box", "goal": goal}]}
        for goal in ([4, 1], [3.5, 2.8])
    )
    people = pipeline.plan(Request("", scene, saved=SavedPlan.read(first | {"also": [second]}))).people
    changed = replace(people[0].plan, steps=chois_scene.plan(plan=again, scene=scene).steps)
    whole = together(with_plan(people, 0, changed)).plan
    was, now = people[1].plan, whole.others[0]
    gaps_m = [np.linalg.norm(roots(one) - [3.5, 2.8], axis=1).min() for one in (was, now)]
    assert gaps_m[0] < 0.1 and gaps_m[1] > 0.35 and np.allclose(roots(now)[[0, -1]], roots(was)[[0, -1]], atol=0.1)
    assert nearest_m(whole) > APART_M


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"also": ["wait"] * 8}, "at most 8 people"),
        ({"also": " "}, "Each --also is an instruction"),
        ({"also": "walk to the piano"}, "person_1: .*piano"),
    ],
)
def test_bad_requests_are_refused(doorway, options, message):
    with pytest.raises(InputError, match=message):
        chois_scene.plan("wait", scene=doorway, **options)


def test_a_later_person_starts_and_ends_off_the_way_of_an_earlier_one(room, monkeypatch):
    """The second could stand by the box on any side, and the first passes it late, so one plan is enough."""
    planned, plan_steps = [], turns.plan_steps
    monkeypatch.setattr(turns, "plan_steps", lambda *given: planned.append(plan_steps(*given)) or planned[-1])
    first = {"start": [0.6, 1.3], "steps": [{"action": "wait", "seconds": 9}, {"action": "walk", "goal": [6.4, 1.3]}]}
    for seed in range(3):
        plan = chois_scene.plan(plan=first, also="walk to the box", scene=room(box=(3.5, 2)), seed=seed)
        assert actions(plan.others[0]) == ["walk", "(wait)"] and len(planned) == seed + 1
        assert np.abs(roots(plan.others[0])[[0, -1], 1] - 1.3).min() > 0.7
