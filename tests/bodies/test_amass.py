import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import chois_scene
from chois_scene.body.kinematics import Poses
from chois_scene.body.smplx_body import KEPT, load_body
from chois_scene.checks.limits import FINAL_LIMITS
from chois_scene.checks.measures import body_measures
from chois_scene.geometry.transforms import from_rotvec, transform
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.replay import load_replay

SOME = slice(None, None, 23)


@pytest.fixture
def exported(tmp_path):
    def export(run, **options):
        (path,) = chois_scene.export(run, tmp_path / "take.NPZ", overwrite=True, **options)
        with np.load(path) as stored:
            return dict(stored)

    return export


def test_smplx_gives_the_joints_and_the_mesh_of_a_run_with_a_body(body_run, model_file, exported, posed_by_smplx):
    export, replay = exported(body_run), load_replay(body_run.folder)
    joints, vertices = posed_by_smplx(model_file, export, SOME)
    assert np.linalg.norm(joints - body_run.motion.joints[SOME], axis=2).max() < 0.001
    poses = replay.poses[SOME]
    assert_allclose(vertices[9], replay.body.skin(poses.joints[9], poses.global_rotations[9]), atol=0.001)
    assert (export["gender"], export["betas"].tolist()) == ("female", [-1, 1, 0.5, -1] + [0] * 12)


def test_smplx_gives_the_joints_of_a_run_with_the_bundled_body(headline_run, bundled_file, exported, posed_by_smplx):
    joints, _ = posed_by_smplx(bundled_file, exported(headline_run), SOME)
    assert np.linalg.norm(joints - headline_run.motion.joints[SOME], axis=2).max() < 0.001


def test_a_run_of_the_bundled_body_is_solved_onto_another(headline_run, model_file, exported, posed_by_smplx):
    betas, replay = [2, 0, 0, -2], load_replay(headline_run.folder)
    export, body = exported(headline_run, body=model_file, betas=betas), load_body(model_file, betas)
    assert body.skeleton.height_m > 1.8 and (export["gender"], export["betas"][0]) == ("female", 2)
    joints, _ = posed_by_smplx(model_file, export, SOME)
    assert np.linalg.norm(joints - export["joints"][SOME], axis=2).max() < 0.001
    turns = from_rotvec(export["poses"].reshape(-1, 55, 3)[:, KEPT])
    poses = Poses(body.skeleton, export["joints"][:, 0], turns)
    assert np.linalg.norm(poses.palms - replay.poses.palms, axis=2)[export["hand_contact"]].max() < 0.01
    assert all(value <= FINAL_LIMITS.get(name, np.inf) for name, value in body_measures(poses).items())
    for options, words in [
        ({"body": model_file, "betas": [8]}, "Make the run with --body"),
        ({"betas": [1]}, "--body"),
    ]:
        with pytest.raises(chois_scene.InputError, match=words):
            exported(headline_run, **options)


def test_the_layout_is_that_of_amass(headline_run, exported):
    export, motion = exported(headline_run), headline_run.motion
    poses = export["poses"]
    assert poses.shape == (len(motion.joints), 165) and not poses[:, 66:75].any()
    assert export["expressions"].shape == (len(poses), 100) and not export["expressions"].any()
    for name, columns in {"root_orient": (0, 3), "pose_body": (3, 66), "pose_hand": (75, 165)}.items():
        assert_allclose(export[name], poses[:, slice(*columns)])
    assert (export["mocap_frame_rate"], export["gender"], export["betas"].tolist()) == (30, "neutral", [0] * 16)
    for name in ("object_poses", "hand_contact", "foot_contact", "held_object"):
        assert_allclose(export[name], getattr(motion, name))
    slower = exported(headline_run, fps=10)
    assert slower["mocap_frame_rate"] == 10
    assert_allclose(slower["trans"][:50], export["trans"][:150:3], atol=1e-6)


def test_the_scene_frame_lines_up_with_a_file_in_centimetres(room, tmp_path, model_file, exported, posed_by_smplx):
    source = trimesh.load(trimesh.util.wrap_as_stream(scene_glb(room(sofa=(4.5, 2, 180), box=(2.5, 2)))), "glb")
    source.apply_translation([3, 1.5, -2]).apply_scale(100)
    source.export(tmp_path / "room.glb")
    run = chois_scene.run(
        "push the box near the sofa", scene=tmp_path / "room.glb", unit="cm", body=model_file, out=tmp_path / "run"
    )
    export = exported(run, frame="scene")
    assert export["metres_per_unit"] == 0.01
    parts = [source.graph[node] for node in source.graph.transforms.children["box"]]
    box = transform(export["object_poses"][0, 0], trimesh.load(run.folder / "objects/0.ply").vertices)
    in_file = np.vstack([transform(pose, source.geometry[name].vertices) for pose, name in parts]) / 100
    assert_allclose([box.min(axis=0), box.max(axis=0)], [in_file.min(axis=0), in_file.max(axis=0)], atol=0.005)
    joints, vertices = posed_by_smplx(model_file, export, SOME)
    assert_allclose(joints, run.motion.joints[SOME][..., [0, 2, 1]] * [1, 1, -1] + [0, 1.5, 0], atol=0.001)
    assert vertices[0, :, 1].min() == pytest.approx(1.5, abs=0.015)
    assert_allclose(exported(run, target="habitat")["joints"], export["joints"], atol=1e-6)


def test_habitats_converter_puts_the_person_in_the_scene(headline_run, exported):
    """The converter takes `trans` for the pelvis, maps (x, y, z) to (-y, z, -x), and normalises each rotation."""
    export, motion = exported(headline_run, target="Habitat"), headline_run.motion
    converted, y_up = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]), np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    assert_allclose(export["trans"] @ converted.T, motion.joints[:, 0] @ y_up.T, atol=1e-6)
    root = converted @ Rotation.from_rotvec(export["root_orient"]).as_matrix()
    assert_allclose(root, y_up @ Rotation.from_quat(motion.rotations[:, 0]).as_matrix(), atol=1e-5)
    assert_allclose(export["object_poses"][:, 0, :3], y_up @ motion.object_poses[:, 0, :3], atol=1e-6)
    assert np.linalg.norm(export["poses"][:, :66].astype(np.float32).reshape(-1, 3), axis=1).min() > 0
