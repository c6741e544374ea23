import numpy as np
import pytest

from chois_scene.body.skeleton import SIDES
from chois_scene.core.grasps import FARTHEST_GRIP_M, HOLDS
from chois_scene.geometry.shape import Shape
from chois_scene.planning.grasp_search import find_grasps


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
@pytest.mark.parametrize("name", ["lamp", "box", "chair", "bin", "stool"])
def test_palms_lie_on_the_object_within_reach(apartment, name, hold):
    shape = apartment[name].shape
    grasps = [grasp for _, grasp in find_grasps(shape, hold)]
    assert grasps
    for grasp in grasps:
        palms = grasp.as_faced(grasp.palms)
        assert shape.cloud.tree.query(grasp.palms)[0].max() < 0.02
        assert palms[:, 0].mean() + grasp.stand_off[0] <= FARTHEST_GRIP_M
        assert np.abs(np.sum(grasp.normals * grasp.fingers, axis=1)).max() < 1e-6


def test_a_bed_offers_no_carry(apartment):
    assert find_grasps(apartment["bed"].shape, HOLDS["carry"]) == []


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
@pytest.mark.parametrize("height_m", [1.3, 1.4, 1.5])
def test_both_hands_on_a_pole_stay_clear_of_its_shade(apartment, hold, height_m):
    lamp = apartment["lamp"].shape
    shape = Shape(lamp.points * [1, 1, height_m / lamp.height_m])
    wide = shape.points[np.linalg.norm(shape.points[:, :2], axis=1) > 0.05]
    palms = find_grasps(shape, hold)[0][1].palms
    assert np.abs(wide[:, None, 2] - palms[:, 2]).min() > 0.045  # half a hand's width


@pytest.mark.parametrize("side", SIDES)
def test_one_hand_works_on_its_own_side_and_lifts_only_what_it_closes_round(apartment, side):
    carry = HOLDS["carry"].taken(side, 1.0)
    _, grasp = find_grasps(apartment["lamp"].shape, carry)[0]
    assert grasp.used.tolist() == [one == side for one in SIDES]
    assert (grasp.as_faced(grasp.palms)[0, 1] + grasp.stand_off[1] > 0) == (side == "left")
    assert find_grasps(apartment["box"].shape, carry) == []
