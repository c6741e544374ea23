"""A small ray caster on Embree: smooth or flat shading, a sun with shadows, and a tiled floor to judge steps by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trimesh
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image

from ..motion.rotations import Z, unit
from ..scenes.parts import area_vectors
from ..scenes.rays import Triangles

BACKGROUND = (243, 243, 240)
SUPERSAMPLING = 1.5
FLOOR_TILE_M = 0.5


@dataclass(frozen=True)
class Surface:
    """Triangles with a colour at each vertex."""

    vertices: Float[Array, "vertices 3"]
    faces: Int[Array, "faces 3"]
    colours: UInt8[Array, "vertices 3"]
    smooth: bool = False
    scenery: bool = False
    """Scenery is cut away where it stands between the camera and its target."""

    @cached_property
    def triangles(self) -> Triangles:
        return Triangles([(self.vertices, self.faces)])

    def colours_at(self, faces: Array, weights: Array) -> Array:
        colours = self.colours.take(self.faces.take(faces, axis=0), axis=0)
        return np.einsum("nc,nck->nk", weights, colours.astype(np.float32))

    @cached_property
    def _face_normals(self) -> Array:
        return unit(area_vectors(self.vertices[self.faces]) * 1e6).astype(np.float32)

    def flat_sample(self, faces: Array, weights: Array) -> tuple[Array, Array]:
        """`sample` for a surface that is seen again and again."""
        return self.colours_at(faces, weights), self._face_normals.take(faces, axis=0)

    def sample(self, faces: Array, weights: Array) -> tuple[Array, Array]:
        """Colours and normals at points of the surface."""
        corners = self.faces[faces]
        if self.smooth:
            normals = trimesh.Trimesh(self.vertices, self.faces, process=False).vertex_normals
            normals = np.einsum("nc,nck->nk", weights, normals[corners])
        else:
            a, b, c = self.vertices[corners.T]
            normals = np.cross(b - a, c - a)
        return np.einsum("nc,nck->nk", weights, self.colours[corners]), unit(normals)


@dataclass(frozen=True)
class Camera:
    eye: Float[Array, "3"]
    target: Float[Array, "3"]
    field_of_view_deg: float = 32.0
    cutaway_m: float = 1.1
    """Scenery more than this far in front of the target is not drawn, except for the floor."""

    @classmethod
    def orbiting(cls, target: Array, azimuth: float, elevation: float = 0.3, distance_m: float = 4.0) -> "Camera":
        offset = [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
        return cls(target + distance_m * np.array(offset), target)

    @property
    def axes(self) -> tuple[Array, Array, Array]:
        """Right, up and ahead."""
        ahead = unit(self.target - self.eye)
        right = unit(np.cross(ahead, Z))
        return right, np.cross(right, ahead), ahead

    def rays(self, width: int, height: int) -> Float[Array, "pixels 3"]:
        right, up, ahead = self.axes
        pitch = 2 * np.tan(np.radians(self.field_of_view_deg) / 2) / height
        rows, columns = np.mgrid[:height, :width].reshape(2, -1, 1) + 0.5
        return unit(ahead + pitch * ((columns - width / 2) * right - (rows - height / 2) * up))

    def scenery_starts(self, directions: Float[Array, "rays 3"]) -> Float[Array, "rays"]:
        """How far along each ray the scenery begins."""
        level = (self.target - self.eye) * [1, 1, 0]
        to_cut = (np.linalg.norm(level) - self.cutaway_m) / (directions @ unit(level)).clip(1e-3)
        return np.minimum(to_cut, (self.eye[2] - 0.06) / (-directions[:, 2]).clip(1e-6)).clip(0)


def render(surfaces: Sequence[Surface], camera: Camera, size: tuple[int, int]) -> Image.Image:
    width, height = (round(side * SUPERSAMPLING) for side in size)
    directions = camera.rays(width, height)
    depth = np.full(len(directions), np.inf)
    colours, normals = np.zeros((2, *directions.shape))
    for surface in surfaces:
        start = camera.scenery_starts(directions) * surface.scenery
        distance, faces, weights = surface.triangles.cast(camera.eye + start[:, None] * directions, directions)
        nearer = start + distance < depth
        depth[nearer] = (start + distance)[nearer]
        colours[nearer], normals[nearer] = surface.sample(faces[nearer], weights[nearer])

    hit = np.isfinite(depth)
    points = camera.eye + depth[hit, None] * directions[hit]
    facing = normals[hit] * -np.sign(np.sum(normals[hit] * directions[hit], axis=1, keepdims=True))
    pixels = np.tile(np.array(BACKGROUND, float), (len(depth), 1))
    pixels[hit] = colours[hit] * _light(surfaces, camera, points, facing)[:, None]
    picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8).reshape(height, width, 3))
    return picture.resize(size, Image.Resampling.LANCZOS)


def _light(surfaces: Sequence[Surface], camera: Camera, points: Array, normals: Array) -> Array:
    right, _, ahead = camera.axes
    sun = unit(Z - 0.3 * ahead - 0.25 * right)
    lit = np.ones(len(points))
    for surface in surfaces:
        distance = surface.triangles.cast(points + 0.01 * normals, np.broadcast_to(sun, points.shape))[0]
        lit[distance < (1.0 if surface.scenery else np.inf)] = 0.0  # walls, some cut away, would darken whole rooms
    tiles = (np.floor(points[:, :2] / FLOOR_TILE_M).sum(axis=1) % 2) * (np.abs(points[:, 2]) < 0.03)
    return (0.48 + 0.3 * np.abs(normals @ ahead) + 0.42 * lit * (normals @ sun).clip(0)) * (1 - 0.05 * tiles)
