import mujoco
import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdSkel

import chois_scene
from chois_scene.geometry.boxes import covering_boxes
from chois_scene.io.exports.mjcf import write_mjcf
from chois_scene.io.exports.options import ExportOptions
from chois_scene.io.runs.replay import load_replay
from chois_scene.progress import silent
from chois_scene.scenes.door_leaves import hung_leaf
from chois_scene.scenes.mass import mass_kg


@pytest.fixture(scope="module")
def model(short_run, tmp_path_factory):
    (path,) = chois_scene.export(short_run, tmp_path_factory.mktemp("mjcf") / "take.xml")
    return mujoco.MjModel.from_xml_path(str(path))


def test_mujoco_replays_the_person_and_the_object(short_run, model):
    data, motion = mujoco.MjData(model), short_run.motion
    assert model.nkey == len(motion.joints)
    for frame in range(0, model.nkey, 20):
        mujoco.mj_resetDataKeyframe(model, data, frame)
        mujoco.mj_kinematics(model, data)
        assert data.time == pytest.approx(frame / 30, abs=1e-5)
        joints = [data.body(f"person/{name}").xpos for name in motion.joint_names]
        assert np.abs(joints - motion.joints[frame]).max() < 3e-4
        assert np.allclose(data.body("box").xpos, motion.object_poses[frame, 0, :3, 3], atol=1e-5)
        assert np.allclose(data.body("box").xmat, motion.object_poses[frame, 0, :3, :3].ravel(), atol=1e-4)


def test_in_mujoco_the_doorway_is_open_and_the_box_rests_on_the_floor(short_run, model):
    data, box = mujoco.MjData(model), chois_scene.load_scene(short_run.record["scene"])["box"]
    assert model.body("box").mass[0] == pytest.approx(mass_kg(box), rel=0.01)
    for frame in range(0, model.nkey, 10):
        mujoco.mj_resetDataKeyframe(model, data, frame)
        mujoco.mj_forward(model, data)
        assert not (model.geom_bodyid[data.contact.geom] == model.body("wall").id).any()
    mujoco.mj_resetDataKeyframe(model, data, 0)
    data.qpos[:2] = 0.8, 3.2  # so that the person does not fall on it
    mujoco.mj_step(model, data, 150)
    assert np.linalg.norm(data.body("box").xpos - box.position) < 0.01


def test_in_mujoco_a_door_turns_on_its_hinge(make_run, room, tmp_path):
    scene = room(0.9).with_instance(hung_leaf("door", (3.55, 1.55), (3.55, 2.45), False))
    run = make_run("open the door", scene, start=(1.5, 2.0))
    write_mjcf(load_replay(run.folder, read=lambda _: scene), ExportOptions(), tmp_path / "door.xml", silent)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "door.xml"))
    data, last = mujoco.MjData(model), run.motion.object_poses[-1, 0]
    mujoco.mj_resetDataKeyframe(model, data, model.nkey - 1)
    mujoco.mj_kinematics(model, data)
    assert model.joint("door").type[0] == mujoco.mjtJoint.mjJNT_HINGE and 1 < data.joint("door").qpos[0] < 2
    assert np.allclose(data.body("door").xpos, last[:3, 3], atol=1e-3)
    assert np.allclose(data.body("door").xmat, last[:3, :3].ravel(), atol=1e-3)


def test_boxes_hold_every_point_and_leave_the_room_under_a_table_free(room):
    points = room(table=(2, 2))["table"].points
    low, high = covering_boxes(points, 0.05).swapaxes(0, 1)
    assert len(low) < 80 and ((points[:, None] >= low) & (points[:, None] <= high)).all(axis=2).any(axis=1).all()
    assert not ((low < [2, 2, 0.3]) & (high > [2, 2, 0.3])).all(axis=1).any()


@pytest.mark.parametrize("suffix", [".usd", ".usda"])
def test_usd_replays_the_skin_and_the_object(short_run, tmp_path, suffix):
    stage = Usd.Stage.Open(str(chois_scene.export(short_run, tmp_path / f"take é{suffix}", fps=3)[0]))
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1)
    assert {"wall", "sofa", "box", "person"} <= {prim.GetName() for prim in stage.GetDefaultPrim().GetChildren()}
    assert UsdSkel.BakeSkinning(stage.Traverse())
    skin, box = UsdGeom.Mesh.Get(stage, "/World/person/skin"), UsdGeom.Xform.Get(stage, "/World/box")
    for frame in (0, 50, 120):
        moment = frame / 30 * stage.GetTimeCodesPerSecond()
        assert np.abs(skin.GetPointsAttr().Get(moment) - chois_scene.posed_mesh(short_run, frame)[0]).max() < 1e-3
        pose = np.array(box.ComputeLocalToWorldTransform(moment)).T
        assert np.allclose(pose, short_run.motion.object_poses[frame, 0], atol=1e-4)
