import numpy as np
import pytest

from chois_scene.core.grasps import WALK
from chois_scene.planning.search.person import USUAL
from chois_scene.planning.search.smoothing import Crowding, path_energy
from chois_scene.scenes.space import Space


def test_the_gradient_matches_finite_differences(room):
    space, rng = Space.of(room(door_m=0.7)), np.random.default_rng(0)
    path = np.linspace([2.5, 1.8, 0.2], [4.5, 2.2, -0.3], 20) + rng.normal(0, 0.01, (20, 3))
    crowding = Crowding(space, USUAL.walking)
    pins, way = path[:3] + 0.02, rng.normal(size=path.shape)
    ahead, behind = (path_energy(path + step * way, pins, crowding, WALK)[0] for step in (1e-7, -1e-7))
    slope = np.sum(path_energy(path, pins, crowding, WALK)[1] * way)
    assert (ahead - behind) / 2e-7 == pytest.approx(slope, rel=1e-3)
