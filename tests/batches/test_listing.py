import errno
import json
import runpy
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
from filelock import FileLock

from chois_scene import load_run
from chois_scene.batches import work
from chois_scene.batches.jobs import BatchJob, job_name
from chois_scene.batches.listing import JobList
from chois_scene.interaction.weights import load_model, save_model
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import Entry, read_index

pytestmark = pytest.mark.usefixtures("here")
ROWS = ["walk to the sofa,room.glb", "push the box near the sofa,room.glb"]
PLAN = ("batch", "in/jobs.csv", "--out", "out", "--plan-only")


@pytest.fixture
def table(tmp_path, room):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/room.glb").write_bytes(scene_glb(room(sofa=(4.5, 2, 180), box=(2.5, 2))))

    def write(*rows, header="instruction,scene"):
        (tmp_path / "in/jobs.csv").write_text("\n".join([header, *rows]))

    write(*ROWS)
    return write


def outcomes(folder="out"):
    return [entry.outcome for entry in read_index(Path(folder))]


def test_every_row_is_recorded_and_none_stops_the_rest(cli, table, monkeypatch):
    plan, load_scene, loads = work.plan, work.load_scene, []
    monkeypatch.setattr(work, "plan", lambda request: 1 / 0 if request.instruction == "crash" else plan(request))
    monkeypatch.setattr(work, "load_scene", lambda source, **how: loads.append(source) or load_scene(source, **how))
    rows = [
        "<script>=1+1,room.glb",
        "crash,room.glb",
        "walk to the sofa,gone.glb",
        "push the sofa near the box,room.glb",
    ]
    table(*rows, "walk to the sofa,", "walk to the box,room.glb,a,b", *ROWS, ROWS[0], header="instruction,scene,notes")
    result = cli(*PLAN, "--json")
    entries = read_index(Path("out"))
    assert outcomes() == ["refused", "error", "refused", "impossible", "refused", "refused", *["planned"] * 3]
    assert (result.exit_code, json.loads(result.stdout)["jobs"]) == (4, 9)
    assert "'notes'" in result.stderr
    assert entries[0].instruction == "<script>=1+1"
    assert entries[1].reason.startswith("ZeroDivisionError")
    assert entries[4].reason == "Line 6: It has no scene."
    assert entries[3].steps[0]["object"] == "sofa"
    assert len({entry.task for entry in entries}) == 9
    assert sorted(Path(source).name for source in loads) == ["gone.glb", "room.glb"]
    assert sorted(f"runs/{path.name}" for path in Path("out/runs").iterdir()) == [one.folder for one in entries[6:]]


def test_a_full_disk_stops_the_batch_and_the_same_command_resumes(cli, table, monkeypatch):
    def fill_up(path, content):
        if content["instruction"].startswith("push"):
            path.write_text("{")
            raise OSError(errno.ENOSPC, "No space left on device")
        write_json(path, content)

    write_json = work.write_json
    monkeypatch.setattr(work, "write_json", fill_up)
    result = cli(*PLAN)
    assert (result.exit_code, outcomes()) == (2, ["planned"])
    assert "No space left" in result.stderr
    assert [path.name for path in Path("out/runs").iterdir()] == ["000000"]
    monkeypatch.setattr(work, "write_json", write_json)
    assert (cli(*PLAN).exit_code, outcomes()) == (0, ["planned"] * 2)


def test_a_run_that_the_index_missed_is_adopted_and_leftovers_go(cli, table, monkeypatch):
    cli(*PLAN)
    index = Path("out/index.jsonl")
    index.write_bytes(index.read_bytes()[:-40])
    shutil.copytree("out/runs/000000", "out/runs/.partial-0")
    monkeypatch.setattr(work, "plan", None)
    assert (cli(*PLAN).exit_code, outcomes()) == (0, ["planned"] * 2)
    assert sorted(path.name for path in Path("out/runs").iterdir()) == ["000000", "000001"]

    index.write_text("")
    table(*reversed(ROWS))
    assert "holds another task" in cli(*PLAN).stderr


def test_a_resume_takes_new_rows_and_names_any_other_change(cli, table):
    table(ROWS[0])
    cli(*PLAN)
    table(*ROWS)
    assert json.loads(cli(*PLAN, "--json").stdout)["resumed"] == 1
    before = Path("out/index.jsonl").read_bytes(), Path("out/batch.json").read_bytes()
    with FileLock("out/.lock"):
        assert "Another command" in cli(*PLAN).stderr
    assert "`seed` was 0 and is now 1" in cli(*PLAN, "--seed", 1).stderr
    assert "`plan-only` was true and is now false" in cli(*PLAN[:-1]).stderr
    assert "makes no motion" in cli(*PLAN, "--no-cleanup").stderr
    table("walk to the box,room.glb", *ROWS)
    result = cli(*PLAN)
    assert result.exit_code == 2
    assert "Job 000000 ('walk to the sofa'" in result.stderr
    assert before == (Path("out/index.jsonl").read_bytes(), Path("out/batch.json").read_bytes())
    assert "other files" in cli("batch", "in/jobs.csv", "--out", "in", "--plan-only").stderr


