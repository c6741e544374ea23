"""Steps that fail, and are planned again."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import chois_scene
from chois_scene.checks.limits import AIMS
from chois_scene.checks.steps import StepChecks
from chois_scene.interaction.weights import load_model
from chois_scene.io.plans.saved import SavedPlan
from chois_scene.io.plans.writing import step_json
from chois_scene.options import GenerationConfig, Options
from chois_scene.pipeline import run as pipeline
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.generation import StepGenerator
from chois_scene.pipeline.replanning import Failure, planned_again
from chois_scene.pipeline.request import Request
from chois_scene.planning.validation import checked_step
from chois_scene.scenes.space import Space

PULL = "pull the lamp near the plant"
ERRAND = f"walk to the stool, then {PULL}, then walk to the stool"


@pytest.fixture(scope="module")
def scene(room):
    return room(lamp=(2.5, 2), plant=(4.5, 2), stool=(1, 3))


def planned_from(saved, scene, **options):
    return pipeline.plan(Request("", scene, Options(**options), saved=SavedPlan.read(saved)))


def again(planned, number=0, places=(), grasp=True, goal=True):
    """As if the steps before `number` had been animated, and that one had failed."""
    plan, state = planned.plan, planned.state
    for step in plan.steps[:number]:
        state = state.after(step.timeline)
    so_far = SimpleNamespace(request=planned, plan=plan, steps_done=number, scene=planned.scene.at(state), state=state)
    so_far.fits_the_others = lambda _: True
    return planned_again(so_far, [Failure(plan.steps[number], places, grasp, goal)])


def test_another_grasp_and_goal_are_found_and_later_steps_go_on_from_them(scene):
    planned = pipeline.plan(Request(ERRAND, scene, Options(hands="left", height=1.6, speed=0.9)))
    other = again(planned, 1)
    was, now = planned.plan.steps[1], other.steps[1]
    assert other.steps[0] is planned.plan.steps[0]
    assert now.step == was.step
    assert abs(now.timeline.handlings[0].grasp.heading - was.timeline.handlings[0].grasp.heading) > 0.5
    assert np.linalg.norm(now.end[:2] - was.end[:2]) > 0.4
    state = planned.state
    for found, step in scene.during(other.steps):
        checked_step(step, state, found, planned.config.person)
        state = state.after(step.timeline)
    assert list(map(step_json, again(planned, 1).steps)) == list(map(step_json, other.steps))


def test_what_the_user_fixed_stays(scene):
    step = {"action": "pull", "object": "lamp", "goal": {"position": [5, 1]}, "via": [[3.5, 0.8]]}
    planned = planned_from({"start": [1, 1, 90], "steps": [step]}, scene)
    (was,), (now,) = planned.plan.steps, again(planned).steps
    assert step_json(now) != step_json(was)
    assert now.end[:2] == pytest.approx([5, 1], abs=0.01)
    assert (now.via, now.timeline.root[0].tolist()) == (was.via, was.timeline.root[0].tolist())

    saved = planned.recorded.to_json()
    assert again(planned_from(saved, scene)) is None
    assert again(planned_from(saved, scene, speed=0.8)).steps[0].end[:2] == pytest.approx([5, 1], abs=0.01)


def test_more_room_is_kept_where_the_motion_touched(room):
    scene = room(sofa=(3.5, 1.2), plant=(6.3, 0.6))
    planned = pipeline.plan(Request("walk to the plant", scene, Options(start=(0.8, 0.6))))

    def room_kept(plan):
        stances = plan.steps[0].timeline.root
        passing = stances[abs(stances[:, 0] - 3.5) < 0.6]
        return planned.config.person.walking.slack(Space.of(scene), passing).min(), passing

    before, passing = room_kept(planned.plan)
    other = again(planned, places=tuple(map(tuple, passing[:, :2])), grasp=False, goal=False)
    assert room_kept(other)[0] > before + 0.025


def measure_as(monkeypatch, faults):
    """Each plan gets one take, which meets every aim but for the measures that `faults` then gives."""
    check = StepGenerator.check

    def judged(*arguments):
        take = check(*arguments)
        return replace(take, after_cleanup=take.after_cleanup | dict.fromkeys(AIMS, 0.0) | faults())

    monkeypatch.setattr(pipeline, "MOST_TAKES", 1)
    monkeypatch.setattr(StepGenerator, "check", judged)


@pytest.fixture
def jerks(monkeypatch):
    """Each take keeps every limit, but that its jerk is the next of these, if any is left."""
    values = []
    measure_as(monkeypatch, lambda: {"jerk_m_s3": values.pop(0) if values else 0.0})
    return values


def test_the_best_attempt_is_kept_with_its_plan_and_replays_exactly(scene, jerks, make_run, tmp_path):
    walks = "walk to the lamp, then walk to the plant"
    first = chois_scene.plan(walks, scene=scene).to_json()["steps"]
    jerks += [0.0, 140.0, 90.0, 100.0]
    run = make_run(walks, scene)
    record = run.record
    assert [(check["name"], check["value"]) for check in record["checks"] if not check["passed"]] == [("jerk_m_s3", 90)]
    assert [step["planned_again"] for step in record["metrics"]["by_step"]] == [0, 2]
    assert record["steps"][0] == first[0]
    assert record["steps"][1]["goal"] != first[1]["goal"]
    assert run.motion.joints[-1, 0, :2] == pytest.approx(record["steps"][1]["goal"]["position"][:2], abs=0.1)

    jerks += [0.0, 90.0]
    replay = chois_scene.run(plan=run.folder, scene=scene, out=tmp_path / "replay")
    assert replay.record["planned_again"] == 0
    assert all(
        (array == getattr(replay.motion, name)).all() for name, array in vars(run.motion).items() if name != "fps"
    )


def test_a_body_that_presses_into_the_scene_gets_one_more_plan(scene, make_run, monkeypatch):
    measure_as(monkeypatch, lambda: {"flesh_scene_cm": 2 * AIMS["flesh_scene_cm"]})
    monkeypatch.setattr(StepChecks, "too_deep", lambda self, motion: np.array([len(motion) // 2]))
    record = make_run("walk to the plant", scene).record
    assert record["planned_again"] == 1
    assert all(check["passed"] for check in record["checks"])


def test_a_step_that_other_people_hold_to_its_plan_gets_the_takes_of_the_plans_it_cannot_have(
    scene, jerks, make_run, monkeypatch
):
    monkeypatch.setattr(Animation, "fits_the_others", lambda self, plan: False)
    jerks += [140.0, 100.0, 0.0]
    run = make_run("walk to the plant while a friend waits for 1 second", scene)
    first = run.record["metrics"]["by_step"][0]
    assert (first["takes"], first["planned_again"], first["after_cleanup"]["jerk_m_s3"]) == (3, 0, 0.0)


def test_a_plan_whose_every_try_collides_gets_further_takes_only_if_no_other_plan_works(scene, make_run, monkeypatch):
    check, plans = StepGenerator.check, []

    def colliding(*arguments):
        take = check(*arguments)
        plans.append(take.plan)
        fault = dict.fromkeys(AIMS, 0.0) | {"body_scene_frames": float(len(plans) < 5)}
        return replace(take, after_sampling=fault, after_cleanup=fault)

    monkeypatch.setattr(StepGenerator, "check", colliding)
    assert make_run("walk to the lamp", scene).passed
    assert [[one is plan for one in plans].index(True) for plan in plans] == [0, 1, 2, 0, 0]


@pytest.mark.parametrize(
    ("words", "fault", "takes"),
    [
        ("walk to the lamp", {"arm_object_cm": 3.0}, 3),
        ("walk to the lamp", {"arm_object_cm": 2.2}, 9),
        ("walk to the lamp", {"relation_missed": 1.0}, 9),
        ("wait 1 second", {"arm_object_cm": 3.0}, 3),
    ],
)
def test_takes_end_early_only_if_three_plans_are_far_from_a_limit_that_they_set(
    scene, make_run, monkeypatch, words, fault, takes
):
    measure_as(monkeypatch, lambda: fault)
    monkeypatch.setattr(pipeline, "MOST_TAKES", 3)
    (step,) = make_run(words, scene).record["metrics"]["by_step"]
    assert step["takes"] == takes


def test_a_take_is_sampled_again_only_from_the_window_in_which_it_collides(scene):
    planned = pipeline.plan(Request(PULL, scene, Options()))
    generator = StepGenerator(planned.plan, Animation(planned, load_model(), GenerationConfig()))
    first = generator.check(*generator.generate(take_number=1))
    seam, poses = first.seams[-1], first.motion.poses
    sunk = poses.pelvis - [0, 0, 0.5] * (np.arange(len(poses)) == len(poses) - 2)[:, None]
    faulty = replace(first, motion=replace(first.motion, poses=replace(poses, pelvis=sunk)))
    assert generator.sound_frames(replace(faulty, after_cleanup={"body_scene_frames": 1})) == seam
    assert generator.sound_frames(replace(faulty, after_cleanup={"body_scene_frames": 1, "arm_object_cm": 9})) == 0

    second = generator.check(*generator.generate(take_number=2, kept_frames=seam))
    apart = np.abs(second.sampled.poses.joints - first.sampled.poses.joints).max(axis=(1, 2))
    assert apart[: seam - 20].max() < 1e-4 < 0.01 < apart[seam:].max()
    assert np.allclose(second.sampled.object_poses[: seam - 20], first.sampled.object_poses[: seam - 20], atol=1e-4)
    assert second.is_good(first_plan=False)
