"""The paper's long-term measures, as its released code defines them. Lengths are in metres."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..geometry.cloud import Cloud
from ..geometry.transforms import transform

STATIC_M_PER_FRAME, CLUSTER_M, LEAST_CLUSTER = 0.005, 0.005, 3
SLIDING_BELOW_M = np.array([0.08, 0.08, 0.04, 0.04])
"""For the ankles, then the toes."""
CONTACT_M = 0.05


def floor_height(toes: Float[Array, "frames 2 3"]) -> float:
    """Hfeet: the lowest median among the clusters of heights at which a toe stands still."""
    speeds = np.linalg.norm(np.diff(toes, axis=0), axis=2)
    heights = toes[..., 2].T[np.vstack([speeds, speeds[-1:]]).T < STATIC_M_PER_FRAME]
    labels = _clusters(heights)
    return min((float(np.median(heights[labels == label])) for label in np.unique(labels)), default=0.0)


def _clusters(values: Float[Array, "n"]) -> Int[Array, "n"]:
    """DBSCAN on a line. A cluster is labelled by its first core point, and noise by `n`."""
    order, labels = values.argsort(), np.full(len(values), len(values))
    line = values[order]
    reach = np.searchsorted(line, line - CLUSTER_M), np.searchsorted(line, line + CLUSTER_M, side="right")
    cores = np.flatnonzero(reach[1] - reach[0] >= LEAST_CLUSTER)
    for run in filter(len, np.split(cores, np.flatnonzero(np.diff(line[cores]) > CLUSTER_M) + 1)):
        members = order[reach[0][run[0]] : reach[1][run[-1]]]
        labels[members] = np.minimum(labels[members], order[run].min())
    return labels


def foot_sliding(joints: Float[Array, "frames joints 3"], floor_m: float) -> float:
    """FS: the level movement of ankles and toes in a frame, weighted by how near to the floor they are."""
    feet = joints[:, sk.ANKLES + sk.TOES]
    heights = (feet[:-1, :, 2] - floor_m) / SLIDING_BELOW_M
    moves = np.linalg.norm(np.diff(feet[..., :2], axis=0), axis=2)
    return float((moves * (2 - 2 ** heights.clip(max=1))).sum(axis=0).mean() / len(joints))


def in_contact(
    palms: Float[Array, "frames 2 3"], object_poses: Float[Array, "frames 4 4"], surface: Cloud
) -> Bool[Array, "frames"]:
    """The frames that C% counts. `surface` is in the object's frame."""
    own = transform(np.linalg.inv(object_poses), palms)
    return np.any(surface.touches(own, CONTACT_M), axis=1)


def waypoint_misses(
    positions: Float[Array, "frames 3"], frames: Sequence[int], targets: Float[Array, "waypoints 3"]
) -> tuple[float, float, Float[Array, "waypoints-1"]]:
    """Ts, Te, and the level error at each waypoint after the first, whose mean is Txy."""
    misses = positions[list(frames)] - targets
    return float(np.linalg.norm(misses[0])), float(np.linalg.norm(misses[-1])), np.linalg.norm(misses[1:, :2], axis=1)
