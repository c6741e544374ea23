"""One camera's three images of a frame. A pixel is one ray, so its colour, depth and id agree exactly."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, UInt8, UInt16
from numpy import ndarray as Array

from ..geometry.transforms import unit
from ..rendering.backdrop import ambient_occlusion
from ..rendering.camera import Camera
from ..rendering.raycast import NOTHING, Hits, in_chunks, trace
from ..rendering.shading import BACKGROUND, FAR_M
from .camera_track import CameraTrack
from .stage import Stage

AMBIENT = 0.56
LIGHTS = unit(np.array([[0.5, 0.3, 0.8], [-0.7, 0.4, 0.45], [0.1, -0.9, 0.2], [0, 0, -1]])).T * [0.36, 0.24, 0.2, 0.3]
"""Towards each, as long as it is strong. They stay put in the world, so a thing looks the same to every camera."""
ACROSS_A_ROOM_M = 3.0


class Images(NamedTuple):
    colour: UInt8[Array, "rows columns 3"]
    depth: Float[Array, "rows columns"]
    """Along the camera's z, in metres; infinite where there is nothing."""
    ids: UInt16[Array, "rows columns"]
    """0 where there is nothing."""


class Sensor:
    def __init__(self, stage: Stage, track: CameraTrack) -> None:
        self._stage, self._track = stage, track
        self._backdrop = self._scenery(track.camera(0)) if track.is_fixed else None

    def images(self, index: int) -> Images:
        """Of that frame of the track."""
        camera, shape = self._track.camera(index), self._track.size[::-1]
        colour, depth, ids = map(np.copy, self._backdrop) if self._backdrop else self._scenery(camera)
        for number, surface in self._stage.moving(self._track.frames[index]).items():
            if ((surface.corners - camera.eye) @ camera.ahead).max() > 0:
                rays = camera.within_outline(surface.corners, self._track.pixels)
                hits = trace([surface], camera, self._track.pixels.take(rays, axis=0))
                nearer = np.flatnonzero(hits.depth < depth[rays])
                rays = rays[nearer]
                colour[rays], depth[rays], ids[rays] = _lit(hits)[nearer], hits.depth[nearer], number
        depth, ids = depth.reshape(shape), ids.reshape(shape)
        shade = 1 - ambient_occlusion(depth.clip(max=FAR_M), camera.focal_px / ACROSS_A_ROOM_M) * (ids > 0)
        return Images((colour.reshape(*shape, 3) * shade[..., None]).astype(np.uint8), depth, ids)

    def _scenery(self, camera: Camera) -> tuple[Array, Array, Array]:
        """Colour, depth and id, ray by ray."""
        still, pixels, parts = self._stage.still, self._track.pixels, []
        for chunk in in_chunks(pixels):
            hits = trace([still], camera, chunk)
            colour, missed = _lit(hits), hits.ids == NOTHING
            colour[missed] = BACKGROUND
            parts.append((colour, hits.depth, still.ids.take(hits.faces) * ~missed))
        colour, depth, ids = map(np.concatenate, zip(*parts))
        return colour, depth, ids


def _lit(hits: Hits) -> UInt8[Array, "rays 3"]:
    light = (hits.normals @ LIGHTS.astype(np.float32)).clip(0) @ np.ones(LIGHTS.shape[1], np.float32)
    return (hits.colours * (AMBIENT + light)[:, None]).clip(max=255).astype(np.uint8)
