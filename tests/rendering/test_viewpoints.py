import numpy as np
import pytest

from chois_scene.body.body import bundled_body
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.rendering.preview import PANEL
from chois_scene.rendering.shading import may_show
from chois_scene.rendering.viewpoints import clearest_camera


@pytest.mark.parametrize("apart_m", [1.8, 3.2])
def test_two_who_work_together_are_both_in_a_panel(apart_m):
    joints = bundled_body().skeleton.rest_joints @ UPRIGHT.T * [1, 0.4, 1]
    partner = joints + np.array([apart_m, 0, 0])

    def shown(camera):
        return all(may_show(point * [[1, 1, 0]], 0.0, camera, PANEL) for point in (*joints, *partner))

    assert shown(clearest_camera([], [], joints, 0.0, partner=partner))
    assert not shown(clearest_camera([], [], joints, 0.0))
