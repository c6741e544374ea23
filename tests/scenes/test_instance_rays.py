import numpy as np
import pytest

from chois_scene.geometry.rays import Triangles
from chois_scene.geometry.transforms import upright
from chois_scene.scenes.instance_rays import FEW_RAYS, InstanceRays


@pytest.mark.parametrize("count", [FEW_RAYS, 4 * FEW_RAYS])
def test_rays_meet_what_is_chosen_where_it_now_is(room, count):
    scene = room(door_m=0.8, table=(1.5, 2), sofa=(6, 2), chair=(4.5, 1))
    scene = scene.with_moved("chair", upright(scene["chair"].pose + [-2, 2, 0, 1]))
    chosen, rng = [one for one in scene.storey if one.name != "table"], np.random.default_rng(0)
    plain = Triangles([(part.vertices, part.faces) for one in chosen for part in one.parts])
    starts, moves = rng.uniform([0, 0, 0], [7, 4, 1], (count, 3)), 0.5 * rng.normal(size=(count, 3))
    rays, truth = InstanceRays(scene, chosen), plain.cut(starts, moves)
    assert 0.1 < truth.mean() < 0.9 and (rays.cut(starts, moves) == truth).all()
    assert rays.drop_m(np.array([[1.5, 2.0, 1.5]])) == pytest.approx(1.5)
    assert rays.drop_m(np.array([[1.5, 2.0, 1.5], [6.0, 2.0, 1.5]])) < 1.3
