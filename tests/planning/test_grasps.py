import numpy as np
import pytest

from chois_scene.motion.holds import FARTHEST_GRIP_M, HOLDS
from chois_scene.planning.grasps import find_grasps


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
@pytest.mark.parametrize("name", ["lamp", "box", "chair", "bin", "stool"])
def test_palms_lie_on_the_object_within_reach(apartment, name, hold):
    shape = apartment[name].shape
    grasps = [grasp for _, grasp in find_grasps(shape, hold)]
    assert grasps
    for grasp in grasps:
        palms = grasp.as_faced(grasp.palms)
        assert shape.tree.query(grasp.palms)[0].max() < 0.02
        assert palms[:, 0].mean() + grasp.stand_off[0] <= FARTHEST_GRIP_M
        assert np.abs(np.sum(grasp.normals * grasp.fingers, axis=1)).max() < 1e-6


def test_a_bed_offers_no_carry(apartment):
    assert find_grasps(apartment["bed"].shape, HOLDS["carry"]) == []
