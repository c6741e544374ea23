"""One run of three people, and everything that is made of it."""

import json
import shutil
from dataclasses import replace

import mujoco
import numpy as np
import pygltflib
import pytest
from PIL import Image
from pxr import Usd, UsdGeom, UsdSkel

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.checks.crowd import MEASURES, Figure
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.evaluation.crowds import between_people, score_everybody
from chois_scene.evaluation.findings import moment_of
from chois_scene.evaluation.presentation.focus import focus_of
from chois_scene.evaluation.results import open_job
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.folders import read_folders
from chois_scene.io.runs.replay import load_replay
from chois_scene.scenes.furniture import OAK, WHITE, block
from chois_scene.scenes.scene import Instance
from chois_scene.viewer.playback import Playback
from chois_scene.viewer.player import Player
from chois_scene.viewer.server import ANY_PORT, serving

NAMES = "person", "person_1", "person_2"


@pytest.fixture(scope="module")
def crowd(room, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd")
    (folder / "room.glb").write_bytes(scene_glb(room(box=(2, 1), bin=(5, 3), sofa=(6.4, 1.2, 180))))
    people = [
        {"start": [1, 1, 0], "steps": [{"action": "carry", "object": "box", "goal": [3.5, 1]}]},
        {"start": [6, 3.2, 180], "steps": [{"action": "take", "object": "bin"}], "height": 1.6},
        {"start": [4.9, 1.2, 0], "steps": [{"action": "sit", "relation": "on", "landmarks": "sofa"}]},
    ]
    return chois_scene.run(plan=people[0] | {"also": people[1:]}, scene=folder / "room.glb", out=folder / "run")


@pytest.fixture(scope="module")
def opened(crowd):
    return open_job(read_folders([crowd.folder])[0].jobs[0], chois_scene.load_scene(crowd.record["scene"]), [])


def test_each_has_a_file_of_the_same_length_and_the_first_has_every_thing(crowd):
    assert crowd.passed and {one["name"] for one in crowd.record["checks"]} >= {*MEASURES, "seat_gap_cm"}
    assert crowd.motion.object_names.tolist() == ["box", "bin"] == [one["name"] for one in crowd.record["objects"]]
    with np.load(crowd.folder / "people/1.npz") as second:
        assert second["joints"].shape == crowd.motion.joints.shape and "object_poses" not in second
        assert second["held_object"][-1] == 1 and not np.allclose(second["rest_offsets"], crowd.motion.rest_offsets)
        wrists, thing = second["joints"][-1, [20, 21]], crowd.motion.object_poses[-1, 1, :3, 3]
        assert np.linalg.norm(wrists - thing, axis=1).min() < 0.4


def test_whoever_is_done_first_is_not_frozen(crowd):
    idle = [k for k, one in enumerate(crowd.record["also"]) if one["steps"][-1].get("idle")]
    assert idle
    for k in idle:
        joints = crowd.others[k].joints[crowd.record["also"][k]["steps"][-1]["first_frame"] :]
        assert np.abs(np.diff(joints[::10], axis=0)).max(axis=(1, 2)).min() > 1e-4


def test_its_record_is_a_plan_for_the_same_people(crowd):
    again = chois_scene.plan(plan=crowd.folder).to_json()
    assert [one["steps"] for one in again["also"]] == [one["steps"] for one in crowd.record["also"]]


def test_a_thing_that_only_goes_along_is_replayed_too(crowd, tmp_path):
    """As a chair is that someone draws in: it has a track, and is the object of no step."""
    folder, record = shutil.copytree(crowd.folder, tmp_path / "run"), json.loads(json.dumps(crowd.record))
    for step in record["also"][0]["steps"]:
        step["object"] = None
    (folder / "run.json").write_text(json.dumps(record))
    assert list(load_replay(folder).object_poses) == ["box", "bin"]


def test_evaluate_measures_everybody(opened):
    measures = score_everybody(opened)[0]
    assert not failures(measures, FINAL_LIMITS) and measures.keys() >= {*MEASURES, "seat_gap_cm"}


def moved_to(job, name, place):
    """With a person's pelvis, or a thing, there in every frame."""
    people = [job, *job.others]
    for k, one in enumerate(people):
        tracks, poses = {key: track.copy() for key, track in one.motion.tracks.items()}, one.motion.poses
        if name in tracks:
            tracks[name][:, :3, 3] = place
        poses = replace(poses, pelvis=place) if name == NAMES[k] else poses
        people[k] = replace(one, motion=replace(one.motion, poses=poses, tracks=tracks))
    return replace(people[0], others=tuple(people[1:]))


@pytest.mark.parametrize("check", MEASURES)
def test_a_planted_touch_fails_its_check(opened, check):
    seated, box = opened.others[1].motion.poses.pelvis, opened.motion.tracks["box"][:, :3, 3]
    name, place = {
        "body_person_frames": ("person_1", seated + np.array([0, 0.3, 0])),
        "body_load_frames": ("box", seated + np.array([0, 0.25, 0.2])),
        "load_load_frames": ("bin", box + np.array([0.15, 0, 0])),
    }[check]
    planted = moved_to(opened, name, place)
    assert any(check in failures(one.measures, FINAL_LIMITS) for one in between_people(planted))


def test_the_boxes_by_which_far_people_are_passed_over_hold_all_their_spheres(opened):
    for one in opened.people:
        figure = Figure.of(one.motion.poses, one.spheres, np.zeros(len(one.motion), int), [()], [()], [None])
        centres, radii = one.spheres.centres(one.motion.poses), one.spheres.radii[:, None]
        spare = np.array([(centres - radii).min(1) - figure.boxes[:, 0], figure.boxes[:, 1] - (centres + radii).max(1)])
        assert spare.min() >= 0 and spare.max() < 0.35


def test_a_report_finds_when_two_people_meet_and_where(opened):
    place, seated = opened.others[0].motion.poses.pelvis.copy(), opened.others[1].motion.poses.pelvis
    place[100:103] = seated[100:103] + np.array([0, 0.3, 0])
    planted = moved_to(opened, "person_1", place)
    moment = moment_of("body_person_frames", score_everybody(planted)[1], opened.record.people)
    assert moment.person in (1, 2) and moment.frame in range(100, 103)
    assert np.linalg.norm((focus_of("body_person_frames", planted, moment).point - seated[101])[:2]) < 0.5


def test_a_run_whose_people_touch_says_so(room, make_run, monkeypatch):
    monkeypatch.setattr("chois_scene.planning.crowd.turns._waits", lambda role, before: (0,) * len(role.steps))
    monkeypatch.setattr("chois_scene.planning.crowd.turns.with_people", lambda scene, places: scene)
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_TAKES", 1)
    run = make_run("wait for 1 second", room(), also=("wait for 1 second",))
    assert not run.passed and "body_person_frames" in [one["name"] for one in run.record["checks"] if not one["passed"]]


def test_a_stout_person_rests_in_a_narrow_armchair(room, make_run, monkeypatch):
    """Guidance that knew their flesh pushed it out of the seat, and so sank the body over 15 cm into it."""
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_TAKES", 1)
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_REPLANS", 0)
    boxes = [((1.0, 1.6), (1.7, 2.3), (0, 0.45)), ((0.8, 1.0), (1.7, 2.3), (0, 0.8))]
    boxes += [((1.0, 1.6), arm, (0.45, 0.57)) for arm in ((1.7, 1.8), (2.2, 2.3))]
    scene = room().with_instance(Instance("armchair", "armchair", tuple(block(*one, OAK) for one in boxes)))
    stout = {"traits": "sex=female,build=0.9,age=30", "height": 1.55, "start": (2.5, 2, 0)}
    run = make_run("sit on the armchair, then wait for 3 seconds", scene, **stout)
    assert all(one["after_cleanup"]["seat_depth_cm"] < 6 for one in run.record["metrics"]["by_step"])


def test_on_a_sofa_that_is_only_just_long_enough_the_toes_keep_out_of_its_arm(room, make_run, monkeypatch):
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_TAKES", 1)
    monkeypatch.setattr("chois_scene.pipeline.run.MOST_REPLANS", 0)
    run = make_run("lie on the sofa", room(sofa=(0.6, 2)), height=1.51, start=(2, 2, 0))
    toes = run.motion.joints[-1, sk.TOES]
    assert 0.65 < np.abs(toes[:, 1] - 2).max() < 0.775 and run.record["metrics"]["after_cleanup"]["seat_depth_cm"] < 4


def test_the_animation_the_labels_and_the_single_rig_formats_have_everybody(crowd, tmp_path):
    gltf = pygltflib.GLTF2().load(crowd.folder / "animation.glb")
    assert [one.name for one in gltf.nodes if one.skin is not None] == list(NAMES)
    assert len({one.name for one in gltf.nodes}) == len(gltf.nodes)
    labels = json.loads(chois_scene.export(crowd, tmp_path / "take.json")[0].read_text())["people"]
    assert tuple(labels) == NAMES and "bin" in {one["instance"] for one in labels["person_1"]["contacts"]}
    for suffix in ("bvh", "npz"):
        written = {path.name for path in chois_scene.export(crowd, tmp_path / f"take.{suffix}")}
        assert written >= {f"take.{suffix}", f"take.person_1.{suffix}", f"take.person_2.{suffix}"}
    assert np.allclose(np.load(tmp_path / "take.person_2.npz")["joints"], crowd.others[1].joints, atol=1e-5)


def test_the_simulators_replay_everybody(crowd, tmp_path):
    model = mujoco.MjModel.from_xml_path(str(chois_scene.export(crowd, tmp_path / "take.xml", fps=1)[0]))
    stage = Usd.Stage.Open(str(chois_scene.export(crowd, tmp_path / "take.usd", fps=1)[0]))
    data, frame = mujoco.MjData(model), 90
    mujoco.mj_resetDataKeyframe(model, data, frame // 30)
    mujoco.mj_kinematics(model, data)
    assert UsdSkel.BakeSkinning(stage.Traverse())
    for number, (name, own) in enumerate(zip(NAMES, (crowd.motion, *crowd.others))):
        assert np.abs([data.body(f"{name}/{one}").xpos for one in own.joint_names] - own.joints[frame]).max() < 3e-4
        skin = UsdGeom.Mesh.Get(stage, f"/World/{name}/skin").GetPointsAttr().Get(frame // 30)
        assert np.abs(skin - chois_scene.posed_mesh(crowd, frame, person=number)[0]).max() < 1e-3
    with pytest.raises(chois_scene.InputError, match="0 to 2"):
        chois_scene.posed_mesh(crowd, 0, person=3)


def test_a_picture_changes_with_a_further_person(crowd, tmp_path):
    folder = shutil.copytree(crowd.folder, tmp_path / "run")
    arrays = dict(np.load(folder / "people/2.npz"))
    np.savez(folder / "people/2.npz", **arrays | {name: arrays[name][::-1] for name in ("joints", "rotations")})
    paths = (
        chois_scene.export(run, tmp_path / f"{k}.png", size="160x90", at=0) for k, run in enumerate((crowd, folder))
    )
    first, second = (np.asarray(Image.open(path)) for (path,) in paths)
    assert (first != second).any(axis=2).sum() > 30


def test_the_viewer_poses_everybody(crowd):
    with serving(ANY_PORT) as server:
        player = Player(server)
        player.play(Playback.of(load_replay(crowd.folder)), 100)
        for avatar, own in zip(player.run_view._avatars, (crowd.motion, *crowd.others), strict=True):
            joint, bone = avatar._bones[0]
            assert np.allclose(bone.position, own.joints[100, joint], atol=1e-3)


def test_a_missing_person_is_damage_and_overwriting_leaves_none_behind(crowd, tmp_path):
    folder = shutil.copytree(crowd.folder, tmp_path / "run")
    (folder / "people/1.npz").unlink()
    with pytest.raises(chois_scene.InputError, match=r"1\.npz"):
        chois_scene.load_run(folder)
    chois_scene.run("wait for 1 second", scene=crowd.record["scene"], out=folder, overwrite=True)
    assert not list(folder.glob("people/*"))


def test_populate_draws_a_task_for_each_and_a_table_repeats_it(crowd, cli, tmp_path):
    scene = crowd.record["scene"]
    assert chois_scene.populate(scene, 1, tmp_path / "drawn", people=2, plan_only=True) == {"planned": 1}
    (plan,) = (json.loads(path.read_text()) for path in tmp_path.glob("drawn/runs/*/plan.json"))
    assert plan["options"]["also"] == [one["instruction"] for one in plan["also"]] != []
    (tmp_path / "jobs.csv").write_text("instruction,also\nsit on the sofa,walk to the bin | pick up the box\n")
    assert cli("batch", "jobs.csv", "--scene", scene, "--out", "listed", "--plan-only").exit_code == 0
    (plan,) = (json.loads(path.read_text()) for path in tmp_path.glob("listed/runs/*/plan.json"))
    assert [one["instruction"] for one in plan["also"]] == ["walk to the bin", "pick up the box"]


def test_a_short_person_takes_a_tall_box_where_their_arms_clear_it(room, make_run):
    box = Instance("box", "box", (block((2.3, 2.66), (1.75, 2.25), (0, 0.41), WHITE),))
    run = make_run("carry the box to the sofa", room(sofa=(5, 2, 180)).with_instance(box), height=1.54, start=(1.2, 2))
    assert run.record["metrics"]["after_cleanup"]["arm_object_cm"] < 1.5 and run.record["planned_again"] == 0
