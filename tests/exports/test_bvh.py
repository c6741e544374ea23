import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from chois_scene import InputError, export
from chois_scene.body.skeleton import JOINT_NAMES
from chois_scene.io.exports.bvh import _degrees
from chois_scene.io.exports.joint_names import NAMES

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


@pytest.mark.parametrize(("names", "fps"), [("smplx", 30), ("mixamo", 60)])
def test_every_frame_plays_the_stored_motion(play, short_run, tmp_path, names, fps):
    written = export(short_run, tmp_path / "take.v2.bvh", names=names, fps=fps)
    assert [path.name for path in written] == ["take.v2.bvh", "take.v2.objects.json"]
    bvh, motion, stored = play(written[0]), short_run.motion, slice(None, None, fps // 30)
    assert bvh.fps == pytest.approx(fps) and bvh.objects["fps"] == fps
    assert_allclose(np.stack([bvh.joints[name][stored] for name in NAMES[names]], 1) @ Y_UP, motion.joints, atol=1e-3)

    (box,), poses = bvh.objects["objects"], motion.object_poses[:, 0]
    assert box["name"] == "box"
    assert_allclose(box["translations"][stored] @ Y_UP, poses[:, :3, 3], atol=1e-5)
    turns = Rotation.from_quat(box["rotations"][stored]).as_matrix()
    assert_allclose(Y_UP.T @ turns @ Y_UP, poses[:, :3, :3], atol=1e-5)


def test_the_rest_pose_is_an_upright_t(play, short_run, tmp_path):
    rest = play(export(short_run, tmp_path / "take.bvh")[0]).rest
    assert set(rest) == set(JOINT_NAMES)
    for first, last, way in [
        ("left_shoulder", "left_wrist", [1, 0, 0]),
        ("right_shoulder", "right_wrist", [-1, 0, 0]),
        ("left_ankle", "left_hip", [0, 1, 0]),
        ("pelvis", "head", [0, 1, 0]),
    ]:
        limb = rest[last] - rest[first]
        assert limb @ way / np.linalg.norm(limb) > 0.98


def test_angles_do_not_jump_when_a_joint_turns_right_round():
    turns = Rotation.from_rotvec(np.outer(np.arange(0, 720, 3.0), [0.96, 0.2, 0.196]), degrees=True)
    angles = _degrees(turns.as_quat(), "ZXY")
    assert np.abs(np.diff(angles, axis=0)).max() < 45
    assert_allclose(Rotation.from_euler("ZXY", angles, degrees=True).as_matrix(), turns.as_matrix(), atol=1e-9)


def test_a_file_in_the_tracks_place_is_kept(short_run, tmp_path):
    mine = shutil.copy(short_run.folder / "run.json", tmp_path / "take.objects.json")
    with pytest.raises(InputError, match=r"take\.objects\.json already exists"):
        export(short_run, tmp_path / "take.bvh")
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_bytes() == (short_run.folder / "run.json").read_bytes()