def test_a_replay_keeps_the_plans_and_feeds_a_data_set(cli, table):
    shutil.copy("in/room.glb", "in/second.glb")
    table(ROWS[1], "walk to the sofa,second.glb", "dance,room.glb")
    cli(*PLAN)
    cli("batch", "out", "--out", "made")
    assert outcomes("made") == ["passed", "passed", "refused"]
    assert [entry.task for entry in read_index(Path("made"))] == [entry.task for entry in read_index(Path("out"))]
    run = load_run("made/runs/000000")
    assert run.record["steps"] == json.loads(Path("out/runs/000000/plan.json").read_text())["steps"]
    files = [path for path in run.folder.rglob("*") if path.is_file()]
    assert not {".glb", ".png"} & {path.suffix for path in files}
    assert sum(path.stat().st_size for path in files) < 2e6

    train, test = runpy.run_path(str(Path(__file__).parents[2] / "examples/03_dataset.py"))["split"](Path("made"))
    assert {one["text"] for one in train} == {"push the box near the sofa"}
    assert {one["text"] for one in test} == {"walk to the sofa"}
    assert np.array_equal(train[0]["joints"], run.motion.joints[:120])
    assert train[0]["object"].any()

    save_model(load_model().denoiser, 1, Path("other.safetensors"))
    assert "the weights' version was" in cli("batch", "out", "--out", "made", "--model", "other.safetensors").stderr
    Path("made/index.jsonl").write_text("".join(Path("made/index.jsonl").read_text().splitlines(True)[2:]))
    cli("batch", "made", "--out", "raw", "--no-cleanup", "--no-guidance", "--pictures", "--model", "other.safetensors")
    raw, cleaned = load_run("raw/runs/000001"), load_run("made/runs/000001")
    assert raw.record["steps"] == cleaned.record["steps"]
    assert raw.record["versions"]["model"] != cleaned.record["versions"]["model"]
    assert not raw.record["options"]["guidance"]
    assert not np.allclose(raw.motion.joints, cleaned.motion.joints, atol=1e-3)
    assert (raw.folder / "animation.glb").exists()


def test_the_batchs_hands_height_and_speed_fill_the_rows_that_give_none(cli, table):
    rows = ROWS[1], f'{ROWS[1]},2,"1,6",1', f"{ROWS[1]},,175"
    table(*rows, header="instruction,scene,hands,height,speed")
    cli(*PLAN, "--hands", "left", "--height", "1.8", "--speed", "0.8")
    first, second, third = read_index(Path("out"))
    plans = [json.loads(Path("out", entry.folder, "plan.json").read_text()) for entry in (first, second)]
    found = [(one["height"], one["steps"][0]["hands"], one["steps"][0]["speed"]) for one in plans]
    assert found == [(1.8, "left", 0.8), (1.6, "both", 1.0)]
    assert "Did you mean 1.75?" in third.reason
    assert "`height` was 1.8" in cli(*PLAN, "--hands", "left", "--speed", "0.8").stderr
    assert "Leave out --height" in cli("batch", "out", "--out", "again", "--height", "1.6").stderr


def test_populate_plans_for_the_hands_and_height_asked_for(cli, table):
    asked = "--count", 1, "--actions", "push", "--steps", 1, "--plan-only", "--hands", "right", "--height", 1.6
    assert cli("populate", "in/room.glb", "--out", "out", *asked).exit_code == 0
    (entry,) = read_index(Path("out"))
    grasp = json.loads(Path("out", entry.folder, "plan.json").read_text())["steps"][0]["grasp"]
    assert (grasp["hands"], grasp["height"]) == ("right", 1.6)


@pytest.mark.parametrize("workers", [1, 2, 3, 9])
def test_workers_keep_to_their_scenes_and_none_idles_while_a_job_waits(workers):
    entries = [Entry(job_name(k), "", f"scene {k % 6}", 0, str(k), [], "error") for k in range(60)]
    source, rng = JobList(list(map(BatchJob, entries))), Random(workers)
    for entry in entries[:7]:  # before the batch was resumed
        source.job_ended(entry)
    running, given = {worker: source.next_job() for worker in range(workers)}, []
    while running:
        assert len(running) == min(workers, 53 - len(given))
        worker = rng.choice(list(running))
        given.append((worker, running.pop(worker).entry))
        source.job_ended(given[-1][1])
        if job := source.next_job():
            running[worker] = job
    assert sorted((entry for _, entry in given), key=lambda one: one.job) == entries[7:]
    assert len({(worker, entry.scene) for worker, entry in given}) <= 6 + 2 * (workers - 1)
