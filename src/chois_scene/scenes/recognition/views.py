"""Pictures of one thing by itself on white, as a shop would show it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image
from scipy.ndimage import maximum_filter
from scipy.spatial import cKDTree
from trimesh import PointCloud, Trimesh
from trimesh.util import append_faces

from ...geometry.parts import Part, area_vectors, vertices_of
from ...geometry.rays import Triangles
from ...geometry.shape import tightest_rectangle
from ...geometry.transforms import Z, about, unit
from ..colours import GREY, texture_colours, texture_of, vertex_colours

DRAWING = 1
"""Raise it when pictures come to be drawn otherwise, so that the cache forgets the old ones."""
KEY_VERTICES = 64
PIXELS, OVERSAMPLING, DRAFT_PIXELS = 224, 1.5, 96
DISTANCE = 3.5
"""From the camera to the middle, in radii of the thing."""
MARGIN = 1.12
VIEWS = ((0, 30, 22), (1, -35, 25), (0, -20, 45), (2, 35, 15))
"""The rank of a side by its detail, then the camera's azimuth from that side and its elevation, in degrees."""
LIGHT = unit(np.array([-0.35, 0.75, 0.55]))
"""Towards the light: to the camera's right, up, and back."""
NEIGHBOURS, MOST_POINTS = 16, 20_000
_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))


