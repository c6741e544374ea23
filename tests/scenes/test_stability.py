from dataclasses import replace

import numpy as np
import pytest
from trimesh import PointCloud

from chois_scene.geometry.shape import Shape
from chois_scene.geometry.transforms import upright
from chois_scene.scenes.obstacles import Obstacles
from chois_scene.scenes.scene import Instance
from chois_scene.scenes.stability import UNSUPPORTED_M, overhang_m


def on_the_table(scene, name, past_edge_m, above_m=0.0):
    shape, (x, _, z) = scene[name].shape, scene["table"].bounds[1]
    pose = upright(np.array([x + past_edge_m, 2, z + shape.rest_height_m + above_m, 0]))
    return overhang_m(shape, pose, Obstacles(scene, scene[name]).supports)


def test_a_box_falls_once_its_middle_is_past_the_edge(room):
    scene = room(table=(2, 2), box=(5, 2))
    assert on_the_table(scene, "box", -0.05) == 0
    assert on_the_table(scene, "box", 0.08) == pytest.approx(0.08, abs=0.015)
    assert on_the_table(scene, "box", -0.3, above_m=0.2) == UNSUPPORTED_M


def test_a_chair_falls_once_two_legs_are_past_the_edge(room):
    scene = room(table=(2, 2), chair=(5, 2))
    assert on_the_table(scene, "chair", -0.35) == 0
    assert on_the_table(scene, "chair", -0.08) > 0.05


def test_scanned_points_bear_an_object_too(room):
    scene = room(table=(2, 2), box=(5, 2))
    scan = Instance("table", "table", (PointCloud(scene["table"].points),))
    scene = replace(scene, instances=(scene["floor"], scene["box"], scan))
    assert on_the_table(scene, "box", -0.05) == 0 < 0.05 < on_the_table(scene, "box", 0.12)


def test_an_object_that_stood_with_its_middle_beyond_its_base_may_stand_so_again():
    arc = Shape.centred(np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [1, 0, 1], [1.5, 0, 1.0]]))
    pose = upright(np.array([3, 2, arc.rest_height_m, 1.0]))
    assert overhang_m(arc, pose, lambda base: np.ones(len(base), bool)) == pytest.approx(0, abs=0.005)
