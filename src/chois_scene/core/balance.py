"""Balance of a person and their load, by the zero-moment point. It needs only the joints' positions."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..body import skeleton as sk
from ..body.footing import sink_to_reach
from ..body.ik import LEGS, solve_limbs
from ..body.kinematics import Poses
from ..geometry.hulls import DIRECTIONS, beyond_hull
from ..geometry.shape import Shape
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import lengths, smooth, transform
from .motion import Motion
from .timeline import Entity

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
FILTER_PASSES, MOST_PASSES, PLAIN_TO_SEE_M = 3, 8, 0.06
"""The filter goes on after the first for as long as more than the third is left, as of a lean just before a push."""
TOLERATED_M, MOST_SHIFT_M = 0.02, 0.08
"""The pelvis is moved for a loss of balance beyond the first, and by about the second at most."""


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
    def of_entity(cls, motion: Motion, entity: Entity, terrain: Terrain = FLAT) -> "InHand":
        return cls.of(motion, entity.shape, entity.mass_kg or 0.0, terrain, entity.centre)

    @classmethod
    def of(
        cls, motion: Motion, shape: Shape, mass_kg: float, terrain: Terrain = FLAT, off_centre: ArrayLike = 0.0
    ) -> "InHand":
        """For a motion that moves one entity. Its weight acts `off_centre`, in its own frame."""
        track = motion.object_poses
        centres = transform(track, shape.middle[None] + off_centre)[:, 0]
        moving = np.linalg.norm(np.gradient(centres, axis=0), axis=1) * sk.FPS > MOVING_M_S
        held = motion.hand_contact.any(axis=1) | moving  # another method need not give its contacts
        lowest = (track[:, 2, :3] @ shape.corners.T).min(axis=1) + terrain.above(track[:, :3, 3])
        floor = lowest[~held & (lowest < LOW_M)].max(initial=0.0)
        rests = np.unique(centres[~held].round(2), axis=0)
        from_rest = np.linalg.norm(centres[:, None] - rests, axis=2).min(axis=1, initial=np.inf)
        lifted = held & (np.minimum(lowest - floor, from_rest) > LIFTED_M)
        return cls(mass_kg, centres, lifted, held & ~lifted)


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
    return lengths(_beyond_feet(poses, in_hand, terrain))


def balanced(poses: Poses, in_hand: InHand | None = None, terrain: Terrain = FLAT, seated: ArrayLike = False) -> Poses:
    """With the pelvis moved a little, over the same feet, to bring the zero-moment point back towards them.

    This is a dynamics filter: a shift s moves that point by s - (h / g) s'', which is solved for s.
    The frames in which the person is `seated` need none.
    """
    inertia = poses.skeleton.offsets[sk.PELVIS, 1] / GRAVITY_M_S2 * sk.FPS**2
    ankles, feet = poses.joints[:, sk.ANKLES], poses.global_rotations[:, sk.ANKLES]
    shift, shifted = np.zeros((len(poses), 3)), poses
    for done in range(MOST_PASSES):
        beyond = _beyond_feet(shifted, in_hand, terrain) * np.logical_not(seated)[..., None]
        excess = smooth(beyond * (1 - TOLERATED_M / lengths(beyond).clip(TOLERATED_M))[:, None], 2.0)
        if not excess.any() or (done >= FILTER_PASSES and lengths(beyond).max() < PLAIN_TO_SEE_M):
            break
        shift[:, :2] += solveh_banded(np.outer([-inertia, 1 + 2 * inertia], np.ones(len(poses))), -1.5 * excess)
        shifted = replace(poses, pelvis=poses.pelvis + MOST_SHIFT_M * np.tanh(shift / MOST_SHIFT_M))
        shifted = solve_limbs(sink_to_reach(shifted, ankles), LEGS, ankles, feet)
    return shifted


def _beyond_feet(poses: Poses, in_hand: InHand | None, terrain: Terrain) -> Float[Array, "frames 2"]:
    joints, body_kg = poses.joints, BODY_KG * (poses.skeleton.height_m / BODY_KG_AT_M) ** 2
    centres, masses = [centre_of_mass(joints)], [np.full(len(joints), body_kg)]
    if in_hand:
        centres, masses = [*centres, in_hand.centres], [*masses, in_hand.mass_kg * in_hand.lifted]
    points = [_zero_moment_point(one, terrain) for one in centres]
    point = np.einsum("kf,kfd->fd", masses / np.sum(masses, axis=0), points)
    ankles, toes = joints[:, sk.ANKLES], joints[:, sk.TOES]
    soles = np.concatenate([ankles + along * (toes - ankles) for along in SOLE], axis=1)
    beyond = uniform_filter1d(beyond_hull(point, soles), BALANCE_FRAMES, axis=0)
    vectors = beyond.max(axis=1).clip(0)[:, None] * DIRECTIONS.T[beyond.argmax(axis=1)]
    return vectors * ~maximum_filter1d(in_hand.grounded, BALANCE_FRAMES)[:, None] if in_hand else vectors


def _zero_moment_point(centres: Float[Array, "frames 3"], terrain: Terrain) -> Float[Array, "frames 2"]:
    """Of a point mass, as in the cart-table model."""
    acceleration = np.gradient(np.gradient(centres[:, :2], axis=0), axis=0) * sk.FPS**2
    return centres[:, :2] - terrain.above(centres)[:, None] / GRAVITY_M_S2 * acceleration
