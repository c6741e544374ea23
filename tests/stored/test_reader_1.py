"""Plans, runs and batches that name no reader, in scenes that later readers take otherwise. They are never made again.

`room.glb` is 2.2 times life size, with a table of five cubes and a `Chair (2)(Clone)`. The scan's two chairs touch.
"""

import json
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError, load_scene, plan
from chois_scene.io.runs.replay import load_replay
from chois_scene.scenes.scene import READER

WRITTEN_IN = "/tmp/data"
each_run = pytest.mark.parametrize("run", ["steps", "scanned"])


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    """As if they had been written in the current folder."""
    shutil.copytree(Path(__file__).with_name("reader_1"), tmp_path, dirs_exist_ok=True)
    for file in tmp_path.rglob("*.json*"):
        file.write_text(file.read_text().replace(WRITTEN_IN, tmp_path.as_posix()))
    monkeypatch.chdir(tmp_path)


def read(file):
    return json.loads(Path(file).read_text())


def people(record):
    return [[row["person"] for row in step["waypoints"]] for step in record["steps"]]


@pytest.mark.parametrize("file", ["room.glb", "scan/cloud.ply"])
def test_the_first_reader_gives_the_instances_that_it_gave(file):
    was, now = read("instances.json")[file], load_scene(file, reader=1).instances
    assert [(one.name, one.label) for one in now] == [(name, label) for name, (label, *_) in was.items()]
    assert_allclose([one.position for one in now], [position for _, *position in was.values()], atol=1e-5)


@each_run
def test_a_run_opens_in_its_own_scene_and_is_exported_and_reported(cli, run):
    replay = load_replay(run)
    for name, poses in replay.object_poses.items():
        assert_allclose(replay.scene[name].position, poses[0, :3, 3], atol=1e-3)
    assert cli("export", run, "run.glb").exit_code == 0
    (folder,) = json.loads(cli("evaluate", run, "--out", "report", "--json").stdout)["folders"]
    assert folder["outcomes"] == {"passed": 1}


@each_run
def test_the_plan_of_a_run_is_kept_and_so_is_that_of_its_copy(run):
    again = plan(plan=run, out="again").to_json()
    assert again["options"]["reader"] == 1
    assert people(again) == people(plan(plan="again").to_json()) == people(read(f"{run}/run.json"))


def test_an_edited_plan_keeps_its_reader():
    carry, walk = plan(plan="edited.json").to_json()["steps"]
    assert_allclose(carry["goal"]["position"], read("edited.json")["steps"][0]["goal"]["position"], atol=1e-3)
    assert (carry["speed"], carry["landmarks"], walk["landmarks"]) == (0.8, ["Cube.001"], ["Chair (2)(Clone)"])


def test_a_hand_written_plan_and_a_sentence_get_the_present_reader():
    by_hand = {"scene": "room.glb", "steps": [{"action": "walk", "relation": "near", "landmarks": "sofa"}]}
    for planned in plan(plan=by_hand), plan("walk to the sofa", scene="room.glb"):
        assert planned.to_json()["options"]["reader"] == READER


def test_a_newer_reader_is_refused():
    edited = read("edited.json")
    with pytest.raises(InputError, match=r"reader 99.*Upgrade"):
        plan(plan=edited | {"options": edited["options"] | {"reader": 99}})


def test_a_batch_is_replayed(cli, here):
    assert json.loads(cli("batch", "batch", "--plan-only", "--out", "again", "--json").stdout)["outcomes"] == {
        "planned": 3
    }
    for job in Path("batch/runs").iterdir():
        assert people(read(f"again/runs/{job.name}/plan.json")) == people(read(job / "plan.json"))


def test_a_batch_resumes_with_its_reader(cli, here):
    Path("batch/index.jsonl").write_text("")  # its keys hold the scenes' old paths
    shutil.move("batch/runs/000000", "lost")
    for _ in range(2):
        result = cli("batch", "jobs.csv", "--plan-only", "--out", "batch", "--json")
        assert json.loads(result.stdout)["outcomes"] == {"planned": 3}
    made = read("batch/runs/000000/plan.json")
    assert made["options"]["reader"] == read("batch/batch.json")["reader"] == 1
    assert made["steps"][0]["landmarks"] == ["Cube.001"]
    assert "reader" not in read("batch/runs/000001/plan.json")["options"]  # it was not made again


def test_invented_tasks_resume_with_their_reader_and_options(cli, here):
    command = "populate room.glb --count 2 --actions walk --steps 1-1 --plan-only --out populated --json"
    assert json.loads(cli(*command.split()).stdout)["resumed"] == 1
    assert [read(file)["options"].get("reader") for file in sorted(Path().glob("populated/runs/*/*"))] == [None, 1]
