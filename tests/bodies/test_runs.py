"""A body on its way through run, batch, populate, evaluate and export."""

import json
import shutil

import numpy as np
import pygltflib
import pytest

import chois_scene
from chois_scene.body.hand_fit import hand_skin_of
from chois_scene.body.smplx_body import FOLDER_VARIABLE, load_body
from chois_scene.evaluation.results import result_of
from chois_scene.geometry.transforms import transform
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.folders import read_folders
from chois_scene.io.runs.index import read_index
from chois_scene.io.runs.replay import load_replay


@pytest.fixture
def orphan(body_run, tmp_path):
    """The run, on a machine where its model is not."""
    folder = shutil.copytree(body_run.folder, tmp_path / "orphan")
    record = json.loads((folder / "run.json").read_text())
    record["options"]["body"]["file"] = str(tmp_path / "gone/SMPLX_FEMALE.npz")
    (folder / "run.json").write_text(json.dumps(record))
    return folder


def test_a_run_is_planned_for_the_body_and_keeps_the_final_limits(body_run, model_file, judge):
    body = load_body(model_file, [-1, 1, 0.5, -1])
    assert body_run.passed and body_run.record["height"] == body.skeleton.height_m < 1.7
    assert body_run.motion.rest_offsets == pytest.approx(body.skeleton.offsets, abs=1e-6)
    measures = body_run.record["metrics"]["after_cleanup"]
    replay = load_replay(body_run.folder)
    for side, held in enumerate(body_run.motion.hand_contact.T):
        hand, frames = hand_skin_of(body, side), np.flatnonzero(held)[::10]
        skin = hand.skin.vertices(replay.poses[frames], slice(None))[:, hand.palm | hand.heel]
        on_stool = transform(np.linalg.inv(replay.object_poses["stool"][frames]), skin)
        assert replay.scene["stool"].shape.cloud.distances(on_stool).min(axis=1).mean() < 0.007
    assert measures["body_moved_cm"] < 2
    gltf = pygltflib.GLTF2.load(body_run.folder / "animation.glb")
    top = gltf.accessors[gltf.meshes[-1].primitives[0].attributes.POSITION].max
    assert top == pytest.approx(body.vertices.max(axis=0), abs=1e-5)


def test_the_folder_names_the_model_and_does_not_copy_it(body_run, headline_run, model_file):
    stored = body_run.record["options"]["body"]
    assert stored.keys() == {"file", "betas", "gender", "height_m", "pelvis"} and stored["file"] == str(model_file)
    with_body, without = ({path.name for path in run.folder.rglob("*")} for run in (body_run, headline_run))
    assert with_body == without


def test_without_the_model_only_what_needs_its_mesh_is_refused(orphan, cli):
    assert cli("export", orphan, "a.npz").exit_code == 0
    with pytest.raises(chois_scene.InputError, match=rf"SMPLX_FEMALE.npz has gone.*{FOLDER_VARIABLE}"):
        chois_scene.export(orphan, "a.glb")


def test_a_report_uses_the_runs_own_skin_or_says_why_not(orphan, model_file, apartment, monkeypatch):
    (job,) = read_folders([orphan])[0].jobs
    lost = result_of(job, apartment)
    assert lost.job.outcome == "passed" and "floor_depth_cm" not in lost.measures and "has gone" in lost.notes[0]
    monkeypatch.setenv(FOLDER_VARIABLE, str(model_file.parent))
    (orphan / "sampled.npz").unlink()
    found = result_of(job, apartment)
    assert not found.notes and found.measures["floor_depth_cm"] < 2 and found.measures["phand_cm"] < 0.5


def test_another_model_under_the_same_name_is_refused(orphan, bundled_file, tmp_path, monkeypatch):
    shutil.copy(bundled_file, tmp_path / "SMPLX_FEMALE.npz")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(chois_scene.InputError, match="its bones differ"):
        chois_scene.export(orphan, tmp_path / "a.glb")


def test_batches_take_a_body(cli, here, room, model_file, tmp_path):
    (tmp_path / "room.glb").write_bytes(scene_glb(room(sofa=(4.5, 2, 180), box=(2.5, 2))))
    (tmp_path / "jobs.csv").write_text("instruction,height\nwalk to the sofa,\nwalk to the sofa,1.6")
    skeleton, body = load_body(model_file, [1]).skeleton, ("--body", model_file, "--betas", "1")
    table = ("batch", "jobs.csv", "--scene", "room.glb", "--out", "out")
    cli(*table, *body)
    made, other = sorted(read_index(tmp_path / "out"), key=lambda entry: entry.job)
    assert made.outcome == "passed" and other.outcome == "refused" and "person of 1.6 m" in other.reason
    assert np.allclose(chois_scene.load_run(f"out/{made.folder}").motion.rest_offsets, skeleton.offsets, atol=1e-6)
    assert cli(*table, *body[:3], "0.5").exit_code == 2

    drawn = cli("populate", "room.glb", "--count", 1, "--actions", "walk", "--steps", "1-1", "--out", "drawn", *body)
    record = chois_scene.load_run(f"drawn/{read_index(tmp_path / 'drawn')[0].folder}").record
    assert (drawn.exit_code, record["height"], record["options"]["body"]["betas"]) == (0, skeleton.height_m, [1])
