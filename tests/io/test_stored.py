import shutil

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from chois_scene import InputError, load_run
from chois_scene.geometry.transforms import transform


def test_the_folder_holds_format_1(headline_run):
    folder, record = headline_run.folder, headline_run.record
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files == {"run.json", "motion.npz", "sampled.npz", "objects/0.ply", "animation.glb", "preview.png"}
    assert record["format"] == 1
    assert record["objects"] == [{"name": "lamp", "class": "lamp", "source_id": None, "file": "objects/0.ply"}]
    assert record["metrics"]["after_sampling"].keys() < record["metrics"]["after_cleanup"].keys()
    frames = record["steps"][0]["frames"]
    with np.load(folder / "motion.npz", allow_pickle=False) as stored:
        assert {name: stored[name].shape for name in stored} == {
            **dict.fromkeys(["format", "fps"], ()),
            **dict.fromkeys(["joint_names", "parents"], (52,)),
            **dict.fromkeys(["hand_contact", "foot_contact"], (frames, 2)),
            **dict.fromkeys(["step", "phase", "held_object"], (frames,)),
            "rest_offsets": (52, 3),
            "joints": (frames, 52, 3),
            "rotations": (frames, 52, 4),
            "object_names": (1,),
            "object_poses": (frames, 1, 4, 4),
            "world_from_scene": (4, 4),
        }


def test_the_object_file_and_its_first_pose_give_the_scenes_object(headline_run, apartment):
    points = transform(
        headline_run.motion.object_poses[0, 0], trimesh.load(headline_run.folder / "objects/0.ply").vertices
    )
    assert_allclose([points.min(axis=0), points.max(axis=0)], apartment["lamp"].bounds, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", '{"format": 2}', "Upgrade"),
        ("run.json", "[", "not a readable"),
        ("motion.npz", "", "not a readable"),
    ],
)
def test_a_damaged_or_newer_run_is_refused(headline_run, tmp_path, name, content, cause):
    shutil.copytree(headline_run.folder, tmp_path / "run")
    (tmp_path / "run" / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        load_run(tmp_path / "run")
