"""Rotation matrices and planar poses in NumPy, over any leading axes."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from .compiled import helper, kernel

X, Y, Z = np.eye(3)
Triple = tuple[float, float, float]


def lengths(vectors: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
    """For many short vectors, several times as fast as `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Float[Array, "*batch n"]) -> Float[Array, "*batch n"]:
    return vectors / np.maximum(lengths(vectors), 1e-9)[..., None]


def wrap(angles: ArrayLike) -> Array:
    """Angles brought into [-pi, pi)."""
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


def ease(progress: ArrayLike) -> Array:
    """The minimum-jerk ramp: 0 up to progress 0, and 1 from progress 1."""
    s = np.clip(progress, 0.0, 1.0)
    return s**3 * (10 - 15 * s + 6 * s**2)


def from_rotvec(rotvecs: Float[Array, "*batch 3"]) -> Float[Array, "*batch 3 3"]:
    return _from_rotvecs(rotvecs.reshape(-1, 3)).reshape(*rotvecs.shape, 3)


@kernel
def _from_rotvecs(rotvecs: Float[Array, "n 3"]) -> Float[Array, "n 3 3"]:
    """It rounds as SciPy's `Rotation` does, since the frames of objects in stored runs rest on that."""
    matrices = np.empty((len(rotvecs), 3, 3))
    for k in range(len(rotvecs)):
        rotvec, matrix = rotvecs[k], matrices[k]
        angle = np.sqrt(rotvec[0] ** 2 + rotvec[1] ** 2 + rotvec[2] ** 2)
        scale = np.sin(angle / 2) / angle if angle > 1e-3 else 0.5 - angle**2 / 48 + angle**2 * angle**2 / 3840
        x, y, z, w = scale * rotvec[0], scale * rotvec[1], scale * rotvec[2], np.cos(angle / 2)
        xx, yy, zz, ww = x * x, y * y, z * z, w * w
        matrix[0, 0], matrix[0, 1], matrix[0, 2] = xx - yy - zz + ww, 2 * (x * y - z * w), 2 * (x * z + y * w)
        matrix[1, 0], matrix[1, 1], matrix[1, 2] = 2 * (x * y + z * w), -xx + yy - zz + ww, 2 * (y * z - x * w)
        matrix[2, 0], matrix[2, 1], matrix[2, 2] = 2 * (x * z - y * w), 2 * (y * z + x * w), -xx - yy + zz + ww
    return matrices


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


def frame(first: Float[Array, "... 3"], second: Float[Array, "... 3"]) -> Float[Array, "... 3 3"]:
    """The rotation whose x axis is along `first`, and whose y axis is as near to `second` as that allows."""
    first, second = np.broadcast_arrays(first, second)
    return _frames(first.reshape(-1, 3), second.reshape(-1, 3)).reshape(*first.shape, 3)


@kernel
def _frames(first: Float[Array, "n 3"], second: Float[Array, "n 3"]) -> Float[Array, "n 3 3"]:
    matrices = np.empty((len(first), 3, 3))
    for k in range(len(first)):
        x = _unit((first[k, 0], first[k, 1], first[k, 2]))
        z = _unit(_cross(x, (second[k, 0], second[k, 1], second[k, 2])))
        y = _cross(z, x)
        for row in range(3):
            matrices[k, row, 0], matrices[k, row, 1], matrices[k, row, 2] = x[row], y[row], z[row]
    return matrices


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
    cos, sin = np.cos(angles), np.sin(angles)
    x = cos * vectors[..., 0] - sin * vectors[..., 1]
    turned = np.empty((*x.shape, vectors.shape[-1]), x.dtype)
    turned[..., 0], turned[..., 1], turned[..., 2:] = x, sin * vectors[..., 0] + cos * vectors[..., 1], vectors[..., 2:]
    return turned


def heading_of(left: Float[Array, "frames 3"]) -> Float[Array, "frames"]:
    """The unwrapped heading of someone whose left is along `left`."""
    return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))


def from_stance(stance: Float[Array, "... 3"], points: Array) -> Array:
    """World points from points in the frame of a stance (x, y, heading), whose x is ahead and y to the left."""
    turned = turn_xy(points, stance[..., 2])
    turned[..., 0] += stance[..., 0]
    turned[..., 1] += stance[..., 1]
    return turned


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
