"""The animation is played as the glTF specification says, and compared with `motion.npz`."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError, export, load_scene
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.geometry.transforms import from_quaternion, transform
from chois_scene.io.exports.gltf import scene_glb

WALK = Path(__file__).parents[1] / "stored/format_1/walk"


def to_world(points):
    return points[:, [0, 2, 1]] * [1, -1, 1]


@pytest.mark.parametrize("frame", [None, 0, 250, 300])
def test_the_skin_and_the_object_play_the_stored_motion(play, headline_run, apartment, frame):
    glb, motion, body, at = play(headline_run.folder / "animation.glb"), headline_run.motion, bundled_body(), frame or 0
    poses = Poses(body.skeleton, motion.joints[:, 0], from_quaternion(motion.rotations))
    assert glb.times[at] == pytest.approx(at / 30)
    assert_allclose(to_world(glb.skin(frame)), body.skin(poses.joints[at], poses.global_rotations[at]), atol=1e-3)
    own = np.vstack([part.vertices for part in apartment["lamp"].own_parts()])
    assert_allclose(to_world(glb.vertices("lamp", frame)), transform(motion.object_poses[at, 0], own), atol=1e-4)


def test_an_exported_scene_loads_as_itself(apartment, tmp_path):
    (tmp_path / "home.glb").write_bytes(scene_glb(apartment))
    again = load_scene(tmp_path / "home.glb")
    assert {one.name for one in again.instances} == {one.name for one in apartment.instances}
    for instance in apartment.instances:
        assert_allclose(again[instance.name].bounds, instance.bounds, atol=1e-5)


def test_the_validator_finds_no_errors(gltf_errors, headline_run, short_run, tmp_path):
    cases = [(short_run, {}), (short_run, {"no_scene": True, "names": "mixamo", "fps": 24})]
    cases += [(headline_run, {"frame": "scene"}), (WALK, {"no_scene": True})]
    files = [export(run, tmp_path / f"{number}.glb", **options)[0] for number, (run, options) in enumerate(cases)]
    assert gltf_errors(headline_run.folder / "animation.glb", *files) == []


def test_the_validator_does_find_an_error(gltf_errors, play, short_run, tmp_path):
    glb = play(export(short_run, tmp_path / "good.glb", no_scene=True)[0])
    glb.nodes["head"].rotation = [0, 0, 0, 0.5]
    glb.gltf.save(tmp_path / "bad.glb")
    assert gltf_errors(tmp_path / "bad.glb") == [("bad.glb", "ROTATION_NON_UNIT")]


@pytest.mark.parametrize("fps", [10, 24, 60])
def test_another_rate_keeps_the_pace_and_the_ends(play, short_run, tmp_path, fps):
    glb, joints = play(export(short_run, tmp_path / "take.glb", fps=fps)[0]), short_run.motion.joints
    assert_allclose(np.diff(glb.times), 1 / fps, atol=1e-5)
    assert -1e-5 < glb.times[-1] - (len(joints) - 1) / 30 < 1 / fps
    for frame, stored in ((0, 0), (3 * fps, 90), (-1, -1)):
        assert_allclose(to_world(glb.joints(frame)), joints[stored], atol=1e-3)
    before, share = divmod((3 * fps + 1) * 30 / fps, 1)
    between = (1 - share) * joints[int(before)] + share * joints[int(before) + 1]
    assert_allclose(to_world(glb.joints(3 * fps + 1)), between, atol=2e-3)


def test_mixamos_names_come_with_the_runs_own_body_in_a_t_pose(play, short_run, tmp_path):
    glb = play(export(short_run, tmp_path / "take.glb", names="Mixamo", no_scene=True)[0])
    chain = "Hips", "Spine", "Spine1", "Spine2", "LeftShoulder", "LeftArm", "LeftForeArm", "LeftHand", "LeftHandThumb1"
    for parent, child in pairwise(chain):
        assert f"mixamorig:{child}" in [glb.gltf.nodes[node].name for node in glb.nodes[f"mixamorig:{parent}"].children]
    assert {name for name in glb.nodes if not name.startswith("mixamorig:")} == {"person", "box"}
    assert len(glb.nodes) == len(sk.JOINT_NAMES) + 2
    assert_allclose(glb.skin(), bundled_body().resized(1.6).vertices, atol=1e-3)
    assert_allclose(to_world(glb.joints(50)), short_run.motion.joints[50], atol=1e-3)


def test_a_lost_scene_is_needed_only_to_show_it(play, short_run, tmp_path):
    folder = shutil.copytree(short_run.folder, tmp_path / "run")
    (folder / "run.json").write_text(json.dumps(short_run.record | {"scene": "gone.glb", "scene_path": None}))
    with pytest.raises(InputError, match="--scene"):
        export(folder, tmp_path / "whole.glb")
    whole = play(export(folder, tmp_path / "whole.glb", scene=short_run.record["scene_path"])[0])
    bare = play(export(folder, tmp_path / "bare.glb", no_scene=True)[0])
    assert "sofa" in whole.nodes and "sofa" not in bare.nodes
    assert_allclose(bare.vertices("box", -1), whole.vertices("box", -1), atol=1e-5)
    with pytest.raises(InputError, match=r"mistyped\.glb"):
        export(folder, tmp_path / "again.glb", no_scene=True, scene="mistyped.glb")
