import json
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from chois_scene import load_run
from chois_scene.checks.limits import FINAL_LIMITS
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.rendering.maps import BLOCKED

HEADLINE = "pull the lamp near the shelf"


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["pull the piano near the shelf"], 2, "no 'piano'"),
        (["dance with the lamp"], 2, "cannot be done"),
        (["pull the lamp"], 2, "--goal"),
        ([HEADLINE, "--planner", "navmesh"], 2, "needs a navmesh"),
        ([HEADLINE, "--scene", "missing.glb"], 2, "does not exist"),
        ([HEADLINE, "--scene", "broken.glb"], 2, "not a binary glTF"),
        ([HEADLINE, "--seed", "-1"], 2, "seed"),
        ([HEADLINE, "--start", "1;2"], 2, "X,Y"),
        ([HEADLINE, "--model", "broken.glb"], 2, "not a model"),
        ([HEADLINE, "--out", "."], 2, "already exists"),
        (["push the box near the sofa", "--scene", "walled.glb"], 3, "no way"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(cli, tmp_path, room, arguments, code, cause):
    (tmp_path / "broken.glb").write_text("not a scene")
    (tmp_path / "walled.glb").write_bytes(scene_glb(room(door_m=0.01, box=(1, 1), sofa=(6.4, 2, 180))))
    result = cli("run", *arguments)
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (code, "")
    assert cause in line
    assert {path.name for path in tmp_path.iterdir()} == {"broken.glb", "walled.glb"}


def test_run_prints_one_json_value_and_repeats_the_librarys_motion(cli, headline_run):
    result = cli("run", HEADLINE, "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["passed"]) == (0, True)
    assert (load_run(answer["folder"]).motion.joints == headline_run.motion.joints).all()


def test_a_failed_check_is_written_named_and_exits_4(cli, monkeypatch):
    monkeypatch.setitem(FINAL_LIMITS, "jerk_m_s3", 0.001)
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_TAKES", 1)
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_REPLANS", 1)
    result = cli("run", HEADLINE, "--out", "take")
    assert result.exit_code == 4
    assert "jerk_m_s3" in result.stderr
    assert "preview.png" in result.stdout
    assert "planned again once" in result.stdout
    assert [check["name"] for check in load_run("take").record["checks"] if not check["passed"]] == ["jerk_m_s3"]


def test_plan_writes_what_it_prints(cli, tmp_path):
    printed = json.loads(cli("plan", HEADLINE, "--out", "plan", "--json").stdout)
    assert printed.keys() >= {"format", "scene", "added", "start", "steps", "warnings"}
    assert printed.items() <= json.loads((tmp_path / "plan/plan.json").read_text()).items()
    assert Image.open(tmp_path / "plan/plan.png").width > 500


def test_an_impossible_plan_shows_where_it_is_blocked(cli, tmp_path, room):
    (tmp_path / "walled.glb").write_bytes(scene_glb(room(door_m=0.3, box=(1, 1), sofa=(6.4, 2, 180))))
    result = cli("plan", "push the box near the sofa", "--scene", "walled.glb", "--out", "plan")
    (cause,) = json.loads((tmp_path / "plan/plan.json").read_text())["blocked"]
    assert (result.exit_code, cause["blockers"]) == (3, ["wall"])
    assert cause["position"] == pytest.approx([3.5, 2], abs=0.15)
    assert BLOCKED in {colour for _, colour in Image.open(tmp_path / "plan/plan.png").getcolors(10**6)}


def test_parse_answers_in_json_even_when_it_refuses(cli):
    step = {"action": "pull", "object": "lamp", "relation": "near", "landmarks": ["shelf"]}
    assert json.loads(cli("parse", HEADLINE, "--json").stdout) == {"steps": [step]}
    assert json.loads(cli("parse", "hello", "--json").stdout)["exit_code"] == 2


def test_scene_says_what_can_be_moved(cli):
    inventory = json.loads(cli("scene", "--json").stdout)
    movable = {instance["name"]: instance["movable"] for instance in inventory["instances"]}
    assert (movable["lamp"], movable["sofa"], inventory["classes"]["chair"], inventory["storeys"]) == (
        True,
        False,
        2,
        [0],
    )


def test_names_stay_text(cli, tmp_path, room):
    scene = room(box=(1, 1))
    (tmp_path / "odd.glb").write_bytes(scene_glb(scene.with_instance(replace(scene["box"], name="[/b]\x1b[2J:cat:"))))
    assert r"[/b]\x1b[2J:cat:" in cli("scene", "odd.glb", "--export", "map.png").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "scipy"), (["parse", HEADLINE], "scipy"), (["scene"], "torch"), (["plan", HEADLINE], "networkx")],
)
def test_light_commands_leave_heavy_libraries_unloaded(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "chois_scene", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {unwanted, "torch"}
