"""Only a task's own fault is recorded against it, and a batch never mixes two versions of a file."""

import errno
import json
from pathlib import Path

import pytest
import trimesh

from chois_scene import load_scene
from chois_scene.batches import input_files, running, work
from chois_scene.body.body import CharacterFile
from chois_scene.errors import InputError, MissingExtraError, UnsupportedTaskError
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import DISCARDED, RULED_OUT, read_index

pytestmark = pytest.mark.usefixtures("here")
TABLE = ("batch", "jobs.csv", "--plan-only", "--out", "out")
POPULATE = ("populate", "room.glb", "--count", 3, "--steps", 1, "--actions", "walk", "--plan-only", "--out", "out")
WALK, SCENE = "walk to the sofa,room.glb", Path("room.glb")


@pytest.fixture(autouse=True)
def files(cli, room, monkeypatch):
    monkeypatch.setattr(input_files, "PATIENCE_S", 0.0)
    SCENE.write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 2), stool=(1, 1))))
    Path("edited.glb").write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 3), stool=(1, 1))))
    Path("labels.csv").write_text("name,label\nstool,chair")
    trimesh.creation.box((0.4, 0.3, 0.4)).export("parcel.obj")
    table(WALK, "walk to the box,room.glb", "walk to the stool,room.glb")


def table(*rows, header="instruction,scene"):
    Path("jobs.csv").write_text("\n".join([header, *rows]))


def outcomes(name="index.jsonl"):
    return [entry.outcome for entry in read_index(Path("out"), name)]


def once(monkeypatch, module, name, disturb, call=1):
    """Disturbs just before that call of a function."""
    function, calls = getattr(module, name), []

    def wrapped(*arguments, **keywords):
        calls.append(None)
        if len(calls) == call:
            disturb()
        return function(*arguments, **keywords)

    monkeypatch.setattr(module, name, wrapped)


def raising(error):
    def disturb():
        raise error

    return disturb


@pytest.mark.parametrize("command", [TABLE, POPULATE])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_scene_that_goes_or_changes_stops_the_batch_and_spoils_nothing(cli, monkeypatch, command, replaced):
    def disturb():
        SCENE.rename("away.glb")
        if replaced:
            Path("edited.glb").rename(SCENE)

    once(monkeypatch, running, "do_job", disturb, call=2)
    result = cli(*command)
    assert (result.exit_code, outcomes()) == (2, ["planned"])
    assert ("room.glb is not the version" if replaced else "room.glb is not there") in result.stderr
    Path("away.glb").replace(SCENE)
    assert (cli(*command).exit_code, outcomes()) == (0, ["planned"] * 3)
    assert command is TABLE or not outcomes(DISCARDED)


@pytest.mark.parametrize("command", [TABLE, POPULATE])
@pytest.mark.parametrize(("module", "moment"), [(running, "do_job"), (work, "load_scene")])
def test_a_scene_that_is_away_for_a_moment_is_waited_for(cli, monkeypatch, command, module, moment):
    monkeypatch.setattr(input_files, "PATIENCE_S", 100.0)
    monkeypatch.setattr(input_files, "sleep", lambda seconds: Path("away.glb").rename(SCENE))
    once(monkeypatch, module, moment, lambda: SCENE.rename("away.glb"))
    assert (cli(*command).exit_code, outcomes()) == (0, ["planned"] * 3)


def test_populate_stops_for_a_scene_that_only_its_worker_cannot_read(cli, monkeypatch):
    once(monkeypatch, work, "load_scene", raising(InputError("Its .bin file is missing.")))
    result = cli(*POPULATE)
    assert (result.exit_code, outcomes(), outcomes(DISCARDED)) == (2, [], [])
    assert "Stopped at job 000000" in result.stderr and "Its .bin file is missing." in result.stderr


def test_populate_stops_for_a_scene_that_its_worker_reads_with_a_thing_missing(cli, monkeypatch):
    monkeypatch.setattr(work, "load_scene", lambda source, **reading: load_scene(source, **reading | {"ignore": "box"}))
    assert (cli(*POPULATE).exit_code, outcomes(), outcomes(DISCARDED)) == (2, [], [])


def test_a_character_that_its_worker_cannot_see_stops_the_batch(cli, monkeypatch):
    Path("ana.glb").write_text("her rig")
    character = CharacterFile(str(Path("ana.glb").absolute()), (), "neutral", 1.7, (0, 0, 0), (), 1.0)
    monkeypatch.setattr("chois_scene.api.asked_character", lambda keywords: character)
    once(monkeypatch, running, "do_job", Path("ana.glb").unlink)
    result = cli(*POPULATE)
    assert (result.exit_code, outcomes(DISCARDED)) == (2, []) and "ana.glb is not there" in result.stderr


