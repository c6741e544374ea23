"""The ray caster, on Embree: the nearest surface along each ray, with its depth, its id and its unlit colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Float32, Int, Int32, UInt8
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from ..geometry.rays import Triangles
from ..geometry.transforms import transform, unit
from .atlas import Atlas
from .camera import Camera

NOTHING = -1
"""The id where a ray meets no surface."""
MOST_HOLES, PAST_HOLE_M = 8, 1e-4
"""A ray goes through so many cut-out layers, and on from this far behind each."""
CHUNK = 2**15
"""So many rays at a time stay in the processor's cache."""


@dataclass(frozen=True)
class Clipping:
    """Cuts scenery away so that a camera sees past it."""

    above_m: float
    """What is lower stays."""
    before_target_m: float = -np.inf
    """What is not this far in front of the camera's target stays."""
    shadow_m: float = 0.0
    """It shades only so far, since walls that are cut away would darken whole rooms."""

    def starts(self, camera: Camera, directions: Float[Array, "rays 3"]) -> Float[Array, "rays"]:
        """How far along each ray the scenery begins."""
        level = (camera.target - camera.eye) * [1, 1, 0]
        ahead = directions @ unit(level).astype(directions.dtype)
        to_cut = float(np.linalg.norm(level) - self.before_target_m) / ahead.clip(1e-3)
        to_stubs = float(camera.eye[2] - self.above_m) / (-directions[:, 2]).clip(1e-3)
        return np.minimum(to_cut, to_stubs).clip(0)


@dataclass(frozen=True)
class Surface:
    """Triangles with a colour at each vertex, which any texture multiplies."""

    vertices: Float[Array, "vertices 3"]
    faces: Int[Array, "faces 3"]
    colours: UInt8[Array, "vertices 3"]
    normals: Float[Array, "vertices 3"] | None = None
    """For smooth shading. Without them each face is flat."""
    clipping: Clipping | None = None
    has_textured_floor: bool = False
    """A plain floor is chequered, to judge steps by."""
    atlas: Atlas | None = None

    @cached_property
    def triangles(self) -> Triangles:
        return Triangles([(self.vertices, self.faces)])

    def ready_for_threads(self) -> "Surface":
        """Embree builds its tree at the first ray, which two threads must not cast at once."""
        self.triangles.cast(np.zeros((1, 3)), np.ones((1, 3)))
        return self

    @cached_property
    def corners(self) -> Float[Array, "8 3"]:
        """Of its bounding box."""
        return np.array(list(product(*((axis.min(), axis.max()) for axis in self.vertices.T))))

    def cast(self, origins: Float[Array, "rays 3"], directions: Float[Array, "rays 3"]) -> tuple[Array, Array, Array]:
        distance, faces, weights = self.triangles.cast(origins, directions)
        if self.atlas and self.atlas.has_holes:
            rays = np.arange(len(distance))
            for _ in range(MOST_HOLES):
                rays = rays[np.isfinite(distance[rays])]
                if not len(rays := rays[self.atlas.at(faces[rays], weights[rays])[:, 3] < 128]):
                    break
                gone, ways = distance[rays] + PAST_HOLE_M, directions[rays]
                further, faces[rays], weights[rays] = self.triangles.cast(origins[rays] + gone[:, None] * ways, ways)
                distance[rays] = gone + further
        return distance, faces, weights

    def sample(self, faces: Int[Array, "n"], weights: Float[Array, "n 3"]) -> tuple[Array, Array]:
        """Colours and normals at points of the surface."""
        colours, normals = _sampled(*self._for_sampling, self.normals is None, faces, weights)
        if self.atlas:
            colours *= self.atlas.at(faces, weights)[:, :3] * np.float32(1 / 255)
        return colours, normals

    @cached_property
    def _for_sampling(self) -> tuple[Array, Array, Array]:
        """Converted once, as `_sampled` takes them."""
        arrays = self.faces, self.colours, self.vertices if self.normals is None else self.normals
        faces, colours, vectors = map(np.ascontiguousarray, arrays, (np.int64, np.float32, float))
        return faces, colours, vectors


