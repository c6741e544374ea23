"""A picture of demonstrations, one to a row: the model will be no better than they look."""

import numpy as np
from PIL import Image
from trimesh import PointCloud

from ..body.body import bundled_body
from ..body.fingers import with_fingers
from ..core.motion import Motion
from ..core.schedule import Schedule
from ..geometry.transforms import from_stance
from ..render.camera import Camera
from ..render.raycast import Surface
from ..render.shading import snapshot
from ..render.surfaces import moved, person_at, surface_of
from ..scenes.furniture import CARDBOARD, WHITE, block

CELL = (200, 270)


def draw_sheet(demonstrations: list[tuple[Schedule, Motion]]) -> Image.Image:
    floor = surface_of([block((-40, 40), (-40, 40), (-0.1, 0), WHITE)])
    return Image.fromarray(np.vstack([_row(schedule, motion, floor) for schedule, motion in demonstrations]))


def _row(schedule: Schedule, motion: Motion, floor: Surface) -> np.ndarray:
    poses, points = with_fingers(motion.poses, schedule), schedule.shape.points
    thing = surface_of([PointCloud(points, np.tile([*CARDBOARD, 255], (len(points), 1)))], point_size_m=0.016)
    held = np.flatnonzero(schedule.contact)
    first, last = held[[0, -1]] if len(held) else (len(schedule) // 3, 2 * len(schedule) // 3)
    cells = []
    for frame in (first // 2, first - 15, first, first + 30, (first + last) // 2, last - 20, last, last + 15):
        stance = schedule.person[frame]
        camera = Camera.orbiting(from_stance(stance, np.array([0.2, 0, 0.92])), stance[2] + 1.1, 0.15, 3.9)
        person = person_at(bundled_body().resized(poses.skeleton.height_m), poses, frame)
        cells.append(np.asarray(snapshot([floor, person, moved(thing, motion.object_poses[frame])], camera, CELL)))
    return np.hstack(cells)
