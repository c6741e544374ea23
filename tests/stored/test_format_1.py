"""Files that an earlier release wrote. They are never made again."""

import csv
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene import InputError, load_run, plan
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.sampling import Sampling
from chois_scene.interaction.weights import load_model
from chois_scene.training.dataset import Dataset

STORED = Path(__file__).with_name("format_1")


def test_a_run_opens_and_its_plan_is_kept(apartment):
    run = load_run(STORED / "walk")
    assert run.passed
    assert run.motion.joints.shape == (run.record["steps"][0]["frames"], 52, 3)
    assert (
        plan(plan=STORED / "walk", scene=apartment).to_json()["steps"][0]["waypoints"]
        == (run.record["steps"][0]["waypoints"])
    )


def test_a_run_with_an_object_is_exported(cli):
    assert cli("export", STORED / "push", "push.glb").exit_code == 0


def keys_of(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {path, *(key for name, one in inner for key in keys_of(one, (*path, name)))}


def test_its_report_replaces_the_stored_one_and_keeps_every_key_column_and_file(cli):
    stored = gzip.decompress((STORED / "push_report/report.json.gz").read_bytes())
    Path("report").mkdir()
    Path("report/report.json").write_bytes(stored)
    was = json.loads(stored)
    now = json.loads(cli("evaluate", STORED / "push", "--out", "report", "--overwrite", "--json").stdout)
    assert keys_of(was) <= keys_of(now) and now["format"] == was["format"]
    assert now["folders"][0]["outcomes"] == {"passed": 1}
    assert all(Path("report", name).is_file() for name in ("report.html", "tables.tex", *was["plots"]))
    (old,), (new,) = (
        csv.DictReader((folder / "runs.csv").read_text("utf-8-sig").splitlines())
        for folder in (STORED / "push_report", Path("report"))
    )
    assert [name for name in new if name in old] == list(old)
    for name in ("txy_cm", "fs_cm", "contact", "jerk_m_s3", "sampled_foot_slip_cm_s"):
        assert float(new[name]) == pytest.approx(float(old[name]), rel=0.01)


def test_objects_keep_their_own_frames(apartment):
    """Stored poses are of the mean of an object's sampled points, which a change of rounding can move by 5 mm."""
    stored = json.loads((STORED / "positions.json").read_text())
    assert_allclose([apartment[name].position for name in stored], list(stored.values()), atol=1e-6)


def test_a_plan_of_two_holds_is_kept_and_can_be_edited(apartment):
    stored = json.loads((STORED / "plan.json").read_text())
    again = plan(plan=STORED / "plan.json", scene=apartment)
    assert not again.warnings
    (was,), (now,) = stored["steps"], again.to_json()["steps"]
    assert all(now[key] == was[key] for key in was.keys() - {"waypoints", "goal"})
    assert [row["person"] for row in now["waypoints"]] == [row["person"] for row in was["waypoints"]]

    was["goal"]["position"][:2] = 4.5, 2.0
    assert_allclose(plan(plan=stored, scene=apartment).steps[0].end[:2], [4.5, 2.0], atol=1e-3)


def test_a_batch_resumes_is_replayed_and_is_reported(cli, here):
    shutil.copytree(STORED / "batch", "batch")
    Path("jobs.csv").write_text(
        "instruction,scene\nwalk to the sofa,apartment\npush the piano near the sofa,apartment\n"
    )
    assert json.loads(cli("batch", "jobs.csv", "--plan-only", "--out", "batch", "--json").stdout)["resumed"] == 2
    assert json.loads(cli("batch", "batch", "--out", "again", "--json").stdout)["outcomes"] == {
        "passed": 1,
        "refused": 1,
    }
    (folder,) = json.loads(cli("evaluate", "batch", "--out", "report", "--json").stdout)["folders"]
    assert folder["outcomes"] == {"planned": 1, "refused": 1}


def test_a_populated_batch_goes_on_and_says_who_began_it(cli, here):
    shutil.copytree(STORED / "populated", "populated")
    result = cli("populate", "apartment", "--count", 2, "--plan-only", "--out", "populated", "--json")
    counts = json.loads(result.stdout)
    assert (counts["resumed"], counts["outcomes"]) == (1, {"planned": 2})
    assert "Release 0.1.0 began populated" in result.stderr
    assert Path("populated/index.jsonl").read_text().startswith((STORED / "populated/index.jsonl").read_text())


@pytest.fixture
def copied(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for packed in STORED.glob("*.gz"):
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path


def test_a_model_opens(copied):
    model = load_model(copied / "model.safetensors")
    assert (model.trained_steps, model.denoiser.config.width, model.denoiser.out.bias[512].item()) == (7, 4, 0.5)


def test_demonstrations_open_and_a_newer_format_of_them_is_refused(copied):
    file = copied / "demonstrations.safetensors"
    dataset = Dataset.load(file)
    assert (dataset.layout, dataset.lengths.tolist(), len(dataset.features)) == (1, [331], 331)
    (newer := copied / "newer").write_bytes(file.read_bytes().replace(b'"format":"1"', b'"format":"9"'))
    with pytest.raises(InputError, match=r"format 9; this release reads .*Upgrade"):
        Dataset.load(newer)


def test_a_model_of_layout_1_samples_a_plan_with_events(copied, lamp_timeline, skeleton):
    model, noise = load_model(copied / "model.safetensors"), torch.Generator().manual_seed(0)
    motion = sample_motion(model.denoiser, lamp_timeline, skeleton, noise, Sampling(steps=1, guidance=()))
    assert (model.denoiser.config.layout, len(motion)) == (1, len(lamp_timeline))


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("walk/run.json", "export walk walk.bvh"),
        ("walk/run.json", "run --plan walk"),
        ("plan.json", "run --plan plan.json"),
        ("batch/index.jsonl", "batch batch --out again"),
        ("batch/index.jsonl", "evaluate batch --out report"),
        ("batch/batch.json", "batch batch --out again"),
        ("batch/batch.json", "evaluate batch --out report"),
        ("model.safetensors", "sample box push --model model.safetensors"),
    ],
)
def test_a_newer_format_is_refused_by_its_number(cli, copied, file, command):
    (copied / file).write_bytes(re.sub(rb'(format\\?": ?)1', rb"\g<1>9", (copied / file).read_bytes()))
    result = cli(*command.split())
    assert result.exit_code == 2
    assert re.search(r"format 9; this release reads .*Upgrade", result.stderr)
