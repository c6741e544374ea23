"""What a motion is asked to pass through. Frames count from the start of the constraint's segment."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body.kinematics import Poses
from .contacts import Effector
from .grasps import Grasp
from .joints import Joint

WAYPOINT_FRAMES = 30


@dataclass(frozen=True)
class RootPath:
    """Where the person stands, from rest to rest."""

    frames: Int[Array, "n"]
    stances: Float[Array, "n 3"]
    """x, y and heading. Angles here are in radians, and are not wrapped."""

    @classmethod
    def through(cls, stances: Float[Array, "n 3"], apart: int = WAYPOINT_FRAMES) -> "RootPath":
        return cls(apart * np.arange(len(stances)), stances)


@dataclass(frozen=True)
class EntityPath:
    """Where an upright entity is, as the person moves it. Before its first path and after its last, it rests."""

    frames: Int[Array, "n"]
    entity: str
    poses: Float[Array, "n 4"]
    """x, y, z and yaw."""
    grasp: Grasp
    """How it rides with the person."""
    in_transit: bool = False
    """Whether it keeps its place before the person, as opposed to being brought there or away."""


@dataclass(frozen=True)
class JointPath(EntityPath):
    """The path of a door or a drawer, over consecutive frames. It is exact, since the joint allows no other."""

    joint: Joint = field(kw_only=True)
    values: Float[Array, "n"] = field(kw_only=True)


@dataclass(frozen=True)
class EffectorPose:
    """Where a wrist or a seated pelvis is in the world, over consecutive frames. The clean-up solves an arm for it."""

    frames: Int[Array, "n"]
    effector: Effector
    world_from_joint: Float[Array, "n 4 4"]


@dataclass(frozen=True)
class RiderPath:
    """How far what the person sits on has slid with them, over consecutive frames."""

    frames: Int[Array, "n"]
    entity: str
    shifts: Float[Array, "n 2"]


@dataclass(frozen=True)
class KeyPose:
    """The whole body, in a timeline's first frames. The model goes on from them."""

    frames: Int[Array, "n"]
    poses: Poses


@dataclass(frozen=True)
class Gaze:
    """A point in the world that the head faces, over consecutive frames."""

    frames: Int[Array, "n"]
    point: Float[Array, "3"]


Constraint = RootPath | EntityPath | EffectorPose | RiderPath | KeyPose | Gaze


def interpolate(
    knots: Int[Array, "n"], rows: Float[Array, "n d"], frames: Int[Array, "frames"]
) -> Float[Array, "frames d"]:
    """A track that starts and ends at rest. PCHIP never overshoots, so it is exactly still between equal rows."""
    spans, rises = np.diff(knots).astype(float)[:, None], np.diff(rows, axis=0)
    if not len(spans):
        return rows.repeat(len(frames), axis=0).astype(float)
    chords, slopes = rises / spans, np.zeros(rows.shape)
    first, second = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
    with np.errstate(all="ignore"):  # SciPy's rule, whose class takes ten times as long for so few knots
        means = 1 / ((first / chords[:-1] + second / chords[1:]) / (first + second))
    slopes[1:-1] = np.where(np.sign(chords[:-1]) * np.sign(chords[1:]) > 0, means, 0.0)
    bends = (slopes[:-1] + slopes[1:] - 2 * chords) / spans
    terms = np.stack([rows, slopes, 0 * slopes, 0 * slopes])
    terms[2:, :-1] = (chords - slopes[:-1]) / spans - bends, bends / spans
    frames = frames.clip(knots[0], knots[-1])
    before = np.searchsorted(knots, frames, "right") - 1
    (value, slope, square, cube), since = terms.take(before, axis=1), (frames - knots[before]).astype(float)[..., None]
    return value + slope * since + square * since**2 + cube * since**3
