"""A small ray caster on Embree: smooth or flat shading, a sun with shadows, and a tiled floor to judge steps by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image

from ..geometry.parts import area_vectors
from ..geometry.rays import Triangles
from ..geometry.transforms import Z, frame, unit

BACKGROUND = (243, 243, 240)
SUPERSAMPLING = 1.25
FLOOR_TILE_M = 0.5
WALL_SHADOW_M, ANY_SHADOW_M = 1.0, 100.0
"""Scenery shades only so far, since walls, some of them cut away, would darken whole rooms."""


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
        if self.smooth:
            normals = self._vertex_normals.take(self.faces.take(faces, axis=0), axis=0)
            return self.colours_at(faces, weights), unit(np.einsum("nc,nck->nk", weights, normals))
        firsts = np.flatnonzero(np.diff(faces, prepend=-1))  # a picture's neighbours mostly share their face
        corners, counts = self.faces[faces[firsts]], np.diff(firsts, append=len(faces))
        normals = unit(area_vectors(self.vertices[corners]) * 1e6).astype(np.float32)
        colours = self.colours[corners].astype(np.float32).repeat(counts, axis=0)
        return np.einsum("nc,nck->nk", weights, colours), normals.repeat(counts, axis=0)

    @cached_property
    def _vertex_normals(self) -> Array:
        sums = np.zeros(self.vertices.shape, np.float32)
        np.add.at(sums, self.faces, self._face_normals[:, None])
        return unit(sums)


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
        across, down = (pitch * (np.arange(count)[:, None] + 0.5 - count / 2) for count in (width, height))
        rows, columns = (ahead - down * up).astype(np.float32), (across * right).astype(np.float32)
        return unit((rows[:, None] + columns).reshape(-1, 3))

    def scenery_starts(self, directions: Float[Array, "rays 3"]) -> Float[Array, "rays"]:
        """How far along each ray the scenery begins."""
        level = (self.target - self.eye) * [1, 1, 0]
        to_cut = (np.linalg.norm(level) - self.cutaway_m) / (directions @ unit(level)).clip(1e-3)
        return np.minimum(to_cut, (self.eye[2] - 0.06) / (-directions[:, 2]).clip(1e-6)).clip(0)


def render(surfaces: Sequence[Surface], camera: Camera, size: tuple[int, int]) -> Image.Image:
    width, height = (round(side * SUPERSAMPLING) for side in size)
    directions, eye, axes = camera.rays(width, height), camera.eye.astype(np.float32), np.array(camera.axes, np.float32)
    depth, (colours, normals) = (
        np.full(len(directions), np.inf, np.float32),
        np.zeros((2, *directions.shape), np.float32),
    )
    surfaces, on_screen = [one for one in surfaces if len(one.faces)], _perspective(axes @ directions.T)
    for surface in surfaces:
        rays = np.arange(len(depth))
        if not surface.scenery and (seen := axes @ (surface.vertices - eye).T)[2].min() > 0:
            rays = _within_bounds(on_screen, _perspective(seen))
        own = directions.take(rays, axis=0)
        start = camera.scenery_starts(own).astype(np.float32) * surface.scenery
        distance, faces, weights = surface.triangles.cast(eye + start[:, None] * own, own)
        nearer = np.flatnonzero(start + distance < depth[rays])
        rays = rays[nearer]
        depth[rays] = (start + distance)[nearer]
        colours[rays], normals[rays] = surface.sample(faces[nearer], weights.take(nearer, axis=0))

    hit = np.isfinite(depth)
    points = eye + np.where(hit, depth, 0)[:, None] * directions
    normals *= -np.sign(np.einsum("nk,nk->n", normals, directions))[:, None]
    colours *= _light(surfaces, camera, points, normals)[:, None]
    colours[~hit] = BACKGROUND
    picture = Image.fromarray(colours.clip(0, 255).astype(np.uint8).reshape(height, width, 3))
    return picture.resize(size, Image.Resampling.LANCZOS)


def _light(surfaces: Sequence[Surface], camera: Camera, points: Array, normals: Array) -> Array:
    right, _, ahead = np.array(camera.axes, np.float32)
    sun_axes = frame(Z - 0.3 * ahead - 0.25 * right, right).T.astype(np.float32)
    lit, starts = (normals @ sun_axes[0]).clip(0), points + 0.01 * normals
    from_the_sun = sun_axes[1:] @ starts.T
    for surface in surfaces:
        rays = (
            np.flatnonzero(lit) if surface.scenery else _within_bounds(from_the_sun, sun_axes[1:] @ surface.vertices.T)
        )
        moves = np.tile(sun_axes[0] * (WALL_SHADOW_M if surface.scenery else ANY_SHADOW_M), (len(rays), 1))
        lit[rays[surface.triangles.cut(starts.take(rays, axis=0), moves)]] = 0.0
    x, y = np.floor(points[:, :2].T / FLOOR_TILE_M).astype(np.int32)
    tiles = ((x + y) & 1).astype(np.float32) * (np.abs(points[:, 2]) < 0.03)
    return (0.48 + 0.3 * np.abs(normals @ ahead) + 0.42 * lit) * (1 - 0.05 * tiles)


def _perspective(seen: Float[Array, "3 n"]) -> Float[Array, "2 n"]:
    return seen[:2] / seen[2]


def _within_bounds(places: Float[Array, "2 n"], outline: Float[Array, "2 m"]) -> Int[Array, "k"]:
    """Which places are in the rectangle round an outline. Only their rays can meet what it is the outline of."""
    inside = (places >= outline.min(axis=1, keepdims=True)) & (places <= outline.max(axis=1, keepdims=True))
    return np.flatnonzero(inside.all(axis=0))