def test_rows_whose_files_are_missing_or_damaged_come_last_and_are_tried_again(cli, monkeypatch):
    Path("damaged.glb").write_text("no")
    rows = [f"walk to the sofa,{name}.glb" for name in ("back", "damaged", "gone")]
    table(*rows, f"{WALK},gone.obj", WALK, "dance,room.glb", header="instruction,scene,add")
    once(monkeypatch, running, "do_job", lambda: Path("back.glb").write_bytes(SCENE.read_bytes()))
    assert (cli(*TABLE).exit_code, outcomes()) == (4, ["planned", *["refused"] * 3, "planned", "refused"])
    for name, good in (("damaged.glb", SCENE), ("gone.glb", SCENE), ("gone.obj", Path("parcel.obj"))):
        Path(name).write_bytes(good.read_bytes())
    assert json.loads(cli(*TABLE, "--json").stdout)["resumed"] == 3
    assert outcomes() == [*["planned"] * 5, "refused"]


@pytest.mark.parametrize(
    ("error", "exit_code", "first"),
    [
        (MissingExtraError.of("This format", "formats"), 2, []),
        (ImportError("no module named scipy"), 2, []),
        (OSError(errno.ESTALE, "Stale file handle"), 2, []),
        (RuntimeError("CUDA error: uncorrectable ECC error encountered"), 2, []),
        (MemoryError(), 4, ["error", "planned", "planned"]),
    ],
)
def test_a_fault_of_the_machine_does_not_outlast_it(cli, monkeypatch, error, exit_code, first):
    once(monkeypatch, work, "load_scene", raising(error))
    assert (cli(*TABLE).exit_code, outcomes()) == (exit_code, first)
    assert (cli(*TABLE).exit_code, outcomes()) == (0, ["planned"] * 3)


def test_a_task_that_the_model_cannot_do_stops_no_other(cli, monkeypatch):
    table(WALK)
    monkeypatch.setattr(work, "animate", lambda animation: raising(UnsupportedTaskError("It cannot."))())
    assert (cli("batch", "jobs.csv", "--out", "out").exit_code, outcomes()) == (4, ["refused"])


@pytest.mark.parametrize(("status", "exit_code", "first"), [(401, 2, []), (400, 4, ["refused"]), (404, 4, ["refused"])])
def test_a_fault_of_the_language_models_server_does_not_outlast_it(cli, mock_model, status, exit_code, first):
    table(f"{WALK},model", header="instruction,scene,llm")
    mock_model.sends(status, {})
    mock_model.answers(("walk", None, "near", ["sofa"]))
    assert (cli(*TABLE).exit_code, outcomes()) == (exit_code, first)
    assert (cli(*TABLE).exit_code, outcomes()) == (0, ["planned"])


@pytest.mark.parametrize("name", ["room.glb", "labels.csv", "parcel.obj"])
def test_no_batch_resumes_after_one_of_its_files_was_edited(cli, name):
    row, header = f"{WALK},labels.csv,parcel.obj", "instruction,scene,labels,add"
    table(row, header=header)
    cli(*TABLE)
    table(row, row, header=header)
    index, content = Path("out/index.jsonl").read_bytes(), Path(name).read_bytes()
    Path(name).write_bytes(Path("edited.glb").read_bytes() if name == "room.glb" else content + b"\n")
    result = cli(*TABLE)
    assert (result.exit_code, Path("out/index.jsonl").read_bytes()) == (2, index)
    assert f"{name} has changed since job 000000" in result.stderr and "Put the earlier file back" in result.stderr
    Path(name).write_bytes(content)
    assert (cli(*TABLE).exit_code, outcomes()) == (0, ["planned"] * 2)


def test_a_replay_an_older_index_and_a_run_that_the_index_missed_notice_an_edit_too(cli):
    table(WALK)
    cli(*TABLE)
    replay, index = ("batch", "out", "--out", "made"), Path("made/index.jsonl")
    assert cli(*replay).exit_code == 0
    Path("edited.glb").replace(SCENE)
    assert "room.glb has changed" in cli(*replay).stderr
    index.write_text(json.dumps({key: one for key, one in json.loads(index.read_text()).items() if key != "files"}))
    assert "room.glb has changed" in cli(*replay).stderr
    index.write_text("")
    assert "another version of" in cli(*replay).stderr


def test_what_is_ruled_out_is_written_down_once(cli, monkeypatch):
    def why(self, job):
        return "it is odd" if int(job.entry.job) in (0, 2) else None

    monkeypatch.setattr("chois_scene.batches.screening.Screen.why_ruled_out", why)
    for count in (2, 3, 3):
        result = cli(*POPULATE, "--count", count, "--json")
        assert (json.loads(result.stdout)["ruled_out"], outcomes(RULED_OUT)) == ({"it is odd": 2}, ["impossible"] * 2)
