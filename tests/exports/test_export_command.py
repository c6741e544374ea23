import json
import shutil
import sys

import numpy as np
import pytest


@pytest.fixture
def refusal(cli, tmp_path):
    """The one line of an export that writes nothing."""

    def refused(*arguments):
        before, result = set(tmp_path.rglob("*")), cli("export", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert set(tmp_path.rglob("*")) == before
        (line,) = [line for line in result.stderr.splitlines() if not line.startswith(("Exporting", "Converting"))]
        return line

    return refused


@pytest.fixture
def copied(short_run, tmp_path):
    return lambda name: shutil.copytree(short_run.folder, tmp_path / name)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("take.abc", "'.abc' is not known. End the name in one of: .html, .glb"),
        ("take", "no suffix"),
        ("take.mp4 --names mixamo", "--names means nothing to a .mp4 file"),
        ("take.glb --frame local", "world or scene"),
        ("take.glb --fps 0", "from 1 to 240"),
        ("take.png --size big", "WIDTHxHEIGHT"),
        ("take.png --at 99", "past the end"),
        ("take.png --at nan", "seconds from the start"),
        ("take.mp4 --size 641x360", "--size 642x360"),
        ("take.gif --fps 60", "at most 50"),
        ("take.gif --size 3840x2160", "too much for a .gif"),
    ],
)
def test_a_bad_option_is_refused(refusal, short_run, arguments, cause):
    assert cause in refusal(short_run.folder, *arguments.split())


@pytest.mark.parametrize("file", ["take.glb", "take.bvh", "take.png"])
@pytest.mark.parametrize("name", ["run.json", "motion.npz"])
def test_a_cut_or_missing_file_is_refused(refusal, copied, name, file):
    path = copied("run") / name
    path.write_bytes(path.read_bytes()[:500])
    assert "not a readable run folder" in refusal("run", file)
    path.unlink()
    assert name in refusal("run", file)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("joints", lambda array: array * np.nan),
        ("rotations", lambda array: array[:-1]),
        ("object_poses", np.zeros_like),
        ("step", lambda array: array[:5]),
        ("world_from_scene", np.zeros_like),
    ],
)
def test_a_spoilt_array_is_named(refusal, copied, short_run, name, spoil):
    arrays = vars(short_run.motion)
    np.savez(copied("run") / "motion.npz", **arrays | {name: spoil(arrays[name])})
    assert f"is damaged: `{name}`" in refusal("run", "take.glb")


def test_a_missing_extra_is_named(refusal, short_run, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "pip install '.[video]'" in refusal(short_run.folder, "take.mp4")


def test_a_missing_extra_is_named_once_for_many_runs(refusal, copied, monkeypatch):
    copied("runs/a"), copied("runs/b")
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert refusal("runs", "take.mp4").count("pip install") == 1


def test_a_missing_or_failing_blender_is_explained(refusal, short_run, tmp_path, monkeypatch):
    monkeypatch.delenv("CHOIS_SCENE_BLENDER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no `blender` on the PATH" in refusal(short_run.folder, "take.fbx")
    (tmp_path / "blender").touch(0o755)
    for script, cause in [("echo ImportError: no numpy; echo Bye; exit 1", "no numpy"), ("exit 0", "wrote no .fbx")]:
        (tmp_path / "blender").write_text(f"#!/bin/sh\n{script}\n")
        assert cause in refusal(short_run.folder, "take.fbx")


def test_a_file_is_replaced_only_when_asked(cli, refusal, short_run, tmp_path):
    (file := tmp_path / "take.glb").write_text("mine")
    assert "--overwrite" in refusal(short_run.folder, file)
    assert file.read_text() == "mine"
    result = cli("export", short_run.folder / "run.json", "take.glb", "--overwrite", "--json")
    assert json.loads(result.stdout) == {"written": ["take.glb"]}
    assert file.read_bytes().startswith(b"glTF")


def test_each_job_of_a_batch_that_has_motion_gets_a_file(cli, here, short_run, tmp_path):
    (tmp_path / "jobs.csv").write_text("instruction\nwalk to the sofa\npush the piano near the sofa\n")
    cli("batch", "jobs.csv", "--scene", short_run.record["scene_path"], "--out", "batch")
    (job,) = [path.parent.name for path in tmp_path.glob("batch/**/motion.npz")]
    result = cli("export", "batch", "new/take.bvh", "--json")
    assert json.loads(result.stdout)["written"] == [f"new/take-{job}.bvh", f"new/take-{job}.objects.json"]


def test_a_damaged_run_does_not_stop_the_others(cli, copied, tmp_path):
    (copied("runs/a") / "motion.npz").write_text("lost")
    copied("runs/b")
    result = cli("export", "runs", "out/take.glb")
    assert result.exit_code == 2 and "1 of 2 runs were exported. Job a" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["take-b.glb"]


def test_two_runs_never_share_a_file(refusal, copied):
    copied("runs/a/b"), copied("runs/a-b")
    assert "take-a-b.glb" in refusal("runs", "take.glb", "--overwrite")
