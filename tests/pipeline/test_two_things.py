"""One thing in each hand, and a standing book that is laid flat."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import ImpossibleError, plan
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import collision_spheres
from chois_scene.checks.limits import FINAL_LIMITS, failures, overall
from chois_scene.checks.off_hand import off_hand_measures
from chois_scene.evaluation.results import open_job
from chois_scene.evaluation.scoring import score
from chois_scene.geometry.transforms import Z, transform
from chois_scene.io.runs.folders import read_folders
from chois_scene.scenes.furniture import OAK, WHITE, block
from chois_scene.scenes.obstacles import Obstacles
from chois_scene.scenes.scene import Instance

ERRAND = "pick up the cup and the book, go to the table, put them down"


@pytest.fixture(scope="module")
def home(room):
    boards = [block((0.12, 0.45), (1.2, 2.8), (z - 0.02, z), OAK) for z in (0.5, 1.0, 1.9)]
    boards += [block((0.12, 0.45), (y, y + 0.02), (0, 1.9), OAK) for y in (1.18, 2.8)]
    cup = Instance("cup", "cup", (block((0.33, 0.4), (1.6, 1.67), (1.0, 1.1), WHITE),))
    book = Instance("book", "book", (block((0.27, 0.43), (2.3, 2.335), (1.0, 1.22), WHITE),), given_mass_kg=0.4)
    scene = room(table=(3, 2), sofa=(6.4, 2, 180))
    return replace(scene, instances=(*scene.instances, Instance("shelf", "shelf", tuple(boards)), cup, book))


@pytest.fixture(scope="module")
def errand(home, make_run):
    return make_run(ERRAND, home)


def test_each_hand_keeps_its_thing_until_that_is_put_down(errand):
    motion = errand.motion
    assert errand.passed and [one["action"] for one in errand.record["steps"]] == ["take", "take", "carry", "carry"]
    assert (np.count_nonzero(np.diff(motion.hand_contact, axis=0), axis=0) == 2).all()
    assert motion.hand_contact.all(axis=1).sum() > sk.FPS
    for number, side in enumerate(np.argsort(motion.hand_contact.argmax(axis=0))):
        places, held = motion.object_poses[:, number, :3, 3], motion.hand_contact[:, side]
        apart_m = np.linalg.norm(places - motion.joints[:, sk.WRISTS[side]], axis=1)[held]
        assert np.ptp(apart_m) < 0.03 and np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.07
    assert motion.object_poses[:, 0, 2, 2].min() > np.cos(np.radians(15))


def test_the_book_ends_flat_on_the_table_and_a_report_accepts_that(errand, home):
    heights = transform(errand.motion.object_poses[-1, 1], home["book"].shape.points)[:, 2]
    assert_allclose([heights.min(), heights.max()], home["table"].size[2] + np.array([0, 0.035]), atol=0.005)
    assert not failures(score(open_job(read_folders([errand.folder])[0].jobs[0], home, []))[0], FINAL_LIMITS)


def test_the_plan_file_is_followed_exactly(errand, home):
    steps = json.loads(json.dumps(plan(plan=errand.folder, scene=home).to_json()["steps"]))
    assert steps == errand.record["steps"] and "tip" in steps[-1]


def test_a_thing_in_the_off_hand_that_goes_through_a_shelf_fails(errand, home):
    span, planned = list(plan(plan=errand.folder, scene=home).spans)[1]
    motion, spheres = errand.motion.part(span, bundled_body().skeleton, ["book"]), collision_spheres(bundled_body())
    obstacles = Obstacles(home, among=[home["shelf"]])
    shift = (
        np.linspace(0, 1, len(motion))[:, None] * np.array([-0.4, 0, 0.0])
        - np.linspace(0, 0.3, len(motion))[:, None] * Z
    )
    for moved, fails in ((0 * shift, False), (shift, True)):
        own = replace(motion, poses=replace(motion.poses, pelvis=motion.poses.pelvis + moved))
        measures = overall(off_hand_measures(own, planned.timeline, obstacles, spheres))
        assert bool(measures["object_scene_frames"]) == fails


def test_a_book_stays_upright_on_a_shelf_and_the_user_is_told_of_a_lower_one(home):
    tall = replace(home["shelf"], parts=(*home["shelf"].parts, block((0.12, 0.45), (1.2, 2.8), (2.2, 2.22), OAK)))
    tall = replace(tall, parts=(*tall.parts, block((0.12, 0.45), (1.2, 2.8), (1.38, 1.4), OAK)))
    scene = replace(home, instances=tuple(tall if one.name == "shelf" else one for one in home.instances))
    found = plan("put the book on the top shelf", scene=scene)
    assert [one.tip for one in found.steps[-1].timeline.entities.values()] == [None]
    assert any("the top one, at 1.90 m, is out of reach" in one for one in found.warnings)


def test_either_thing_goes_back_to_its_own_place(home):
    found = plan("take the cup, take the book, wait 1 s, put the cup back, then put the book back", scene=home)
    assert found.steps[2].timeline.off_hand.entity.name == "cup"
    for planned, name in zip(found.steps[3:], ("cup", "book"), strict=True):
        assert_allclose(planned.end[:3], home[name].position, atol=0.05)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("take the cup in your left hand, then take the book in your left hand", "only the right hand is free"),
        ("take the cup, take the book, then move the table to the sofa", "still holding 'book' and 'cup'"),
    ],
)
def test_what_needs_a_third_hand_is_refused(home, words, cause):
    with pytest.raises(ImpossibleError, match=cause):
        plan(words, scene=home)
