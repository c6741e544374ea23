"""Penetration of a known depth is planted."""

import numpy as np
import pytest
from trimesh import PointCloud, Trimesh

from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.body.skin import body_skin, hand_skin
from chois_scene.checks import penetration
from chois_scene.geometry.solids import Solid
from chois_scene.geometry.transforms import X, Z, about, rigid, transform
from chois_scene.io.runs.stored_motion import Thing
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.obstacles import Obstacles
from chois_scene.scenes.scene import Instance, Scene

CUBE = block((-0.2, 0.2), (-0.2, 0.2), (-0.2, 0.2), WHITE)


def standing(skeleton, *places):
    """A T-pose that faces along x, with a frame for each place."""
    rotations = np.tile(np.eye(3), (len(places), 52, 1, 1))
    rotations[:, 0] = UPRIGHT
    return Poses(skeleton, np.array(places) + UPRIGHT @ skeleton.offsets[0], rotations)


def among(*instances):
    return Obstacles(Scene("planted", instances))


def test_skinning_many_frames_equals_skinning_one(random_poses):
    body, skin = bundled_body(), hand_skin(bundled_body())
    whole = body.skin(random_poses.joints[3], random_poses.global_rotations[3])
    beyond_wrists = np.abs(body.vertices[:, 0]) > body.skeleton.rest_joints[20, 0] + 0.03
    chosen = (body.vertices[:, None, 0] == skin.rest[:, 0]) & (body.vertices[:, None, 1] == skin.rest[:, 1])
    assert chosen.any(axis=1)[beyond_wrists].all()
    assert np.abs(skin.rest[:, 0]).min() > body.skeleton.rest_joints[20, 0] - 0.05
    assert skin.vertices(random_poses, slice(3, 4))[0] == pytest.approx(whole[chosen.argmax(axis=0)], abs=1e-5)


@pytest.mark.parametrize(
    "faces",
    [CUBE.faces, CUBE.faces[:, ::-1], CUBE.faces[CUBE.face_normals[:, 2] > -0.5]],
    ids=["closed", "inverted", "open"],
)
def test_depth_in_a_cube(faces):
    points = np.array([[0.17, 0, 0.1], [0, -0.1, 0.05], [0.21, 0, 0], [0, 0, -0.25]])
    solid = Solid([Trimesh(CUBE.vertices, faces, process=False)])
    assert solid.depths(points) == pytest.approx([0.03, 0.1, 0, 0], abs=1e-6)


def test_the_space_in_furniture_is_not_inside_it(room):
    scene = room(table=(2, 2), shelf=(5, 2))
    for name in ("table", "shelf"):
        points = np.random.default_rng(0).uniform(*scene[name].bounds, (3000, 3))
        in_a_board = np.any([((points > p.bounds[0]) & (points < p.bounds[1])).all(1) for p in scene[name].parts], 0)
        found = Solid(scene[name].parts).contains(points)
        assert not (found & ~in_a_board).any()
        assert found.sum() > 0.9 * in_a_board.sum() > 0


def test_hands_in_a_turned_object(skeleton):
    poses = standing(skeleton, 0 * X, 0 * X)
    vertices = hand_skin(bundled_body()).vertices(poses, slice(None))[0]
    tip, slab = vertices[vertices[:, 1].argmax()], block((-0.2, 0.2), (-0.3, 0.3), (-0.1, 0.1), WHITE)
    placed = rigid(about(Z, np.radians([70, 70])), tip + np.array([[0, 0.17, 0], [0, 0.3, 0]]))
    expected = (slab.bounds[1] - np.abs(transform(np.linalg.inv(placed[0]), vertices))).min(axis=1).clip(0)
    found = penetration.hands_in_object(poses, placed, Solid([slab]), bundled_body())
    assert expected.max() > 0.02
    assert found == pytest.approx(np.array([[expected.mean(), expected.max()], [0, 0]]), rel=0.01)


def test_a_body_in_a_wall_and_in_the_floor(skeleton):
    front = body_skin(bundled_body()).vertices(standing(skeleton, 0 * X), slice(None))[0, :, 0].max()
    wall = Instance("wall", "wall", (block((front, front + 0.3), (-2, 2), (0, 2.5), WHITE),))
    depths = penetration.body_in_scene(
        standing(skeleton, -0.01 * X, 0.05 * X, -X - 0.03 * Z), among(wall), bundled_body()
    )
    assert depths == pytest.approx(np.array([[0, 0], [0.05, 0], [0, 0.03]]), abs=0.002)


@pytest.mark.parametrize("scanned", [False, True])
def test_a_thin_pole_through_the_trunk(skeleton, scanned):
    pole = Instance("pole", "pole", (block((-0.003, 0.003), (-0.003, 0.003), (0.5, 1.3), WHITE),))
    pole = Instance("pole", "pole", (PointCloud(pole.points),)) if scanned else pole
    through, beside = penetration.body_in_scene(standing(skeleton, 0 * X, 0.3 * X), among(pole), bundled_body())[:, 0]
    assert through > 0.05 and beside == 0


def test_an_object_in_a_wall_in_the_floor_and_on_a_spike():
    thing = Thing((CUBE,))
    wall = Instance("wall", "wall", (block((1, 1.5), (-2, 2), (0, 2.5), WHITE),))
    spike = Instance("spike", "spike", (block((-2.001, -1.999), (0.006, 0.008), (0, 0.5), WHITE),))
    places = np.array([[0.8, 0, 0.2], [0.84, 0, 1], [0, 0, 0.17], [-2, 0, 0.64], [0.8, 0, 0.2]])
    depths = penetration.object_in_scene(rigid(np.eye(3), places), thing.shape, thing.solid, among(wall, spike))
    assert depths == pytest.approx([0, 0.04, 0.03, 0.06, 0], abs=0.004)


def test_a_sole_beneath_a_doorway_is_in_the_floor_and_not_in_the_wall(skeleton):
    jambs = [block((-0.05, 0.05), y, (-0.12, 2.5), WHITE) for y in ((-2, -1.1), (1.1, 2))]
    wall = Instance("wall", "wall", (*jambs, block((-0.05, 0.05), (-1.1, 1.1), (-0.12, 0), WHITE)))
    ((in_wall, in_floor),) = penetration.body_in_scene(standing(skeleton, -0.012 * Z), among(wall), bundled_body())
    assert (in_wall, in_floor) == (0, pytest.approx(0.012, abs=0.004))
