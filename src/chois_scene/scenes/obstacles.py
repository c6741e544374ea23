"""The one interface for distance to the scene: what planning, guidance and the checks ask of all that stays still.

Meshes are tested by rays, and scanned points by distance. `space.py` flattens the same points for searches on the plan.
"""

from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import Trimesh

from ..geometry.boxes import points_within
from ..geometry.cloud import Cloud
from ..geometry.parts import triangles_of
from ..geometry.terrain import HeightMap
from ..geometry.transforms import X, Y, Z, lengths
from .instance_rays import InstanceRays
from .labels import FLOORS, WALLS
from .scene import STOREY_HEIGHT_M, Instance, Scene

SCAN_TOUCH_M = 0.02
"""Whatever comes this near to a scanned point has touched the surface that it lies on."""
PROBE_M = 0.05
"""A support is looked for from this far above, in case the object is sunk into it."""
EDGE_M, HEAD_M = 0.03, 2.0
FOOT_M = 0.015
"""On a level floor, the base of a piece of furniture is in a foot's way from this height."""


class Obstacles:
    def __init__(self, scene: Scene, without: Instance | None = None, among: list[Instance] | None = None) -> None:
        still = [instance for instance in among or scene.storey if instance is not without]
        thick = [
            one for one in still if one.kind == "rug" and not scene.uneven and one.bounds[1, 2] > scene.step_over_m
        ]
        self.standing = [instance for instance in still if instance.kind not in FLOORS or instance in thick]
        """All but floors, and the rugs that are walked on."""
        self.has_other_floors = any(
            one.kind in FLOORS
            and one not in thick
            and scene.step_over_m < one.bounds[1, 2]
            and one.bounds[0, 2] < HEAD_M
            for one in still
        ) or bool(scene.terrain.leads_to_m)
        """Whether any that is not among those is high enough to run into."""
        self.floor_m, self._scanned = scene.step_over_m, scene.scanned
        self._terrain, (self.lowest_m, self._highest_m) = scene.terrain, scene.terrain.span_m
        self._rough = scene.scanned or scene.uneven
        self._meshes = [part for instance in still for part in instance.parts if isinstance(part, Trimesh)]
        scans = [instance.points for instance in self.standing if instance.scanned]
        points = np.concatenate([np.zeros((0, 3)), *scans])
        self._scans = Cloud(points[self._above(points) > self.floor_m])
        self._rays = InstanceRays(scene, [one for one in still if any(isinstance(own, Trimesh) for own in one.parts)])

    @property
    def face_count(self) -> int:
        return sum(len(mesh.faces) for mesh in self._meshes)

    @cached_property
    def triangles(self) -> Float[Array, "faces 3 3"]:
        """Those between the floor and the ceiling."""
        triangles = triangles_of(self._meshes)
        heights = triangles[..., 2]
        low, high = self.lowest_m + FOOT_M, self._highest_m + STOREY_HEIGHT_M
        return triangles[(heights.max(axis=1) > low) & (heights.min(axis=1) < high)]

    def _above(self, points: Float[Array, "n 3"]) -> Float[Array, "n"]:
        """Above the highest ground beside each point, so that no riser or side of a sill counts as standing on it."""
        if not isinstance(self._terrain, HeightMap):
            return self._terrain.above(points)
        return np.min([self._terrain.above(points + EDGE_M * way) for way in (0 * X, X, -X, Y, -Y)], axis=0)

    def crossed(self, tracks: Float[Array, "frames points 3"]) -> Bool[Array, "frames-1"]:
        """For each frame but the first: whether a point passed through something, above the floor, to get there."""
        hit = self.passes_through(tracks[:-1].reshape(-1, 3), (tracks[1:] - tracks[:-1]).reshape(-1, 3))
        return np.any(hit.reshape(len(tracks) - 1, tracks.shape[1]), axis=1)

    def passes_through(self, starts: Float[Array, "n 3"], moves: Float[Array, "n 3"]) -> Bool[Array, "n"]:
        """Likewise, for each move of a point."""
        hit = self._rays.cut(starts, moves)
        if hit.any():
            ends = starts[hit, 2] + moves[hit, 2].clip(0)
            hit[hit] = (ends > self.floor_m) | ((ends < -self.floor_m) & (self.lowest_m < 0))
        return hit | self._scans.touches(starts + moves, SCAN_TOUCH_M) if len(self._scans.points) else hit

    def between(self, starts: Float[Array, "*#batch 3"], ends: Float[Array, "*batch 3"]) -> Bool[Array, "*batch"]:
        """Whether a mesh is in the way from each start to its end."""
        moves = (ends - starts).reshape(-1, 3)
        return self._rays.cut(ends.reshape(-1, 3) - moves, moves).reshape(ends.shape[:-1])

    def surface_near(self, path: Float[Array, "n 2"], reach_m: Float[Array, "n"] | float) -> Cloud:
        """The points of whatever comes within reach of a path. What cannot be stepped over counts down to its foot."""
        near, boxes = [np.zeros((0, 3))], path + np.multiply.outer([-1, 1], np.reshape(reach_m, (-1, 1)))
        for instance in self.standing:
            if (close := lengths(path - path.clip(*instance.bounds[:, :2])) < reach_m).any():
                stands = instance.bounds[1, 2] > self.floor_m and not (self._rough or instance.kind in WALLS)
                least_m = FOOT_M if stands else self.floor_m
                low = np.append(boxes[0, close].min(axis=0), self.lowest_m + least_m)
                high = np.append(boxes[1, close].max(axis=0), self._highest_m + STOREY_HEIGHT_M)
                points = points_within(instance.points, low, high)
                near.append(points.compress(self._above(points) > least_m, axis=0))
        return Cloud(np.concatenate(near))

    def gap_below(self, underside: Float[Array, "n 3"]) -> float:
        """How far these points would drop before one lands; negative if they are sunk in."""
        # In single precision. The frames of added objects in stored runs rest on this very rounding.
        drop = np.float32(self._rays.drop_m(underside + PROBE_M * Z)) - PROBE_M
        if not self._scanned:
            return float(drop)
        points, base = self._scans.points, underside[:, 2].min()
        points = points[points[:, 2] < base + PROBE_M]
        beneath = np.isfinite(cKDTree(underside[:, :2]).query(points[:, :2], distance_upper_bound=0.03)[0])
        return float(min(drop, base - points[beneath, 2].max(initial=0.0)))

    def supports(self, base: Float[Array, "n 3"]) -> Bool[Array, "n"]:
        """Which points of an object's base have a surface under them, at about the height of the lowest."""
        level = np.column_stack([base[:, :2], np.full(len(base), base[:, 2].min())])
        found = self.between(level + PROBE_M * Z, level - PROBE_M * Z)
        if len(self._scans.points):
            found |= self._scans.touches(level, PROBE_M)
        return found | (self._scanned and level[0, 2] < self.floor_m + PROBE_M)  # a scan's floor has holes