@kernel
def _sampled(
    corners: Int[Array, "faces 3"],
    tones: Float32[Array, "vertices 3"],
    vectors: Float[Array, "vertices 3"],
    flat: bool,
    faces: Int32[Array, "n"],
    weights: Float32[Array, "n 3"],
) -> tuple[Float32[Array, "n 3"], Float32[Array, "n 3"]]:
    """The `vectors` are the vertices of a `flat` surface, or else its normals."""
    colours, normals, normal = np.empty(weights.shape, np.float32), np.empty(weights.shape, np.float32), np.empty(3)
    for k in range(len(faces)):
        a, b, c = corners[faces[k], 0], corners[faces[k], 1], corners[faces[k], 2]
        u, v, w = weights[k, 0], weights[k, 1], weights[k, 2]
        for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            colours[k, x] = u * tones[a, x] + v * tones[b, x] + w * tones[c, x]
            if flat:
                normal[x] = (vectors[b, y] - vectors[a, y]) * (vectors[c, z] - vectors[a, z])
                normal[x] -= (vectors[b, z] - vectors[a, z]) * (vectors[c, y] - vectors[a, y])
            else:
                normal[x] = u * vectors[a, x] + v * vectors[b, x] + w * vectors[c, x]
        scale = 1 / max(np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2), 1e-15)
        for x in range(3):
            normals[k, x] = scale * normal[x]
    return colours, normals


@dataclass(frozen=True)
class MovingSurface:
    """A surface under a rigid transform. The rays are transformed instead, so that Embree keeps its tree."""

    surface: Surface
    pose: Float[Array, "4 4"]
    probes: Float[Array, "n 3"]
    """Points spread over it, in the world, which tell the pixels that it may cover."""
    clipping = None

    @property
    def corners(self) -> Float[Array, "8 3"]:
        return transform(self.pose, self.surface.corners)

    def cast(self, origins: Float[Array, "rays 3"], directions: Float[Array, "rays 3"]) -> tuple[Array, Array, Array]:
        turn, place = self.pose[:3, :3].astype(np.float32), self.pose[:3, 3].astype(np.float32)
        return self.surface.cast((origins - place) @ turn, directions @ turn)

    def sample(self, faces: Int[Array, "n"], weights: Float[Array, "n 3"]) -> tuple[Array, Array]:
        colours, normals = self.surface.sample(faces, weights)
        return colours, normals @ self.pose[:3, :3].T.astype(np.float32)


class Hits(NamedTuple):
    depth: Float[Array, "rays"]
    """Along the camera's z, in metres. It is infinite where a ray meets nothing."""
    ids: Int[Array, "rays"]
    """Each surface's id is its place among those that were given."""
    colours: Float[Array, "rays 3"]
    normals: Float[Array, "rays 3"]
    """Turned towards the camera."""
    faces: Int[Array, "rays"]


def in_chunks(pixels: Float[Array, "rays 2"]) -> list[Array]:
    return np.array_split(pixels, len(pixels) // CHUNK + 1)


def trace(surfaces: Sequence[Surface | MovingSurface], camera: Camera, pixels: Float[Array, "rays 2"]) -> Hits:
    origins, directions = camera.rays(pixels)
    depth, ids = np.full(len(pixels), np.inf, np.float32), np.full(len(pixels), NOTHING, np.int32)
    rows, nothing = np.zeros(len(pixels), int), np.zeros((1, 3), np.float32)
    found = [(nothing, nothing, np.zeros(1, np.int32))]  # gathering their rows at the end is quicker than scattering
    for number, surface in enumerate(surfaces):
        rays = camera.within_outline(surface.corners, pixels)
        if number:  # what is nearer than all of the surface hides it, and may save building its tree
            rays = rays[depth[rays] > ((surface.corners - camera.eye) @ camera.ahead).min() - PAST_HOLE_M]
        if not len(rays):
            continue
        starts, ways = (one if len(rays) == len(pixels) else one.take(rays, axis=0) for one in (origins, directions))
        if surface.clipping:
            skipped = surface.clipping.starts(camera, ways)
            distance, faces, weights = surface.cast(starts + skipped[:, None] * ways, ways)
            distance += skipped
        else:
            distance, faces, weights = surface.cast(starts, ways)
        nearer = np.flatnonzero(distance < depth[rays])
        rays, faces, first = rays[nearer], faces[nearer], sum(len(own) for *_, own in found)
        depth[rays], ids[rays], rows[rays] = distance[nearer], number, np.arange(first, first + len(rays))
        found.append((*surface.sample(faces, weights.take(nearer, axis=0)), faces))
    colours, normals, met = (np.concatenate(parts).take(rows, axis=0) for parts in zip(*found))
    normals *= -np.sign(np.einsum("nk,nk->n", normals, directions))[:, None]
    return Hits(depth, ids, colours, normals, met)
