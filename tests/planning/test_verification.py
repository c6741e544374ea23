from dataclasses import replace

import numpy as np

from chois_scene import plan
from chois_scene.core.grasps import tilted
from chois_scene.geometry.transforms import from_stance
from chois_scene.planning.search.person import USUAL
from chois_scene.planning.search.verification import with_clear_tilt
from chois_scene.planning.search.workspace import Load, Workspace
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


def test_a_carried_object_tilts_less_only_where_it_would_swing_into_something(room):
    scene = room(chair=(3, 2), plant=(0.5, 2))
    timeline, chair = plan("carry the chair near the plant", scene=scene).steps[0].timeline, scene["chair"]
    (handling,) = timeline.handlings
    handling = replace(handling, grasp=replace(handling.grasp, tilt=0.2))
    grasp, stance = handling.grasp, timeline.root[handling.contact.first]
    points = grasp.as_faced(chair.shape.points)
    swung = tilted(points, grasp.as_faced(grasp.palms).mean(axis=0), grasp.tilt)[:, 0].max() - points[:, 0].max()
    assert swung > 0.06

    def tilt_with_a_wall(gap_m):
        ahead = grasp.stand_off[0] + points[:, 0].max() + gap_m
        (x0, y0), (x1, y1) = np.sort(from_stance(stance, np.array([[ahead, -0.2], [ahead + 0.1, 0.2]])), axis=0)
        walled = scene.with_instance(Instance("wall", "wall", (block((x0, x1), (y0, y1), (0, 2), WHITE),)))
        return with_clear_tilt(Load(Workspace.whole(walled, chair, USUAL), chair, chair.pose), timeline, handling).tilt

    assert tilt_with_a_wall(swung / 8) < 0.5 * grasp.tilt
    assert tilt_with_a_wall(1.5) == grasp.tilt
