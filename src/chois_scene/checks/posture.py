"""Measures of how the person bears themselves: balance over the feet, and walking bent double.

They need only the joints' positions, so captures and other methods' runs are measured alike.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..geometry.hulls import beyond_hull
from ..geometry.shape import Shape
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import smooth, transform

GRAVITY_M_S2 = 9.81
BODY_KG, BODY_KG_AT_M = 70.0, 1.72
"""A person's mass at this height. It grows with the height's square."""
SEGMENTS = (
    (sk.HIPS, sk.SHOULDERS, 0.497, 0.5),
    ([sk.HEAD], [sk.HEAD], 0.081, 0.0),
    (sk.SHOULDERS, sk.ELBOWS, 0.056, 0.436),
    (sk.ELBOWS, sk.WRISTS, 0.044, 0.682),
    (sk.HIPS, sk.KNEES, 0.2, 0.433),
    (sk.KNEES, sk.ANKLES, 0.093, 0.433),
    (sk.ANKLES, sk.TOES, 0.029, 0.5),
)
"""After Dempster: each segment's ends, its share of the mass for both sides, and how far along it its centre is."""
SOLE = -0.4, 1.4
"""The heel and the tip of the toes, along the line from the ankle to the toe joint."""
BALANCE_FRAMES = 15
"""A loss of balance counts as its mean over this long, which is about a step."""
LIFTED_M, LOW_M, MOVING_M_S = 0.045, 0.15, 0.05
"""An object is lifted once it is higher than a rug. Where it rests lower than the second, it is on the floor."""
BENT_DOUBLE_DEG = 60.0
"""From the vertical to the line from the pelvis to the neck."""


@dataclass(frozen=True)
class InHand:
    """What the person has in hand, frame by frame."""

    mass_kg: float
    centres: Float[Array, "frames 3"]
    lifted: Bool[Array, "frames"]
    """The person bears it."""
    grounded: Bool[Array, "frames"]
    """The person holds it while it rests or slides, so it may bear them."""

    @classmethod
    def of(cls, motion: Motion, shape: Shape, mass_kg: float, terrain: Terrain = FLAT) -> "InHand":
        """For a motion that moves one entity."""
        track = motion.object_poses
        centres = transform(track, shape.points.mean(axis=0)[None])[:, 0]
        moving = np.linalg.norm(np.gradient(centres, axis=0), axis=1) * sk.FPS > MOVING_M_S
        held = motion.hand_contact.any(axis=1) | moving  # another method need not give its contacts
        lowest = (track[:, 2, :3] @ shape.coarse.points.T).min(axis=1) + terrain.above(track[:, :3, 3])
        floor = lowest[~held & (lowest < LOW_M)].max(initial=0.0)
        rests = np.unique(centres[~held].round(2), axis=0)
        from_rest = np.linalg.norm(centres[:, None] - rests, axis=2).min(axis=1, initial=np.inf)
        lifted = held & (np.minimum(lowest - floor, from_rest) > LIFTED_M)
        return cls(mass_kg, centres, lifted, held & ~lifted)


def posture_measures(poses: Poses, in_hand: InHand | None = None, terrain: Terrain = FLAT) -> dict[str, float]:
    """An object that is only ever slid leaves no choice of posture, so stooping to hold it is not counted."""
    free = np.zeros(len(poses), bool)
    excused = in_hand.grounded if in_hand and in_hand.lifted.sum() < BALANCE_FRAMES else free
    return {
        "off_balance_cm": 100 * float(off_balance_m(poses, in_hand, terrain).max()),
        "stooped_walk_m": float(stooped_steps_m(poses.joints)[~excused].sum()),
    }


def centre_of_mass(joints: Float[Array, "frames joints 3"]) -> Float[Array, "frames 3"]:
    parts = [
        share * ((1 - along) * joints[:, near] + along * joints[:, far]).mean(axis=1)
        for near, far, share, along in SEGMENTS
    ]
    return np.sum(parts, axis=0)


def off_balance_m(poses: Poses, in_hand: InHand | None = None, terrain: Terrain = FLAT) -> Float[Array, "frames"]:
    """How far the zero-moment point of person and load is outside the hull of the soles.

    For someone who keeps still, that point is under the centre of mass. It also allows for leaning into a start or a
    turn. A foot in the air counts as support, since it can be put down.
    """
    joints, body_kg = poses.joints, BODY_KG * (poses.skeleton.height_m / BODY_KG_AT_M) ** 2
    centres, masses = [centre_of_mass(joints)], [np.full(len(joints), body_kg)]
    if in_hand:
        centres, masses = [*centres, in_hand.centres], [*masses, in_hand.mass_kg * in_hand.lifted]
    points = [_zero_moment_point(one, terrain) for one in centres]
    point = np.einsum("kf,kfd->fd", masses / np.sum(masses, axis=0), points)
    ankles, toes = joints[:, sk.ANKLES], joints[:, sk.TOES]
    soles = np.concatenate([ankles + along * (toes - ankles) for along in SOLE], axis=1)
    beyond = uniform_filter1d(beyond_hull(point, soles), BALANCE_FRAMES, axis=0).max(axis=1).clip(0)
    return beyond * ~maximum_filter1d(in_hand.grounded, BALANCE_FRAMES) if in_hand else beyond


def stooped_steps_m(joints: Float[Array, "frames joints 3"]) -> Float[Array, "frames"]:
    """How far the feet advance in each frame in which the trunk is bent double. A bend on the spot moves them none."""
    trunk = joints[:, sk.NECK] - joints[:, sk.PELVIS]
    bent = trunk[:, 2] < np.cos(np.radians(BENT_DOUBLE_DEG)) * np.linalg.norm(trunk, axis=1)
    feet = smooth(joints[:, sk.ANKLES, :2].mean(axis=1), 3.0)
    return bent * np.linalg.norm(np.gradient(feet, axis=0), axis=1)


def _zero_moment_point(centres: Float[Array, "frames 3"], terrain: Terrain) -> Float[Array, "frames 2"]:
    """Of a point mass, as in the cart-table model."""
    acceleration = np.gradient(np.gradient(centres[:, :2], axis=0), axis=0) * sk.FPS**2
    return centres[:, :2] - terrain.above(centres)[:, None] / GRAVITY_M_S2 * acceleration
