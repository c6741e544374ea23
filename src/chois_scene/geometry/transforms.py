"""Rotation matrices and planar poses in NumPy, over any leading axes."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from .compiled import broadcasting, helper

X, Y, Z = np.eye(3)
Triple = tuple[float, float, float]


@broadcasting("(n)->()")
def lengths(vector: Float[Array, "n"], length: Array) -> None:
    squared = 0.0
    for k in range(len(vector)):
        squared += vector[k] ** 2
    length[0] = np.sqrt(squared)


@broadcasting("(n)->(n)")
def unit(vector: Float[Array, "n"], scaled: Array) -> None:
    squared = 0.0
    for k in range(len(vector)):
        squared += vector[k] ** 2
    for k in range(len(vector)):
        scaled[k] = vector[k] / max(np.sqrt(squared), 1e-9)


def wrap(angles: ArrayLike) -> Array:
    """Angles brought into [-pi, pi)."""
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


def ease(progress: ArrayLike) -> Array:
    """The minimum-jerk ramp: 0 up to progress 0, and 1 from progress 1."""
    s = np.clip(progress, 0.0, 1.0)
    return s**3 * (10 - 15 * s + 6 * s**2)


@broadcasting("(n)->(n,n)")
def from_rotvec(rotvec: Float[Array, "3"], matrix: Array) -> None:
    """It rounds as SciPy's `Rotation` does, since the frames of objects in stored runs rest on that."""
    angle = np.sqrt(rotvec[0] ** 2 + rotvec[1] ** 2 + rotvec[2] ** 2)
    scale = np.sin(angle / 2) / angle if angle > 1e-3 else 0.5 - angle**2 / 48 + angle**2 * angle**2 / 3840
    x, y, z, w = scale * rotvec[0], scale * rotvec[1], scale * rotvec[2], np.cos(angle / 2)
    xx, yy, zz, ww = x * x, y * y, z * z, w * w
    matrix[0, 0], matrix[0, 1], matrix[0, 2] = xx - yy - zz + ww, 2 * (x * y - z * w), 2 * (x * z + y * w)
    matrix[1, 0], matrix[1, 1], matrix[1, 2] = 2 * (x * y + z * w), -xx + yy - zz + ww, 2 * (y * z - x * w)
    matrix[2, 0], matrix[2, 1], matrix[2, 2] = 2 * (x * z - y * w), 2 * (y * z + x * w), -xx - yy + zz + ww


def from_quaternion(xyzw: Float[Array, "*batch 4"]) -> Float[Array, "*batch 3 3"]:
    return Rotation.from_quat(xyzw.reshape(-1, 4)).as_matrix().reshape(*xyzw.shape[:-1], 3, 3)


def to_rotvec(matrices: Float[Array, "*batch 3 3"]) -> Float[Array, "*batch 3"]:
    return Rotation.from_quat(_quaternions(matrices)).as_rotvec().reshape(matrices.shape[:-1])


