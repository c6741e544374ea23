from itertools import combinations

import numpy as np
import pytest

from chois_scene import load_scene
from chois_scene.planning.search.floorplan import FloorPlan
from chois_scene.scenes.movable import why_fixed
from chois_scene.scenes.space import Space


@pytest.mark.parametrize("source", ["apartment", "apartment:1", "apartment:2", "apartment:3"])
def test_an_apartment_is_furnished_without_overlaps_and_its_rooms_connect(source):
    scene = load_scene(source)
    assert {"lamp", "box", "table", "shelf", "sofa", "chair", "bin", "door"} <= {one.kind for one in scene.instances}
    furniture = [one for one in scene.instances if one.kind not in ("wall", "floor", "rug", "door", "window")]
    for a, b in combinations(furniture, 2):
        overlap = np.minimum(a.bounds[1], b.bounds[1]) - np.maximum(a.bounds[0], b.bounds[0])
        assert overlap.min() < 0.025, (a.name, b.name)
    plan = FloorPlan(Space.of(scene))
    assert plan.regions[plan.cells(scene["door_2"].position)] == plan.regions[plan.cells(scene["door_3"].position)] > 0


def test_seeds_repeat_and_differ():
    first, again, other = (load_scene(f"apartment:{seed}")["sofa"].bounds for seed in (5, 5, 6))
    assert (first == again).all()
    assert (first != other).any()


def test_a_sill_is_built_in():
    house = load_scene("house")
    assert why_fixed(house, house["sill"]) == "it is built in"
