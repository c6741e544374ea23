"""A run at the moment of its deciding measure: as a whole, and from close by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from PIL import Image, ImageDraw

from ...body import skeleton as sk
from ...core.raising import raised_motion
from ...geometry.transforms import Z, lengths, unit
from ...rendering.camera import Camera
from ...rendering.raycast import Surface
from ...rendering.scenery import scenery_of
from ...rendering.shading import FIELD_OF_VIEW, snapshot
from ...rendering.storeys import floors_shown, is_on_storey
from ...rendering.surfaces import moved, person_at, surface_of
from ...rendering.viewpoints import clearest_camera
from ...scenes.scene import Scene
from ..findings import Moment
from ..steps import JobFiles
from .focus import TRAIL_FRAMES, Focus, focus_of

PANEL = (360, 400)
AROUND_M = 3.0
"""Instances farther than this from the person are not drawn."""
CLOSE_M = 0.7, 1.3
"""The distance of a close-up: the first for a short trail, and otherwise up to the second."""
RING_M = 0.14
MARK = "#e0142c"
OVERSAMPLING = 3
"""Pillow's lines are not antialiased."""


@dataclass(frozen=True)
class Picture:
    """It has no lettering, which would shrink with it."""

    jpeg: bytes
    caption: str


def draw_moment(job: JobFiles, name: str, moment: Moment) -> list[Picture]:
    """`name` is the measure. There are no pictures without a scene, and bodies to skin."""
    if job.scene is None or not all(one.body for one in job.people):
        return []
    frame, own = moment.frame, job.people[moment.person]
    floor_m = float(floors_shown(job.scene, own.motion.poses.joints[frame : frame + 1])[0])
    motions = [raised_motion(one.motion[frame : frame + 1], -floor_m) for one in job.people]
    poses = motions[moment.person].poses
    scenery = _scenery(job.scene.on_level(floor_m), job, poses.pelvis[0, :2])
    things = {key: moved(surface_of(thing.parts), motions[0].tracks[key][0]) for key, thing in job.things.items()}
    people = [
        person_at(one.body.resized(motion.poses.skeleton.height_m), motion.poses, 0)
        for one, motion in zip(job.people, motions)
        if one.body
    ]
    person, held = people.pop(moment.person), own.record.steps[moment.step].object
    company = [one for one in people if is_on_storey(one.vertices)]
    here = [one for key, one in things.items() if key == held or is_on_storey(one.vertices)]
    surfaces = [scenery, person, *company, *here]

    x, y, _ = np.subtract(*poses.joints[0, sk.HIPS])
    ground_m = max(min(poses.joints[0, sk.TOES, 2].min(), poses.pelvis[0, 2] - 0.9), 0.0)
    watched = [things[held]] if held else []
    whole = clearest_camera([scenery], watched, poses.joints[0], np.arctan2(-x, y), ground_m, company)
    when = f"At {moment.time_s:.1f} s"
    if not (focus := focus_of(name, job, moment)):
        above = replace(whole, eye=whole.target + 1.6 * (whole.eye - whole.target) + 4 * Z)
        return [_picture(surfaces, whole, None, f"{when}."), _picture(surfaces, above, None, "From above.")]
    trail = None if focus.trail is None else focus.trail - floor_m * Z
    focus = replace(focus, point=focus.point - floor_m * Z, trail=trail)
    trailed = f" A dot for each frame, {TRAIL_FRAMES / sk.FPS:g} s either way." if trail is not None else ""
    return [
        _picture(surfaces, whole, replace(focus, trail=None), f"{when}. The ring marks {focus.subject}."),
        _picture(surfaces, _close_up(surfaces, focus, np.array([x, y, 0.0])), focus, f"From close by.{trailed}"),
    ]


def _scenery(scene: Scene, job: JobFiles, spot: Float[Array, "2"]) -> Surface:
    near = (
        one
        for one in scene.instances
        if one.name not in job.things
        and (one.kind == "floor" or np.abs(spot - spot.clip(*one.bounds[:, :2])).max() < AROUND_M)
    )
    return scenery_of(replace(scene, instances=tuple(near), first=scene.first or scene))


def _close_up(surfaces: Sequence[Surface], focus: Focus, across: Float[Array, "3"]) -> Camera:
    """Of the cameras round the point, one that sees far towards it, and has any trail across its view.

    Without a trail, it is best at the person's side. `across` is the way from one hip to the other.
    """
    spread = focus.point + RING_M / 2 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)[:2]])
    distance_m = CLOSE_M[1]
    if focus.trail is not None:
        reach = focus.trail[lengths(focus.trail - focus.point).argmax()] - focus.point
        across, distance_m = np.cross(reach, Z), float(np.clip(12 * lengths(reach), *CLOSE_M))

    def cost(camera: Camera) -> float:
        eyes, directions = np.broadcast_to(camera.eye, spread.shape), unit(spread - camera.eye)
        seen = np.min([one.cast(eyes, directions)[0] for one in surfaces], axis=0)
        hidden_m = (lengths(spread - camera.eye) - seen - RING_M).clip(0).mean()
        return float(hidden_m - 0.05 * abs(camera.ahead @ unit(across)))

    views = product(np.radians(np.arange(0, 360, 20)), (0.1, 0.5) if focus.edge_on else (0.3, 0.7))
    return min((Camera.orbiting(focus.point, *view, distance_m) for view in views), key=cost)


def _picture(surfaces: Sequence[Surface], camera: Camera, focus: Focus | None, caption: str) -> Picture:
    image = snapshot(surfaces, camera, PANEL)
    if focus:
        marks = _marks(camera, focus)
        image.paste(marks, mask=marks)
    image.save(file := BytesIO(), "JPEG", quality=85)
    return Picture(file.getvalue(), caption)


def _marks(camera: Camera, focus: Focus) -> Image.Image:
    """The trail if there is one, and otherwise a ring."""
    size, px = OVERSAMPLING * np.array(PANEL), OVERSAMPLING
    camera = replace(camera, focal_px=size[1] / 2 / np.tan(FIELD_OF_VIEW / 2))
    draw = ImageDraw.Draw(image := Image.new("RGBA", tuple(size)))
    centre = camera.pixels(focus.point)
    if focus.trail is None:
        radius = float(lengths(camera.pixels(focus.point + RING_M * camera.axes[0]) - centre))
        draw.circle(tuple(centre + size / 2), radius + px, outline="white", width=5 * px)
        draw.circle(tuple(centre + size / 2), radius, outline=MARK, width=3 * px)
    else:
        dots = list(map(tuple, camera.pixels(focus.trail) + size / 2))
        draw.line(dots, MARK, 2 * px)
        for dot, radius in [*((dot, 4.5) for dot in dots), (tuple(centre + size / 2), 7.5)]:
            draw.circle(dot, radius * px, MARK, "white", px)
    return image.resize(PANEL, Image.Resampling.LANCZOS)
