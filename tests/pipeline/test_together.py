"""Two people carry a table, and one hands a cup to the other."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, InputError, plan
from chois_scene.body import skeleton as sk
from chois_scene.body.ik import ARMS, solve_limbs
from chois_scene.checks.limits import FINAL_LIMITS, failures, overall
from chois_scene.checks.measures import object_measures
from chois_scene.checks.sharing import sharing_measures, stored_sharing_measures
from chois_scene.core.load_bearing import Burden
from chois_scene.core.sharing import shares_of
from chois_scene.evaluation.crowds import score_everybody
from chois_scene.evaluation.results import open_job
from chois_scene.geometry.shape import Shape
from chois_scene.geometry.transforms import Z, lengths, transform
from chois_scene.io.runs.folders import read_folders
from chois_scene.io.runs.replay import load_replay
from chois_scene.options import GenerationConfig
from chois_scene.pipeline import run as pipeline
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.people import with_plan
from chois_scene.pipeline.replanning import Failure, planned_again
from chois_scene.pipeline.request import Request
from chois_scene.planning.end_grasps import end_grasps
from chois_scene.planning.orders import same_route
from chois_scene.planning.taking_over import HANDS_APART_M, hand_gap_m
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

CARRY = "two people carry the table to the sofa"
HAND = "hand the bottle to a friend, who puts it on the coffee table"


def weighing(scene, name, mass_kg):
    heavy = replace(scene[name], given_mass_kg=mass_kg)
    return replace(scene, instances=tuple(heavy if one.name == name else one for one in scene.instances))


@pytest.fixture(scope="module")
def hall(room):
    return weighing(room(table=(2.8, 2), sofa=(6.4, 2, 180)), "table", 40.0)


@pytest.fixture(scope="module")
def parlour(room):
    scene = room(table=(1.5, 2), coffee_table=(5, 2))
    return scene.with_instance(Instance("bottle", "bottle", (block((1.75, 1.81), (2.0, 2.06), (0.74, 0.98), WHITE),)))


@pytest.fixture(scope="module")
def carry_plan(hall):
    return plan(CARRY, scene=hall)


@pytest.fixture(scope="module")
def hand_plan(parlour):
    return plan(HAND, scene=parlour)


@pytest.fixture(scope="module")
def carried(hall, make_run):
    return make_run(CARRY, hall)


def palm_gaps_m(run, name, shape):
    """Of the hands that the two people's stored arrays label as holding, from the stored thing."""
    replay = load_replay(run.folder)
    palms = (transform(np.linalg.inv(replay.object_poses[name]), one.poses.palms) for one in replay.people)
    return np.concatenate(
        [shape.cloud.distances(own)[one.tracks.hand_contact] for own, one in zip(palms, replay.people)]
    )


def failed_in_a_report(run, scene):
    measures = score_everybody(open_job(read_folders([run.folder])[0].jobs[0], scene, []))[0]
    assert "grip_slip_cm" in measures
    return failures(measures, FINAL_LIMITS)


def test_what_is_too_heavy_for_one_is_suggested_for_two_and_refused_if_too_heavy_for_them(hall):
    with pytest.raises(ImpossibleError, match="two people carry"):
        plan("carry the table to the sofa", scene=hall)
    heavy = weighing(hall, "table", 55.0)
    with pytest.raises(ImpossibleError) as alone:
        plan("carry the table to the sofa", scene=heavy)
    assert "two" not in str(alone.value)
    with pytest.raises(ImpossibleError, match="too heavy even for two"):
        plan(CARRY, scene=heavy)


def test_whoever_is_nearer_to_the_centre_of_mass_bears_more(hall):
    points = hall["table"].shape.points
    lopsided = Shape(points + [0, 0.2, 0])
    grasps = end_grasps(Burden(lopsided, 30.0), 1.0)[0]
    arms_m = np.array([abs(one.palms[:, 1].mean()) for one in grasps])
    shares = shares_of(grasps)
    assert shares.sum() == pytest.approx(1) and np.ptp(shares) > 0.2
    assert_allclose(*(shares * arms_m))
    assert all(np.ptp(shares_of(one)) < 0.1 for one in end_grasps(Burden(lopsided, 48.0), 1.0))


def test_the_two_halves_share_their_times_their_path_and_the_mass(carry_plan):
    first, second = (one.steps[0].timeline for one in carry_plan.people)
    assert len(first) == len(second) and first.handlings[0].moving == second.handlings[0].moving
    assert_allclose(first.paths["table"][:, :3], second.paths["table"][:, :3], atol=0.04)
    assert sum(one.entities["table"].mass_kg for one in (first, second)) == pytest.approx(40.0)
    assert lengths((first.root - second.root)[:, :2]).min() > 0.7


def test_both_keep_the_limits_with_every_hand_on_the_table(carried, hall):
    assert carried.passed and "grip_slip_cm" in {one["name"] for one in carried.record["checks"]}
    heights = carried.motion.object_poses[:, 0, 2, 3]
    lifted = heights > heights[0] + 0.02
    assert lifted.sum() > 2 * sk.FPS
    assert_allclose(carried.motion.object_poses[:, 0, 2, 2], 1.0, atol=1e-5)
    for tracks in (carried.motion, *carried.others):
        assert tracks.hand_contact[lifted].all()
    assert palm_gaps_m(carried, "table", hall["table"].shape).max() < 0.025
    assert not failed_in_a_report(carried, hall)