@dataclass(frozen=True)
class Views:
    """Nothing is drawn until a picture is asked for."""

    parts: Sequence[Part]

    def picture(self, number: int) -> Image.Image:
        """Of one of `VIEWS`, of which the first tells most."""
        rank, azimuth, elevation = VIEWS[number]
        shot = self._model.shot(self._sides[rank] + azimuth, elevation, int(PIXELS * OVERSAMPLING))
        return Image.fromarray(shot.shaded()).resize((PIXELS, PIXELS), Image.Resampling.LANCZOS)

    @cached_property
    def key(self) -> str:
        """The same for copies of a thing, wherever they stand and however they are turned about the vertical."""
        digest = hashlib.sha256(repr((DRAWING, VIEWS)).encode())
        middle = vertices_of(self.parts).mean(axis=0)
        for part in self.parts:
            x, y, z = (np.asarray(part.vertices) - middle).T
            places = np.stack([np.hypot(x, y), z])[:, :: 1 + len(z) // KEY_VERTICES]
            digest.update(np.floor(places * 1000 + 0.377).astype(np.int64).tobytes())  # round sizes lie on no edge
            digest.update(np.asarray(getattr(part, "faces", ()), np.int64).tobytes() + vertex_colours(part).tobytes())
        return digest.hexdigest()

    @cached_property
    def _model(self) -> "_UnitMesh":
        return _UnitMesh([_surfels(part) if isinstance(part, PointCloud) else part for part in self.parts])

    @cached_property
    def _sides(self) -> list[int]:
        """Files seldom say where the front is, so it is taken to be the side with most detail."""
        return sorted(range(0, 360, 90), key=lambda side: -self._model.shot(side, 10, DRAFT_PIXELS).detail)


@dataclass(frozen=True)
class _Buffers:
    depth: Float[Array, "rows columns"]
    """In radii of the thing; infinite where it is not."""
    normals: Float[Array, "rows columns 3"]
    """In the camera's axes, and turned towards it."""
    colours: Float[Array, "rows columns 3"]

    @property
    def edges(self) -> Float[Array, "rows columns"]:
        """From 0 to 1 at creases and steps. Without them a cupboard of one colour shows no doors."""
        nearness, edges = 1 / self.depth, np.zeros(self.depth.shape)
        for axis in (0, 1):
            crease = 1 - (self.normals * np.roll(self.normals, 1, axis)).sum(axis=-1)
            step = np.abs(np.roll(nearness, 1, axis) + np.roll(nearness, -1, axis) - 2 * nearness) * DISTANCE**2
            edges = np.maximum(edges, np.maximum(2 * crease - 0.3, 100 * step - 0.3))
        return edges.clip(0, 1) * np.isfinite(self.depth)

    @property
    def detail(self) -> float:
        """The length of the edges within the outline, and a little for the area, so that a broad side wins a tie."""
        inside = ~maximum_filter(np.isinf(self.depth), 3)
        return float((self.edges + 0.02)[inside].sum())

    @property
    def hollows(self) -> Float[Array, "rows columns"]:
        """Ambient occlusion, from 0 to 1: how far each point lies behind those on either side. A plane has none."""
        nearness = np.where(np.isfinite(self.depth), DISTANCE**2 / self.depth, np.nan)
        shifts = [np.multiply(way, len(nearness) // share) for way in _WAYS for share in (20, 45)]
        around = [np.roll(nearness, shift, (0, 1)) + np.roll(nearness, -shift, (0, 1)) for shift in shifts]
        return np.nan_to_num(5 * (np.array(around) - 2 * nearness)).clip(0, 1).mean(axis=0)

    def shaded(self) -> UInt8[Array, "rows columns 3"]:
        light = (0.6 + 0.4 * (self.normals @ LIGHT).clip(-0.3, 1)) * (1 - 0.5 * self.hollows) * (1 - 0.4 * self.edges)
        albedo = 65 + 0.72 * self.colours  # black would hide the shading, and white the outline
        return np.where(np.isfinite(self.depth)[..., None], albedo * light[..., None], 255).astype(np.uint8)


class _UnitMesh:
    """Meshes squared to the axes and scaled to fit the unit sphere."""

    def __init__(self, meshes: Sequence[Trimesh]) -> None:
        vertices, self._faces = append_faces([mesh.vertices for mesh in meshes], [mesh.faces for mesh in meshes])
        vertices = vertices - vertices.mean(axis=0)
        vertices = vertices @ about(Z, tightest_rectangle(vertices)[0])
        vertices -= (vertices.min(axis=0) + vertices.max(axis=0)) / 2
        self._vertices = vertices / np.linalg.norm(vertices, axis=1).max()
        self._meshes, self._first_faces = meshes, np.cumsum([0, *(len(mesh.faces) for mesh in meshes)])
        self._triangles = Triangles([(self._vertices, self._faces)])

    def shot(self, azimuth_deg: float, elevation_deg: float, pixels: int) -> _Buffers:
        azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
        back = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
        right = unit(np.cross(Z, back))
        camera_from_world = np.array([right, np.cross(back, right), back])
        local = self._vertices @ camera_from_world.T
        flat = local[:, :2] / (DISTANCE - local[:, 2:])
        x, y = (flat.min(axis=0) + flat.max(axis=0)) / 2
        steps = np.linspace(-0.5, 0.5, pixels) * MARGIN * np.ptp(flat, axis=0).max()
        rays = np.stack(np.broadcast_arrays(x + steps, y - steps[:, None], -1.0), axis=-1).reshape(-1, 3)
        depth, faces, weights = self._triangles.cast(np.tile(DISTANCE * back, (len(rays), 1)), rays @ camera_from_world)
        hit, normals, colours = np.isfinite(depth), np.zeros(rays.shape), np.zeros(rays.shape)
        normals[hit] = unit(1e6 * area_vectors(local[self._faces[faces[hit]]]))
        normals *= -np.sign((normals * rays).sum(axis=1, keepdims=True))
        if pixels > DRAFT_PIXELS:
            colours[hit] = self._colours(faces[hit], weights[hit])
        return _Buffers(depth.reshape(pixels, -1), normals.reshape(pixels, -1, 3), colours.reshape(pixels, -1, 3))

    def _colours(self, faces: Int[Array, "hits"], weights: Float[Array, "hits 3"]) -> Float[Array, "hits 3"]:
        colours, owners = np.zeros(weights.shape), np.searchsorted(self._first_faces, faces, "right") - 1
        for owner in np.unique(owners):
            mesh, own = self._meshes[owner], owners == owner
            corners = np.asarray(mesh.faces)[faces[own] - self._first_faces[owner]]
            values = mesh.visual.uv if texture_of(mesh) else vertex_colours(mesh)
            mixed = np.einsum("hc,hcv->hv", weights[own], np.asarray(values)[corners])
            colours[own] = texture_colours(mesh, mixed) if texture_of(mesh) else mixed
        return colours


def _surfels(cloud: PointCloud) -> Trimesh:
    """A square at each point, in the plane of its neighbours. It is grey if the cloud's colour is only a label."""
    points, colours = np.asarray(cloud.vertices), vertex_colours(cloud)
    kept = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
    points, colours = points[kept], colours[kept]
    distances, near = cKDTree(points).query(points, range(1, min(NEIGHBOURS, len(points)) + 1))
    middles = points[near].mean(axis=1)
    spread = points[near] - middles[:, None]
    normal, across, along = np.linalg.eigh(spread.swapaxes(1, 2) @ spread)[1].transpose(2, 0, 1)
    points = points - normal * ((points - middles) * normal).sum(axis=1, keepdims=True)
    corners = points[:, None] + 0.6 * np.median(distances[:, -1]) * np.stack([along, across, -along, -across], axis=1)
    faces = (4 * np.arange(len(points))[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    if len(np.unique(colours, axis=0)) < NEIGHBOURS:
        colours = np.full_like(colours, GREY)
    return Trimesh(corners.reshape(-1, 3), faces, vertex_colors=colours.repeat(4, axis=0), process=False)
