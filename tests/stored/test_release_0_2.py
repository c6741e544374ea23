"""Files that release 0.2.0 wrote, in its generated scenes. They are never made again. The larger ones are gzipped."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene import InputError, evaluate, export, load_run, load_scene, plan, render
from chois_scene.interaction.weights import load_model
from chois_scene.io.runs.index import DISCARDED, INDEX, RULED_OUT, read_index
from chois_scene.io.runs.replay import load_replay
from chois_scene.training.compact import CompactModule
from chois_scene.training.dataset import Dataset
from chois_scene.training.job import JobSettings, TrainingJob
from chois_scene.training.trainer import TrainerConfig

STORED = Path(__file__).with_name("release_0_2")
PLANS = "resting", "at_table", "stairs", "directed", "shared_carry", "handover", "small_things"
POPULATE = "populate house --storey 0 --count 2 --steps 1-1 --actions lie,carry --relations on --hands left --plan-only"


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for packed in list(tmp_path.rglob("*.gz")):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    monkeypatch.chdir(tmp_path)


def read(file):
    return json.loads(Path(file).read_text())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"}


def leaves(value, path=()):
    """Each number, text or null in some JSON, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, one in inner for key, leaf in leaves(one, (*path, name)).items()}


@pytest.mark.parametrize("file", [*(f"plans/{name}/plan.json" for name in PLANS), "people/run.json"])
def test_every_person_of_a_plan_keeps_their_body_and_steps(file):
    def people(record):
        everybody = record, *record.get("also", ())
        kept = leaves([{key: one.get(key) for key in ("height", "traits", "start", "steps")} for one in everybody])
        return {path: leaf for path, leaf in kept.items() if "stamp" not in path}

    again = plan(plan=file)
    was, now = people(read(file)), people(again.to_json())
    assert {path: now.get(path) for path in was} == pytest.approx(was, abs=1e-3)
    assert not again.warnings


def test_a_run_of_two_drawn_people_and_a_door_opens_and_is_exported():
    run, replay = load_run("people"), load_replay("people")
    (other,) = run.others
    assert run.passed and other.joints.shape == run.motion.joints.shape
    assert_allclose(replay.scene["door_leaf"].position, run.motion.object_poses[0, 0, :3, 3], atol=1e-3)
    for person, tracks in zip(replay.people, (run.motion, other), strict=True):
        assert_allclose(person.body.skeleton.offsets, tracks.rest_offsets, atol=1e-5)
    _, beside = export(run, "take.npz")
    assert_allclose(np.load(beside)["joints"], other.joints, atol=1e-4)


def test_its_report_replaces_the_stored_one_and_keeps_every_key_and_column():
    def columns():
        return Path("report/runs.csv").read_text("utf-8-sig").splitlines()[0].split(",")

    was, old = read("report/report.json"), columns()
    now = evaluate("people", "report", overwrite=True)
    assert leaves(was).keys() <= leaves(read("report/report.json")).keys()
    assert (now["format"], now["folders"][0]["outcomes"]) == (was["format"], {"passed": 1})
    assert [name for name in columns() if name in old] == old


def test_its_render_is_resumed():
    before = contents("sensors")
    render("people", "sensors", camera=["fixed", "ego:person_1"], size="96x64", every=300)
    assert contents("sensors") == before


def test_a_populated_batch_resumes_and_is_reported_with_the_draws_that_got_no_plan(cli, here):
    lines = {name: read_index(Path("populated"), name) for name in (INDEX, DISCARDED, RULED_OUT)}
    assert all(lines.values()) and all(entry.people for entry in lines[INDEX])
    assert json.loads(cli(*POPULATE.split(), "--out", "populated", "--json").stdout)["resumed"] == 2
    assert {name: read_index(Path("populated"), name) for name in lines} == lines
    (folder,) = evaluate("populated", "counted")["folders"]
    assert (folder["answer"]["tasks"], folder["answer"]["planned"]) == (sum(map(len, lines.values())), 2)


@pytest.mark.parametrize("name", [DISCARDED, RULED_OUT])
def test_a_newer_format_of_those_draws_is_refused(name):
    file = Path("populated", name)
    file.write_text(file.read_text().replace('"format": 1', '"format": 9'))
    with pytest.raises(InputError, match=r"format 9; this release reads .*Upgrade"):
        evaluate("populated", "counted")


@pytest.mark.parametrize("source", ["room.glb", "scan/cloud.ply", "house:1", "apartment:1"])
def test_the_third_reader_gives_the_instances_that_it_gave(source):
    file = STORED.with_name("reader_1") / source if "." in source else source
    was, now = read("instances.json")[source], load_scene(file, reader=3).instances
    assert [(one.name, one.label) for one in now] == [(name, label) for name, (label, *_) in was.items()]
    assert_allclose([one.position for one in now], [position for _, *position in was.values()], atol=1e-5)


def test_a_training_folder_goes_on_from_its_checkpoint():
    """Its network is tiny and began with zeros, so that the files are small."""
    folder, steps = Path("training"), []
    dataset, denoiser = (
        Dataset.load(folder / "demonstrations.safetensors"),
        load_model(folder / "model.safetensors").denoiser,
    )
    assert dataset.layout == denoiser.config.layout == 2
    job = TrainingJob(folder, JobSettings(demonstrations=1, batch=2), TrainerConfig(2, 2, 1), 0)
    module = CompactModule(type(denoiser)(denoiser.config), dataset, 0)
    job.run(lambda *_: module, "cpu", False, lambda stage, done, total: steps.append(done), pytest.fail)
    assert steps == [2] and load_model(folder / "model.safetensors").trained_steps == 2
    assert torch.equal(module.denoiser.features.mean.half(), denoiser.features.mean.half())
