"""Files that an earlier release wrote. They are never made again."""

import json
from pathlib import Path

from numpy.testing import assert_allclose

from chois_scene import load_run, plan

STORED = Path(__file__).with_name("format_1")


def test_a_run_opens_and_its_plan_is_kept(apartment):
    run = load_run(STORED / "walk")
    assert run.passed
    assert run.motion.joints.shape == (run.record["steps"][0]["frames"], 52, 3)
    assert (
        plan(plan=STORED / "walk", scene=apartment).to_json()["steps"][0]["waypoints"]
        == (run.record["steps"][0]["waypoints"])
    )


def test_a_plan_of_two_holds_is_kept_and_can_be_edited(apartment):
    stored = json.loads((STORED / "plan.json").read_text())
    again = plan(plan=STORED / "plan.json", scene=apartment)
    assert not again.warnings
    (was,), (now,) = stored["steps"], again.to_json()["steps"]
    assert all(now[key] == was[key] for key in was.keys() - {"waypoints", "goal"})
    assert [row["person"] for row in now["waypoints"]] == [row["person"] for row in was["waypoints"]]

    was["goal"]["position"][:2] = 4.5, 2.0
    assert_allclose(plan(plan=stored, scene=apartment).steps[0].waypoints.object[-1, :2], [4.5, 2.0], atol=1e-3)
