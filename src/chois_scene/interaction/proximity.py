"""What guidance asks of a surface, answered on the tensors' own device.

On the CPU, trees answer. Elsewhere every pair is tried, which suits a GPU and needs no transfer.
A surface too dense for that, such as a scanned room, is left to the trees.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from torch import Tensor
from torch.linalg import cross, vecdot
from torch.nn.functional import normalize

from ..geometry.cloud import Cloud
from ..geometry.compiled import kernel
from ..geometry.transforms import lengths
from ..scenes.obstacles import Obstacles

PAIRS_AT_ONCE = 2**25
MOST_FACES, MOST_POINTS = 300_000, 1_000_000
NOWHERE_M = 1e3
BODY_REACH_M = 1.3
"""From a stance, to whatever the body could touch or be behind."""


class ProximityQuery(Protocol):
    def away(self, points: Float[Tensor, "*batch 3"], within_m: Float[Tensor, "*#batch"]) -> tuple[Tensor, Tensor]:
        """The direction from the surface's nearest point, and the distance. If none is near: zero, and the limit."""

    def between(self, starts: Float[Tensor, "*#batch 3"], ends: Float[Tensor, "*batch 3"]) -> Bool[Tensor, "*batch"]:
        """Whether a mesh is in the way from each start to its end."""


def proximity_query(
    cloud: Cloud, like: Tensor, obstacles: Obstacles | None = None, path: Array | None = None
) -> ProximityQuery:
    """For tensors of the type and device of `like`, which are points of a body on the `path` if there is one."""
    too_dense = obstacles and (obstacles.face_count > MOST_FACES or len(cloud.points) > MOST_POINTS)
    return Trees(cloud, obstacles) if like.is_cpu or too_dense else EveryPair.of(cloud, like, obstacles, path)


@dataclass(frozen=True)
class Trees:
    cloud: Cloud
    obstacles: Obstacles | None

    def away(self, points: Tensor, within_m: Tensor) -> tuple[Tensor, Tensor]:
        queries, limits = np.ascontiguousarray(points.cpu().numpy(), float), within_m.cpu().numpy()
        gaps, nearest = self.cloud.nearest(queries, limits)
        away = _directions(queries.reshape(-1, 3), self.cloud.points, gaps.ravel(), nearest.ravel())
        away, gaps = away.reshape(queries.shape), np.minimum(gaps, limits)
        return torch.from_numpy(away).to(points), torch.from_numpy(gaps).to(points)

    def between(self, starts: Tensor, ends: Tensor) -> Tensor:
        assert self.obstacles
        return torch.from_numpy(self.obstacles.between(starts.cpu().numpy(), ends.cpu().numpy())).to(ends.device)


@kernel
def _directions(
    queries: Float[Array, "n 3"], points: Float[Array, "m 3"], gaps: Float[Array, "n"], nearest: Int[Array, "n"]
) -> Float[Array, "n 3"]:
    away = np.zeros(queries.shape)
    for k in range(len(queries)):
        for axis in range(3 if gaps[k] < np.inf else 0):
            away[k, axis] = (queries[k, axis] - points[nearest[k], axis]) / max(gaps[k], 1e-9)
    return away


@dataclass(frozen=True)
class EveryPair:
    points: Float[Tensor, "n 3"]
    triangles: Float[Tensor, "faces 3 3"]

    @classmethod
    def of(
        cls, cloud: Cloud, like: Tensor, obstacles: Obstacles | None = None, path: Float[Array, "n 2"] | None = None
    ) -> "EveryPair":
        """With one more point and triangle far off, so that there is always a nearest."""
        points, triangles = cloud.points, obstacles.triangles if obstacles else np.zeros((0, 3, 3))
        if path is not None:
            stances, (a, b, c) = cKDTree(path), triangles[..., :2].swapaxes(0, 1)
            points = points[stances.query(points[:, :2])[0] < BODY_REACH_M]
            triangles = triangles[stances.query(a)[0] < BODY_REACH_M + np.maximum(lengths(b - a), lengths(c - a))]
        far = np.eye(3) + [0, 0, NOWHERE_M]
        return cls(like.new_tensor(np.vstack([points, far])), like.new_tensor(np.vstack([triangles, far[None]])))

    def away(self, points: Tensor, within_m: Tensor) -> tuple[Tensor, Tensor]:
        middle = self.points[0]  # far from the origin, a product would lose the centimetres
        queries = (points - middle).reshape(-1, 3).split(1 + PAIRS_AT_ONCE // len(self.points))
        own = self.points - middle
        squares = own.square().sum(dim=1)
        nearest = torch.cat([torch.addmm(squares, part, own.T, alpha=-2).argmin(dim=1) for part in queries])
        offsets = points - self.points[nearest].view_as(points)
        gaps = offsets.norm(dim=-1)
        return normalize(offsets, dim=-1) * (gaps < within_m)[..., None], gaps.minimum(within_m)

    def between(self, starts: Tensor, ends: Tensor) -> Tensor:
        """Möller and Trumbore's test, with each triple product split into a segment's part and a triangle's."""
        middle = self.points[0]
        corner, b, c = (self.triangles - middle).unbind(dim=1)
        first, second = b - corner, c - corner
        normal, hits = cross(first, second), []
        segments = torch.cat([starts.expand_as(ends) - middle, ends - starts], dim=-1).reshape(-1, 6)
        for part in segments.split(1 + PAIRS_AT_ONCE // len(corner)):
            start, move = part.chunk(2, dim=1)
            moment, facing = cross(start, move), -move @ normal.T
            u = (moment @ second.T - move @ cross(second, corner).T) / facing
            v = (move @ cross(first, corner).T - moment @ first.T) / facing
            along = (start @ normal.T - vecdot(corner, normal)) / facing
            hits.append(((u >= 0) & (v >= 0) & (u + v <= 1) & (along > 0) & (along < 1)).any(dim=1))
        return torch.cat(hits).view(ends.shape[:-1])
