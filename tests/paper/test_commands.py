"""The official layouts through every command. The network is random, so only the bundled model's motion is judged."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import chois_scene
from chois_scene.interaction.weights import save_model
from chois_scene.io.runs.stored import load_sampled
from chois_scene.paper.model.loading import load_model
from chois_scene.paper.model.network import Network, NetworkConfig
from chois_scene.paper.task_timeline import hold_in

TRUST, SHORT = "--let-pickles-run-code", ("--denoising-steps", 12)


def test_from_import_through_train_to_sample_run_and_evaluate(cli, processed_data, checkpoint, evaluator_files):
    folder = evaluator_files[0]
    assert cli("import", processed_data, "--out", "data", TRUST).exit_code == 0
    assert cli("import", checkpoint, "--out", "official.safetensors", TRUST).exit_code == 0
    assert cli("import", *folder.rglob("finest.tar"), "--with", folder, "--out", "e.safetensors", TRUST).exit_code == 0

    training = "train", "--data", "data", "--out", "job", "--model", "official.safetensors", "--steps", 3, "--batch", 2
    assert "--preset paper" in cli(*training).stderr
    held_out = json.loads(cli(*training, "--preset", "paper", "--json").stdout)["held_out"]
    model = "--model", "job/model.safetensors", *SHORT
    assert load_model(Path(model[1])).trained_steps == 400_003
    (logged,) = EventAccumulator("job/tensorboard").Reload().Scalars("held_out/geometry")
    assert (logged.step, logged.value) == (3, pytest.approx(held_out["geometry"]))

    cli("sample", "box", "push the box", "--out", "window", *model)
    assert chois_scene.load_run("window").record["metrics"]["after_cleanup"]["end_error_cm"] < 0.01

    said = "push the box near the sofa, then pull the box near the shelf"
    assert cli("run", said, "--out", "run", *model).exit_code == 4
    run = chois_scene.load_run("run")
    assert run.record["takes"] == 2 and run.record["versions"]["model"] == load_model(Path(model[1])).version
    for step in run.record["steps"]:
        first, walk_up = step["first_frame"], step["events"]["reach"]
        assert np.ptp(run.motion.object_poses[first - bool(first) : first + walk_up], axis=0).max() < 1e-5
        end = run.motion.object_poses[first + step["frames"] - 1, 0, :3, 3]
        assert end == pytest.approx(step["goal"]["position"], abs=1e-3)
    walked = load_sampled(run).joints  # the clean-up plants the last step where the random network has that foot
    assert np.abs(np.diff(walked[: run.record["steps"][0]["events"]["reach"]], axis=0)).max() < 0.2

    figures = json.loads(cli("evaluate", "data", "--out", "t", "--evaluator", "e.safetensors", *model, "--json").stdout)
    captures, sampled = figures["rows"]["captures"], figures["rows"]["sampled"]
    assert [captures[name] for name in ("Te", "MPJPE", "Oobj", "CF1", "FID")] == pytest.approx(
        [0, 0, 0, 1, 0], abs=1e-5
    )
    assert sampled["FID"] > 1e-4 and sampled["MPJPE"] > 10 and {"Phand", "Phand as released"} < sampled.keys()
    assert "R-precision is left out: it needs 32 windows." in figures["notes"]
    assert "| CF1 | 1.00 |" in Path("t/tables.md").read_text()


def test_r_precision_and_unseen_objects(cli, imported, evaluator_files, monkeypatch):
    monkeypatch.setattr("chois_scene.paper.tables.scores.RETRIEVAL_BATCH", 2)
    monkeypatch.setattr("chois_scene.paper.tables.window_measures.RETRIEVAL_BATCH", 2)
    folder = evaluator_files[0]
    cli("import", *folder.rglob("finest.tar"), "--with", folder, "--out", "e.safetensors", TRUST)
    trimesh.creation.box([0.4, 0.5, 0.6]).export("crate.ply")
    options = "--evaluator", "e.safetensors", "--without", "hands,feet", "--json"
    figures = json.loads(cli("evaluate", imported[0], "--out", "t", "--swap", "largebox=crate.ply", *options).stdout)
    row = figures["rows"]["cleaned up"]
    assert list(row) == ["Ts", "Te", "Txy", "Hfeet", "FS", "C%", "Phand as released", "Phand", "FID", "Rprec"]
    assert row["C%"] > 0.4 and row["Rprec"] == 1 and figures["options"]["guidance"] == ["floor"]
    assert "sub17_largebox_003,crate,sampled," in Path("t/clips.csv").read_text()
    assert "for one of largebox" in cli("evaluate", imported[0], "--out", "u", "--swap", "sofa=crate.ply").stderr


def test_the_compact_model_learns_from_paired_data(cli, imported):
    shutil.copytree(imported[0], "data")
    training = "train", "--data", "data", "--out", "job", "--model", "bundled", "--batch", 4, "--json"
    before, after = (json.loads(cli(*training, "--steps", steps).stdout)["held_out"] for steps in (1, 20))
    assert after["features"] < before["features"]
    fewer = cli(*training, "--steps", 19)
    assert "had 20 steps, more than the 19 asked for" in fewer.stderr and json.loads(fewer.stdout)["held_out"] == after
    Path("data/clips/sub1_tripod_000.npz").unlink()
    assert "was started with data" in cli(*training, "--steps", 21).stderr


def test_the_published_model_starts_from_scratch_with_its_own_ranges(imported, monkeypatch, tmp_path):
    from chois_scene.paper import training as published
    from chois_scene.paper.model.network import NetworkConfig
    from chois_scene.paper.presets import train

    monkeypatch.setattr(published, "NetworkConfig", lambda: NetworkConfig(32, 1, 2, 8, 24))
    monkeypatch.setattr(published, "RATE", 1e-3)
    before, after = (train(imported[0], tmp_path / "job", steps=n, preset="paper", batch=2) for n in (1, 150))
    assert after["channels"] < 0.7 * before["channels"]
    scale = load_model(tmp_path / "job/model.safetensors").denoiser.scale
    assert 0 < scale.low[2] < scale.high[2] < 2 and scale.low[3] == -1


@pytest.mark.parametrize(
    ("thing", "caption", "waypoints"),
    [("box", "Lift the box and move it.", "0,0 0,0.1; 0, 0.7 0.2,1.4,0.6"), ("lamp", "pull the lamp", None)],
)
def test_sample_moves_the_object_by_hand_through_its_waypoints(cli, thing, caption, waypoints):
    assert cli("sample", thing, caption, "--out", "w", *["--waypoints", waypoints] * bool(waypoints)).exit_code == 0
    run = chois_scene.load_run("w")
    way = run.motion.object_poses[:, 0, :3, 3]
    assert way[-1] - way[0] == pytest.approx([0.2, 1.4, 0.6] if waypoints else [1.2, 0, 0], abs=1e-4)
    assert run.record["metrics"]["after_cleanup"]["waypoint_error_cm"] < 0.1
    assert run.motion.hand_contact[60:90].all()
    assert cli("export", "w", "w.glb").exit_code == 0


@pytest.mark.parametrize(
    "waypoints", ["1,2", "0,0 1,0 2,0 x,0", "0,0 0,0 0,0 5,0", "0,0 0,0 0,0 0,0,-1", "0,0 0,0 0,0 nan,0"]
)
def test_bad_waypoints_are_refused(cli, waypoints):
    result = cli("sample", "box", "push the box", "--waypoints", waypoints)
    assert result.exit_code == 2 and "The waypoints" in result.stderr


def test_the_first_verb_gives_the_hold():
    captions = (
        "Grasp the monitor, tilt it, pull it.",
        "Kick the box, lift the box.",
        "Lift it, drag it.",
        "Hold the uplift.",
    )
    assert list(map(hold_in, captions)) == ["pull", "push", "carry", "carry"]


def test_the_papers_method_plans_for_a_point_and_corrects_nothing(room, tmp_path):
    scene, said = room(door_m=0.3, box=(1.5, 2), shelf=(6, 3.6)), "push the box near the shelf, then walk to the wall"
    with pytest.raises(chois_scene.ImpossibleError):
        chois_scene.plan(said, scene=scene)
    record = chois_scene.run(said, scene=scene, method="paper", out=tmp_path / "run").record
    assert (record["takes"], record["planned_again"], record["options"]["method"]) == (2, 0, "paper")
    assert record["metrics"]["after_cleanup"]["body_moved_cm"] < 0.2 and not record["options"]["cleanup"]
    assert "object_scene_frames" in {check["name"] for check in record["checks"] if not check["passed"]}
    assert record["metrics"]["after_cleanup"]["relation_missed"] == 0


def test_a_walk_by_the_papers_method_has_a_way_to_go(cli):
    record = json.loads(cli("run", "walk to the sofa", "--method", "paper", "--json").stdout)
    assert np.linalg.norm(np.subtract(record["start"]["position"], record["steps"][0]["goal"]["position"][:2])) > 1.5


def test_a_batch_by_the_papers_method_is_reported_as_such(cli, here):
    Path("jobs.csv").write_text("instruction,scene\npull the lamp near the shelf,apartment\n")
    cli("batch", "jobs.csv", "--out", "b", "--method", "paper")
    assert chois_scene.load_run("b/runs/000000").record["options"]["method"] == "paper"
    assert "`method` was" in cli("batch", "jobs.csv", "--out", "b").stderr
    (folder,) = json.loads(cli("evaluate", "b", "--out", "r", "--json").stdout)["folders"]
    assert folder["about"]["options"]["method"] == "paper"


@pytest.mark.parametrize(
    "command",
    [
        ("batch", "jobs.csv", "--model", "published.safetensors"),
        ("run", "walk to the sofa", "--scene", "missing.glb", "--model", "published.safetensors"),
        ("sample", "box", "push the box", "--model", "published.safetensors"),
        ("train", "--preset", "paper", "--data", "missing"),
    ],
)
def test_a_missing_clip_extra_is_named_before_any_work(cli, here, monkeypatch, command):
    monkeypatch.setattr("chois_scene.paper.sample.sample_task", None)
    save_model(Network(NetworkConfig(8, 1, 1, 8, 8)), 0, Path("published.safetensors"))
    Path("jobs.csv").write_text("instruction,scene\nwalk to the sofa,apartment\n")
    monkeypatch.setitem(sys.modules, "transformers", None)
    result = cli(*command, "--out", "out")
    assert result.exit_code == 2 and "pip install '.[clip]'" in result.stderr
    assert not Path("out").exists()