def test_one_hand_that_leaves_the_table_for_a_moment_fails_the_check(carried, carry_plan):
    skeleton = load_replay(carried.folder).others[0].poses.skeleton
    timeline, motion = carry_plan.others[0].steps[0].timeline, carried.others[0].part(slice(None), skeleton, ["table"])
    assert not failures(overall(sharing_measures(motion, timeline)), FINAL_LIMITS)
    wrists, middle = motion.poses.joints[:, sk.WRISTS].copy(), sum(timeline.handlings[0].moving) // 2
    wrists[middle : middle + 4, 0] += 0.1 * Z
    slipped = replace(
        motion, poses=solve_limbs(motion.poses, ARMS, wrists, motion.poses.global_rotations[:, sk.WRISTS])
    )
    assert failures(overall(sharing_measures(slipped, timeline)), FINAL_LIMITS) == ["grip_slip_cm"]
    assert failures(stored_sharing_measures(slipped, timeline.entities["table"].shape), FINAL_LIMITS)
    assert object_measures(slipped, timeline.entities["table"].shape)["unheld_pct"] == 0


def test_a_thing_that_is_handed_over_is_never_in_no_hand(parlour, make_run):
    run = make_run(HAND, parlour)
    giver, taker = (one.hand_contact.any(axis=1) for one in (run.motion, *run.others))
    places = run.motion.object_poses[:, 0, :3, 3]
    moves_m = lengths(np.diff(places, axis=0))
    assert run.passed and (giver & taker).sum() > 5 and moves_m.max() < 0.07
    assert (giver | taker)[np.argmax(giver) : len(taker) - np.argmax(taker[::-1])].all()
    assert places[-1, 0] > 4.5 and places[-1, 2] < 0.6
    assert palm_gaps_m(run, "bottle", parlour["bottle"].shape).max() < 0.045
    assert not failed_in_a_report(run, parlour)


def test_the_two_hands_keep_clear_of_each_other(hand_plan):
    giving = next(one for one in hand_plan.steps if one.step.action == "give")
    grasps = (one.timeline.handlings[0].grasp for one in (giving, giving.other_part))
    assert hand_gap_m(*grasps) > HANDS_APART_M / 2


@pytest.mark.parametrize(("planned", "scene"), [("carry_plan", "hall"), ("hand_plan", "parlour")])
def test_a_stored_plan_is_followed_as_it_is(planned, scene, request):
    stored = json.loads(json.dumps(request.getfixturevalue(planned).to_json()))
    again = plan(plan=stored, scene=request.getfixturevalue(scene)).to_json()
    assert (again["steps"], again["also"]) == (stored["steps"], stored["also"])


def test_an_edit_of_the_first_half_is_followed_by_the_second(carry_plan, hall):
    stored = json.loads(json.dumps(carry_plan.to_json()))
    stored["steps"][0]["speed"] = 0.7
    first, second = plan(plan=stored, scene=hall).people
    assert first.frames == second.frames > carry_plan.frames


def test_halves_that_disagree_are_refused(carry_plan, hall):
    stored = json.loads(json.dumps(carry_plan.to_json()))
    stored["also"][0]["steps"][0]["events"]["lift_off"] += 2
    with pytest.raises(InputError, match="at the same time"):
        plan(plan=stored, scene=hall)
    stored["also"][0]["steps"][0]["landmarks"] = ["floor"]
    with pytest.raises(InputError, match="Edit that"):
        plan(plan=stored, scene=hall)


def test_they_take_turns_and_each_finds_things_where_the_other_left_them(parlour):
    said = f"{HAND}, then put it on the table"
    first, second = plan(said, scene=parlour).people
    busy = [[(span, one) for span, one in own.spans if not one.idle] for own in (first, second)]
    (their_span, theirs), (own_span, own) = busy[1][-1], busy[0][-1]
    assert own_span.start == their_span.stop - 1
    assert_allclose(own.timeline.paths["bottle"][0], theirs.end)
    assert lengths(own.timeline.root[:, :2] - theirs.timeline.root[-1, :2]).min() > 0.55


def test_when_a_step_is_planned_again_the_partner_keeps_time_with_it(parlour):
    planned = pipeline.plan(Request(HAND, parlour))
    animation = Animation(planned, None, GenerationConfig())
    again = planned_again(animation, [Failure(planned.plan.steps[0], (), True, True)])
    first, second = (one.plan for one in with_plan(planned.people, 0, again))
    assert not same_route(first.steps[0], planned.plan.steps[0])
    (own_span, giving), (their_span, taking) = first.spans[1], second.spans[1]
    assert own_span == their_span and (giving.step.action, taking.step.action) == ("give", "take")
    assert_allclose(giving.end[:3], taking.timeline.paths["bottle"][0, :3], atol=0.002)


def test_a_table_in_a_corner_is_slid_only_as_far_as_the_two_need(room):
    scene = room(table=(0.75, 0.48, 90), sofa=(6.4, 2, 180))
    slide, carry = plan(CARRY, scene=scene).steps
    assert slide.step.action in ("push", "pull") and carry.partner == 1
    assert lengths(slide.end[:2] - scene["table"].position[:2]) < 1.0


def test_the_default_kitchen_table_is_freed_and_goes_as_near_to_a_window_as_the_counter_lets_it():
    first, second = plan("two people carry the table to the window").people
    assert first.steps[-1].step.object == "table" and first.steps[0].step.object.startswith("chair")
    assert first.steps[-1].partner == 1 and first.steps[-1].end[1] > 6.7
    waiting = second.steps[0].timeline.root[0, :2]
    assert min(lengths(one.timeline.root[:, :2] - waiting).min() for one in first.steps) > 0.6