def _quaternions(matrices: Float[Array, "*batch 3 3"]) -> Float[Array, "n 4"]:
    """By Shepperd's method. SciPy first tests each matrix for being a rotation, which takes ten times as long."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.asarray(matrices, float).reshape(-1, 3, 3).transpose(1, 2, 0)
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    return unit(multiples[multiples.diagonal().argmax(axis=1), :, np.arange(len(xx))])


def to_quaternion_track(matrices: Float[Array, "frames *batch 3 3"]) -> Float[Array, "frames *batch 4"]:
    """Quaternions (x, y, z, w) that keep their sign from frame to frame, so that players interpolate the short way."""
    return with_steady_signs(_quaternions(matrices).reshape(*matrices.shape[:-2], 4))


def with_steady_signs(xyzw: Float[Array, "frames *batch 4"]) -> Float[Array, "frames *batch 4"]:
    """Changed in place."""
    flips = np.where(np.sum(xyzw[1:] * xyzw[:-1], axis=-1, keepdims=True) < 0, -1.0, 1.0)
    xyzw[1:] *= np.cumprod(flips, axis=0)
    return xyzw


def about(axis: Float[Array, "... 3"], angles: ArrayLike) -> Float[Array, "... 3 3"]:
    return from_rotvec(axis * np.asarray(angles, float)[..., None])


def rotate(matrices: Float[Array, "... 3 3"], vectors: Float[Array, "... 3"]) -> Float[Array, "... 3"]:
    return np.einsum("...ij,...j->...i", matrices, vectors)


@broadcasting("(n),(n)->(n,n)")
def frame(first: Float[Array, "3"], second: Float[Array, "3"], matrix: Array) -> None:
    """The rotation whose x axis is along `first`, and whose y axis is as near to `second` as that allows."""
    x = _unit((first[0], first[1], first[2]))
    z = _unit(_cross(x, (second[0], second[1], second[2])))
    y = _cross(z, x)
    for k in range(3):
        matrix[k, 0], matrix[k, 1], matrix[k, 2] = x[k], y[k], z[k]


@helper
def _unit(a: Triple) -> Triple:
    length = max(np.sqrt(a[0] ** 2 + a[1] ** 2 + a[2] ** 2), 1e-9)
    return a[0] / length, a[1] / length, a[2] / length


@helper
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def orthonormalise(matrices: Float[Array, "*batch 3 3"]) -> Float[Array, "*batch 3 3"]:
    return frame(matrices[..., 0], matrices[..., 1])


def blend(start: Float[Array, "... 3 3"], end: Float[Array, "... 3 3"], share: Array) -> Float[Array, "... 3 3"]:
    """The rotation `share` of the way along the shortest arc from `start` to `end`."""
    return start @ from_rotvec(to_rotvec(start.mT @ end) * share[..., None])


def blend_rigid(start: Float[Array, "n 4 4"], end: Float[Array, "n 4 4"], share: Float[Array, "n"]) -> Array:
    positions = start[:, :3, 3] + share[:, None] * (end - start)[:, :3, 3]
    return rigid(blend(start[:, :3, :3], end[:, :3, :3], share), positions)


def smooth(track: Float[Array, "frames *rest"], sigma_frames: float) -> Float[Array, "frames *rest"]:
    return gaussian_filter1d(np.asarray(track, float), sigma_frames, axis=0, mode="nearest")


def turn_xy(vectors: Array, angles: ArrayLike) -> Array:
    """Vectors turned about the vertical; components past x and y are kept."""
    return _turned_and_shifted(vectors, np.cos(angles), np.sin(angles), 0.0, 0.0)


@broadcasting("(n),(),(),(),()->(n)")
def _turned_and_shifted(vector: Float[Array, "n"], cos: float, sin: float, x: float, y: float, moved: Array) -> None:
    moved[0], moved[1] = cos * vector[0] - sin * vector[1] + x, sin * vector[0] + cos * vector[1] + y
    for k in range(2, len(vector)):
        moved[k] = vector[k]


def heading_of(left: Float[Array, "frames 3"]) -> Float[Array, "frames"]:
    """The unwrapped heading of someone whose left is along `left`."""
    return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))


def from_stance(stance: Float[Array, "... 3"], points: Array) -> Array:
    """World points from points in the frame of a stance (x, y, heading), whose x is ahead and y to the left."""
    heading = stance[..., 2]
    return _turned_and_shifted(points, np.cos(heading), np.sin(heading), stance[..., 0], stance[..., 1])


def to_stance(stance: Float[Array, "... 3"], points: Array) -> Array:
    """The inverse of `from_stance`."""
    turned = turn_xy(points, -stance[..., 2])
    turned[..., :2] -= turn_xy(stance[..., :2], -stance[..., 2])
    return turned


def placed(points: Float[Array, "n 3"], pose: Float[Array, "4"]) -> Float[Array, "n 3"]:
    """An upright object's points at a pose (x, y, z, yaw)."""
    return from_stance(pose[[0, 1, 3]], points) + pose[2] * Z


def rigid(rotations: Float[Array, "*batch 3 3"], positions: Float[Array, "*batch 3"]) -> Float[Array, "*batch 4 4"]:
    matrices = np.zeros((*positions.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = rotations, positions, 1.0
    return matrices


def upright(poses: Float[Array, "*batch 4"]) -> Float[Array, "*batch 4 4"]:
    """World from object, from x, y, z and yaw."""
    return rigid(about(Z, poses[..., 3]), poses[..., :3])


def transform(matrices: Float[Array, "*batch 4 4"], points: Float[Array, "... n 3"]) -> Float[Array, "*batch n 3"]:
    return points @ matrices[..., :3, :3].mT + matrices[..., None, :3, 3]
