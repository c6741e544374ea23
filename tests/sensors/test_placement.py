import numpy as np
import pytest

from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.sensors import placement
from chois_scene.sensors.stage import Actor, Stage
from chois_scene.sensors.textured import TexturedSurface

SLOPE = 0.75


def actor_along(ground):
    body, rotations = bundled_body(), np.tile(np.eye(3), (len(ground), 52, 1, 1))
    rotations[:, 0] = UPRIGHT
    return Actor(body, Poses(body.skeleton, ground + [0, 0, body.skeleton.offsets[0, 1]], rotations))


def stage_of(parts, *actors):
    return Stage({}, {}, TexturedSurface.of({9: tuple(parts)}), {}, dict(enumerate(actors, 1)), actors)


@pytest.mark.parametrize("camera", [placement.follow, placement.robot])
def test_on_narrow_stairs_under_another_flight_the_camera_keeps_its_distance(camera):
    parts = [block((-5, 9), y, (-5, 10), WHITE) for y in ((-0.55, -0.45), (0.45, 0.55))]
    for x in np.arange(-5, 9, 0.25):
        parts += [block((x, x + 0.25), (-0.5, 0.5), (SLOPE * x + z - 0.3, SLOPE * x + z), WHITE) for z in (0.0, 2.5)]
    climber = actor_along(np.linspace([0, 0, 0], [4, 0, 4 * SLOPE], 240))
    eyes = camera(stage_of(parts, climber))[:, :3, 3]
    assert np.linalg.norm(eyes - climber.poses.pelvis, axis=1)[30:-30].min() > 2.2


def test_the_camera_looks_past_someone_who_stands_where_it_would_have_been():
    floor, watched = [block((-9, 9), (-9, 9), (-0.1, 0), WHITE)], actor_along(np.zeros((30, 3)))
    spot = 0.5 * placement.follow(stage_of(floor, watched))[0, :3, 3] * [1, 1, 0]
    eye = placement.follow(stage_of(floor, watched, actor_along(np.tile(spot, (30, 1)))))[0, :3, 3]
    assert np.linalg.norm(0.5 * eye[:2] - spot[:2]) > 0.5
