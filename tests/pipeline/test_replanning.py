"""Steps that fail, and are planned again."""

from dataclasses import replace

import numpy as np
import pytest
from chois_scene.pipeline.prepare import prepare, prepare_plan

import chois_scene
from chois_scene.checks.limits import FINAL_LIMITS
from chois_scene.options import Options
from chois_scene.pipeline import takes
from chois_scene.pipeline.replanning import Setback, planned_again
from chois_scene.planning.validation import checked
from chois_scene.scenes.space import Space

PULL = "pull the lamp near the plant"
ERRAND = f"walk to the stool, then {PULL}, then walk to the stool"


@pytest.fixture(scope="module")
def scene(room):
    return room(lamp=(2.5, 2), plant=(4.5, 2), stool=(1, 3))


def again(prepared, number=0, places=(), grasp=True, goal=True):
    now, planned = list(prepared.scene.during(prepared.plan.steps))[number]
    return planned_again(prepared.plan, number, now, prepared.brief, [Setback(planned, places, grasp, goal)], 0)


def test_another_grasp_and_goal_are_found_and_later_steps_go_on_from_them(scene):
    prepared = prepare(ERRAND, scene, Options(hands="left", height=1.6, speed=0.9))
    other = again(prepared, 1)
    was, now = prepared.plan.steps[1], other.steps[1]
    assert other.steps[0] is prepared.plan.steps[0]
    assert now.step == was.step
    assert abs(now.legs[0].grasp.heading - was.legs[0].grasp.heading) > 0.5
    assert np.linalg.norm(now.end[:2] - was.end[:2]) > 0.4
    config = prepared.brief.config
    for found, step in scene.during(other.steps):
        checked(step.to_json(), found, config)
        config = replace(config, start=tuple(step.waypoints.person[-1]))
    assert again(prepared, 1).to_json() == other.to_json()


def test_what_the_user_fixed_stays(scene):
    step = {"action": "pull", "object": "lamp", "goal": {"position": [5, 1]}, "via": [[3.5, 0.8]]}
    prepared = prepare_plan({"start": [1, 1, 90], "steps": [step]}, scene, Options())
    (was,), (now,) = prepared.plan.steps, again(prepared).steps
    assert now.to_json() != was.to_json()
    assert now.end[:2] == pytest.approx([5, 1], abs=0.01)
    assert (now.via, now.waypoints.person[0].tolist()) == (was.via, was.waypoints.person[0].tolist())

    saved = prepared.plan.to_json()
    assert again(prepare_plan(saved, scene, Options())) is None
    assert again(prepare_plan(saved, scene, Options(speed=0.8))).steps[0].end[:2] == pytest.approx([5, 1], abs=0.01)


def test_more_room_is_kept_where_the_motion_touched(room):
    scene = room(sofa=(3.5, 1.2), plant=(6.3, 0.6))
    prepared = prepare("walk to the plant", scene, Options(start=(0.8, 0.6)))

    def room_kept(plan):
        stances = plan.steps[0].schedule(None).person
        passing = stances[abs(stances[:, 0] - 3.5) < 0.6]
        return prepared.brief.config.person.walking.slack(Space.of(scene), passing).min(), passing

    before, passing = room_kept(prepared.plan)
    other = again(prepared, places=tuple(map(tuple, passing[:, :2])), grasp=False, goal=False)
    assert room_kept(other)[0] > before + 0.025


@pytest.fixture
def jerks(monkeypatch):
    """Each take keeps every limit, but that its jerk is the next of these, if any is left."""
    values, best = [], takes.Takes.best

    def judged(*arguments):
        take, count = best(*arguments)
        measures = take.after_cleanup | dict.fromkeys(FINAL_LIMITS, 0.0)
        return replace(take, after_cleanup=measures | {"jerk_m_s3": values.pop(0) if values else 0.0}), count

    monkeypatch.setattr(takes, "MOST_TAKES", 1)
    monkeypatch.setattr(takes.Takes, "best", judged)
    return values


def test_the_best_attempt_is_kept_with_its_plan_and_replays_exactly(scene, jerks, tmp_path):
    walks = "walk to the lamp, then walk to the plant"
    first = chois_scene.plan(walks, scene=scene).to_json()["steps"]
    jerks += [0.0, 140.0, 90.0, 100.0]
    run = chois_scene.run(walks, scene=scene, out=tmp_path / "run")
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


def test_a_body_that_presses_into_the_scene_gets_one_more_plan(scene, jerks, monkeypatch, tmp_path):
    monkeypatch.setattr(takes.Takes, "too_deep", lambda self, take: np.array([len(take.motion) // 2]))
    record = chois_scene.run("walk to the plant", scene=scene, out=tmp_path / "run").record
    assert record["planned_again"] == 1
    assert all(check["passed"] for check in record["checks"])
