"""Whole runs, judged from their files by the independent checker."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

import chois_scene
from chois_scene.checks import limits as checks

HOME, CLOUD = "data/scenes/homes/2-bedroom-apartment.glb", "data/scenes/replica/apartment_0/semantic_cloud.ply"


def test_the_headline_run_steps_and_takes_the_lamp_across_the_room(headline_run):
    motion = headline_run.motion
    assert headline_run.passed
    applying = {
        name
        for name in checks.DRAFT_LIMITS
        if not name.startswith(("seat_", "gaze_", "foot_sunk", "foot_overhang", "foot_moved", "handle_", "off_joint"))
        and name not in ("body_person_frames", "body_load_frames", "load_load_frames", "grip_slip_cm")
    }
    assert {check["name"] for check in headline_run.record["checks"]} == applying
    assert np.linalg.norm(motion.object_poses[-1, 0, :3, 3] - motion.object_poses[0, 0, :3, 3]) > 2
    walked = np.linalg.norm(np.diff(motion.joints[::15, 0, :2], axis=0), axis=1).sum()
    footfalls = (np.diff(motion.foot_contact.astype(int), axis=0) == 1).sum()
    assert 0.2 < walked / footfalls < 0.8


@pytest.mark.parametrize(
    ("instruction", "scene", "add"),
    [
        ("pull the lamp near the shelf", None, ()),
        ("put the box on the table", None, ()),
        ("carry the chair next to the sofa", HOME, ()),
        ("push the box near the sofa", CLOUD, "box"),
    ],
)
def test_a_run_passes_the_checker_and_ends_in_its_relation(shared, judge, tmp_path, instruction, scene, add):
    run = chois_scene.run(instruction, scene=shared / scene if scene else "apartment", add=add, out=tmp_path, seed=1)
    assert run.passed
    assert judge.shortfalls(judge.measure(tmp_path, shared / HOME if scene == HOME else None), "draft") == []

    (step,), parts = run.record["steps"], judge.run_parts(tmp_path)
    thing, landmark = (
        judge.surface_points(judge.mesh_named(parts, name), 20_000) for name in (step["object"], *step["landmarks"])
    )
    placed = judge.moved(judge.displacements(run.motion.object_poses)[-1], thing)[0]
    before, after = (cKDTree(landmark).query(points[::10])[0].min() for points in (thing, placed))
    assert after <= 0.5 < before
    if step["relation"] == "on":
        base = np.append(placed[:, :2].mean(axis=0), placed[:, 2].min())
        assert cKDTree(landmark).query(base)[0] < 0.03


def test_the_products_limits_are_the_checkers(judge):
    for name in judge.LIMITS.keys() - {"rig_error_mm"}:
        assert (checks.DRAFT_LIMITS[name], checks.FINAL_LIMITS[name]) == judge.LIMITS[name][:2]
