"""Direction, as it is planned."""

import json
import re

import numpy as np
import pytest

from chois_scene import ImpossibleError, plan
from chois_scene.body.skeleton import FPS
from chois_scene.planning.tempo import Tempo

CARRY = "carry the box to the sofa"


@pytest.fixture(scope="module")
def hall(room):
    return room(box=(1.2, 2), table=(3.5, 2), sofa=(6.4, 2, 180), bin=(3.5, 3.7))


@pytest.fixture(scope="module")
def plain(hall):
    return plan(CARRY, scene=hall)


def seconds(planned):
    return (planned.frames - 1) / FPS


def side_of_the_table(path):
    return np.sign(path[np.abs(path[:, 0] - 3.5).argmin(), 1] - 2)


def test_a_hurry_and_a_dawdle_show(hall, plain):
    hurried, dawdled = (seconds(plan(f"{CARRY}, {how}", scene=hall)) for how in ("hurrying", "dawdling"))
    assert hurried <= 0.85 * seconds(plain) and dawdled >= 1.2 * seconds(plain)


def test_no_speed_up_to_the_hurry_changes_what_is_drawn():
    drawn = Tempo.draw(np.random.default_rng(0))
    assert drawn.at_speed(0.5) == drawn.at_speed(1.2) == drawn != drawn.at_speed(1.3)


def test_a_duration_is_met_and_one_too_short_names_the_shortest(hall):
    with pytest.raises(ImpossibleError, match=r"The shortest is (\d+) s") as error:
        plan(f"{CARRY} in 3 seconds", scene=hall)
    shortest = int(re.findall(r"(\d+) s", str(error.value))[-1])
    for asked in (shortest, shortest + 5):
        timed = plan(f"{CARRY} in {asked} seconds", scene=hall)
        assert seconds(timed) == asked and len(timed.steps[0].timeline) >= timed.frames - FPS


def test_several_steps_share_a_duration_in_words_and_in_a_saved_plan(hall):
    errand = "walk to the sofa, wait 2 seconds, then walk to the box"
    with pytest.raises(ImpossibleError, match=r"The shortest is \d+ s"):
        plan(f"{errand}, all in 4 seconds", scene=hall, start=(2, 1))
    timed = plan(f"{errand}, all in 22 seconds", scene=hall, start=(2, 1))
    assert seconds(timed) == 22 and timed.steps[1].step.seconds == 2 and timed.steps[0].step.speed < 1
    stored = json.loads(json.dumps(timed.to_json()))
    assert seconds(plan(plan=stored, scene=hall)) == 22
    stored["steps"][0] |= {"total_seconds": 12, "total_steps": 2}
    edited = plan(plan=stored, scene=hall)
    assert edited.first_frames[2 + (edited.steps[2].step.action == "wait")] == 12 * FPS


def test_a_duration_covers_all_that_a_step_stands_for(room):
    scene = room(box=(1.2, 2), sofa=(6.4, 2, 180))
    assert seconds(plan("carry all the boxes to the sofa in 19 seconds", scene=scene)) == 19


def test_time_that_no_pace_takes_up_is_waited(hall):
    timed = plan("walk to the sofa in 60 seconds", scene=hall)
    assert seconds(timed) == 60 and timed.steps[-1].step.action == "wait" and "waits" in timed.warnings[-1]


def test_the_other_side_is_the_one_that_the_plain_way_does_not_take(room):
    scene, start = room(table=(3.5, 2), sofa=(6.4, 2, 180)), (1.0, 1.6)
    said = "walk to the sofa", "walk to the sofa, going round the other side"
    usual, other = (plan(one, scene=scene, start=start).steps[0].timeline.root for one in said)
    assert side_of_the_table(usual) == -side_of_the_table(other)
    assert plan("walk to the other side of the table", scene=scene, start=start).steps[0].end[0] > 4


def test_a_way_past_a_thing_comes_near_it(hall):
    said = "walk to the sofa", "walk past the bin to the sofa"
    roots = (plan(one, scene=hall, start=(2.0, 0.6)).steps[0].timeline.root for one in said)
    usual, past = (np.linalg.norm(root[:, :2] - (3.5, 3.7), axis=1).min() for root in roots)
    assert past < 1.2 < 2 < usual


def test_a_heavy_thing_keeps_its_mass_in_the_stored_plan(hall, plain):
    heavy = plan(f"{CARRY} as if it were heavy", scene=hall)
    stored = json.loads(json.dumps(heavy.to_json()))
    again = plan(plan=stored, scene=hall)
    usual_kg, *masses = (one.steps[0].timeline.entities["box"].mass_kg for one in (plain, heavy, again))
    assert masses == [stored["steps"][0]["mass"]] * 2 and masses[0] > 2 * usual_kg
    assert again.to_json()["steps"] == stored["steps"]


def test_a_duration_added_to_a_saved_step_plans_it_again(hall, plain):
    stored = json.loads(json.dumps(plain.to_json()))
    stored["steps"][0]["seconds"] = seconds(plain) + 4
    assert seconds(plan(plan=stored, scene=hall)) == seconds(plain) + 4


def test_a_step_with_another_seed_is_redone_and_those_before_it_stay(hall, make_run):
    first, second = (make_run(f"wait 5 seconds, then wait 4 seconds with seed {seed}", hall) for seed in (1, 2))
    apart_m = np.linalg.norm(first.motion.joints - second.motion.joints, axis=2).max(axis=1)
    assert not apart_m[: 4 * FPS].any() and apart_m[5 * FPS :].max() > 0.005
    assert [one.get("seed") for one in second.record["steps"]] == [None, 2]
