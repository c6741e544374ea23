from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from trimesh import PointCloud

from chois_scene.geometry.shape import thin
from chois_scene.geometry.transforms import wrap
from chois_scene.scenes.fronts import facade_of
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance
from chois_scene.scenes.seats import SeatTop, perches


@pytest.mark.parametrize("degrees", [0, 33, 200])
@pytest.mark.parametrize("name", ["chair", "sofa"])
def test_a_seat_with_a_back_is_sat_on_from_its_front_whatever_it_is_called(room, name, degrees):
    scene = room(**{name: (3, 2, degrees)})
    found = perches(replace(scene[name], label="thing"), 1.0)
    assert found and all(one.backed for one in found)
    assert_allclose([wrap(one.edge[2] - facade_of(scene, scene[name]).front) for one in found], 0, atol=0.03)
    assert_allclose([one.surface_m for one in found], 0.45, atol=0.02)


def test_a_stool_is_sat_on_from_every_side(room):
    assert len({round(one.edge[2], 2) for one in perches(room(stool=(3, 2))["stool"], 1.0)}) == 4


def test_a_seat_is_found_in_a_sparse_and_noisy_scan(room):
    sofa = room(sofa=(3, 2, 70))["sofa"]
    points = thin(sofa.points, 0.05)
    scanned = replace(sofa, parts=(PointCloud(points + np.random.default_rng(0).normal(0, 0.01, points.shape)),))
    found, exact = perches(scanned, 1.0), perches(sofa, 1.0)
    assert len(found) > len(exact) / 2
    assert_allclose([wrap(one.edge[2] - exact[0].edge[2]) for one in found], 0, atol=0.1)
    assert_allclose([one.surface_m for one in found], 0.45, atol=0.04)


def test_what_is_too_high_for_a_short_person_may_suit_a_tall_one():
    high = Instance("block", "block", (block((0, 0.5), (0, 0.5), (0, 0.75), WHITE),))
    assert perches(high, 1.95 / 1.72) and not perches(high, 1.5 / 1.72)
    assert_allclose(SeatTop(high, 0.75).under(np.array([[0.2, 0.2], [0.7, 0.2]])), [0.75, -np.inf])
