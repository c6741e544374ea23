from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from chois_scene.geometry.transforms import Z, about, rigid, transform, upright
from chois_scene.scenes.door_leaves import hung_leaf
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.handles import handles_of
from chois_scene.scenes.links import is_shut, joint_of, poses_at, room_doors
from chois_scene.scenes.loading import load_scene
from chois_scene.scenes.readers.doors import with_doors_hung
from chois_scene.scenes.scene import Instance

WALL = Instance("wall", "wall", tuple(block((0, 0.12), y, (0, 2.5), WHITE) for y in ((-3, -0.03), (0.93, 3))))
JAMBS = tuple(block((-0.01, 0.13), y, (0, 2.06), WHITE) for y in ((-0.03, 0), (0.9, 0.93)))
ANYHOW = rigid(about(Z, 0.7), np.array([2.0, -1.0, 0.0]))


def leaf_at(hinge_y, face_x):
    return hung_leaf("Door", (face_x, hinge_y), (face_x, 0.9 - hinge_y), (face_x == 0) == (hinge_y == 0))


def as_modelled(leaf, *more):
    return Instance(leaf.name, "door", (*leaf.parts, *more))


@pytest.mark.parametrize(("hinge_y", "face_x", "framed"), list(product((0.0, 0.9), (0.0, 0.12), (False, True))))
def test_the_hinge_and_the_swing_are_found_from_the_handle_and_the_frame(hinge_y, face_x, framed):
    true = leaf_at(hinge_y, face_x)
    given = [one.transformed(ANYHOW) for one in (WALL, as_modelled(true, *(JAMBS if framed else ())))]
    (found,) = (one for one in with_doors_hung(given, []) if one.joint)
    wanted = true.transformed(ANYHOW).joint
    assert found.name == ("Door_leaf" if framed else "Door")
    assert len(found.parts) == len(true.parts)
    assert_allclose(found.joint.origin[:2], wanted.origin[:2], atol=0.015)
    assert_allclose(found.joint.axis, wanted.axis, atol=1e-9)
    assert is_shut(found)


def test_a_leaf_that_stands_open_without_a_handle_is_hinged_at_its_jamb():
    true = leaf_at(0.9, 0.0)
    true = replace(true, parts=true.parts[:1])
    ajar = true.transformed(upright(poses_at(true, np.array([1.0]))[0]) @ rigid(np.eye(3), -true.position))
    found = with_doors_hung([WALL, as_modelled(ajar)], [])[1]
    assert found.joint.value == pytest.approx(1.0, abs=0.02)
    assert_allclose(poses_at(found, np.zeros(1))[0, :2], true.position[:2], atol=0.03)


def test_a_handle_that_is_a_thing_of_its_own_goes_with_its_leaf():
    true = leaf_at(0.0, 0.0)
    given = [WALL, Instance("Door", "door", true.parts[:1]), Instance("Knob", "knob", true.parts[1:])]
    _, found = with_doors_hung(given, [])
    assert found.members == ("Knob",)
    assert all(
        abs(found.position[1] + one.position[1] - 0.78) < 0.03 and one.proud_m > 0.04 for one in handles_of(found)
    )


@pytest.mark.parametrize(
    "door", [Instance("Door", "door", JAMBS), replace(as_modelled(leaf_at(0, 0)), label="sliding door")]
)
def test_a_bare_frame_and_a_sliding_door_get_no_hinge(door):
    assert with_doors_hung([WALL, door], []) == [WALL, door]


def test_a_joint_follows_its_scene_into_a_mirror():
    leaf, mirror = leaf_at(0.0, 0.0), ANYHOW @ np.diag([1.0, -1.0, 1.0, 1.0])
    opened, mirrored = (
        one.joint.poses(np.append(one.bounds.mean(axis=0), 0), np.ones(1)) for one in (leaf, leaf.transformed(mirror))
    )
    assert_allclose(transform(mirror, opened[:, :3]), mirrored[:, :3], atol=0.03)


def test_a_pivot_in_the_file_decides_a_bare_leaf(tmp_path):
    file, slab = trimesh.Scene(), block((0.0, 0.04), (-0.9, 0.0), (0, 2.02), WHITE)
    file.add_geometry(block((-3, 3), (-3, 3), (-0.1, 0), WHITE), node_name="floor")
    file.add_geometry(trimesh.util.concatenate(WALL.parts), node_name="wall")
    file.add_geometry(slab, node_name="door", transform=rigid(np.eye(3), np.array([0.04, 0.9, 0.0])))
    file.export(tmp_path / "room.glb")
    (door,) = room_doors(load_scene(tmp_path / "room.glb", up="z", unit="m"))
    assert_allclose([*door.joint.origin[:2], door.joint.axis[2]], [0.04, 0.9, -1], atol=1e-6)
    assert not room_doors(load_scene(tmp_path / "room.glb", up="z", unit="m", reader=2))


def test_urdf_furniture_has_its_links_from_reader_3_on(shared):
    path = shared / "data/scenes/replica_cad/configs/scenes/v3_sc0_staging_00.scene_instance.json"
    before, now = load_scene(path, reader=2), load_scene(path)
    door, faces = (
        now["fridge_0_top_door"],
        [
            sum(len(part.faces) for one in scene.instances if one.name != "floor" for part in one.parts)
            for scene in (before, now)
        ],
    )
    assert not any(one.joint for one in before.instances)
    assert faces[0] == faces[1]
    assert (door.label, joint_of(door).parent, joint_of(door).limit) == ("fridge top door", "fridge_0", 2.3)
    assert handles_of(door)[0].upright and handles_of(door)[0].proud_m > 0.03
    assert now["chestOfDrawers_01_0_drawer_topL"].joint.limit == pytest.approx(0.2)  # the file's 0.5, scaled
