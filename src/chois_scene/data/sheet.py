"""A picture of clips, one to a row: the model will be no better than they look."""

import numpy as np
from PIL import Image
from trimesh import PointCloud

from ..body.body import bundled_body
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.transforms import from_stance
from ..interaction.cleanup import clean_up
from ..rendering.camera import Camera
from ..rendering.raycast import Surface
from ..rendering.shading import snapshot
from ..rendering.surfaces import moved, person_at, surface_of
from ..scenes.furniture import CARDBOARD, WHITE, block
from .demonstrations import TrainingClip

CELL = (200, 270)


def draw_sheet(clips: list[TrainingClip]) -> Image.Image:
    floor = surface_of([block((-40, 40), (-40, 40), (-0.1, 0), WHITE)])
    return Image.fromarray(np.vstack([_row(clip.timeline, clip.motion, floor) for clip in clips]))


def _row(timeline: Timeline, motion: Motion, floor: Surface) -> np.ndarray:
    poses = clean_up(motion, timeline, correct=False).poses
    clouds = {name: PointCloud(one.shape.points, [*CARDBOARD, 255]) for name, one in timeline.entities.items()}
    things = {name: surface_of([cloud], point_size_m=0.016) for name, cloud in clouds.items()}
    held = np.flatnonzero(timeline.holding)
    first, last = held[[0, -1]] if len(held) else (len(timeline) // 3, 2 * len(timeline) // 3)
    cells = []
    for frame in np.clip(
        [first - 28, first - 14, first, first + 18, (first + last) // 2, last - 18, last, last + 14],
        0,
        len(timeline) - 1,
    ):
        stance = timeline.root[frame]
        camera = Camera.orbiting(from_stance(stance, np.array([0.2, 0, 0.92])), stance[2] + 1.1, 0.15, 3.9)
        person = person_at(bundled_body().resized(poses.skeleton.height_m), poses, frame)
        placed = [moved(thing, motion.tracks[name][frame]) for name, thing in things.items()]
        cells.append(np.asarray(snapshot([floor, person, *placed], camera, CELL)))
    return np.hstack(cells)
