"""A few moments of a run, side by side."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..body import skeleton as sk
from ..rendering.maps import INK
from ..rendering.preview import clearest_camera
from ..rendering.scenery import scenery_of
from ..rendering.shading import BACKGROUND, snapshot
from ..rendering.surfaces import moved, person_at, surface_of
from .scoring import JobFiles

PANEL, GAP = (256, 320), 4
AROUND_M = 3.0
"""Instances farther than this from the person are not drawn."""


def draw_moments(opened: JobFiles, deepest_frame: int | None) -> bytes | None:
    """A JPEG. There is none without a scene and a body to skin."""
    scene, poses = opened.scene, opened.motion.poses
    if scene is None or not opened.body:
        return None
    moments = _moments(opened, deepest_frame)
    spots = poses.pelvis[list(moments), :2]
    near = [
        one
        for one in scene.storey
        if one.name not in opened.things
        and (one.kind == "floor" or np.abs(spots - spots.clip(*one.bounds[:, :2])).max(axis=1).min() < AROUND_M)
    ]
    scenery, people = scenery_of(replace(scene, instances=tuple(near))), [opened, *opened.others]
    bodies = [(one.body.resized(one.motion.poses.skeleton.height_m), one.motion.poses) for one in people if one.body]
    things = {name: surface_of(thing.parts) for name, thing in opened.things.items()}
    sheet = Image.new("RGB", (len(moments) * (PANEL[0] + GAP) - GAP, PANEL[1]), BACKGROUND)
    for number, (frame, label) in enumerate(sorted(moments.items())):
        placed = {name: moved(thing, opened.motion.tracks[name][frame]) for name, thing in things.items()}
        step = next(step for step, span in zip(opened.record.steps, opened.record.spans) if frame < span.stop)
        x, y, _ = np.subtract(*poses.joints[frame, sk.HIPS])
        watched = [placed[step.object]] if step.object else []
        camera = clearest_camera(scenery, watched, poses.joints[frame], np.arctan2(-x, y))
        panel = snapshot([scenery, *placed.values(), *(person_at(*one, frame) for one in bodies)], camera, PANEL)
        text, font = f"{frame / sk.FPS:.1f} s  {label}", ImageFont.load_default(13)
        ImageDraw.Draw(panel).text((8, 6), text, INK, font, stroke_width=2, stroke_fill="white")
        sheet.paste(panel, (number * (PANEL[0] + GAP), 0))
    sheet.save(file := BytesIO(), "JPEG", quality=82)
    return file.getvalue()


def _moments(opened: JobFiles, deepest_frame: int | None) -> dict[int, str]:
    joints = opened.motion.poses.joints[:, : sk.BODY_JOINTS]
    slip = np.linalg.norm(np.diff(joints[:, sk.ANKLES + sk.TOES, :2], axis=0), axis=2).min(axis=1)
    jolt = np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max(axis=1)
    moments = {int(slip.argmax()): "most foot slip", int(jolt.argmax()) + 1: "sharpest jolt", len(joints) - 1: "end"}
    return moments | (
        {len(joints) // 2: "halfway"} if deepest_frame is None else {deepest_frame: "deepest penetration"}
    )
