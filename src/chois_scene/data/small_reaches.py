"""The edits that make a capture handle a small thing: the shoulders, the working arm's way, and the free arm."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.ik import ARMS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..body.reaching import elbow_direction
from ..geometry.transforms import (
    Y,
    Z,
    about,
    blend,
    ease,
    from_stance,
    lengths,
    rigid,
    smooth,
    to_stance,
    turn_xy,
    unit,
)
from .held_span import HeldSpan
from .manner import Manner

ROCK_SHARE = 0.25
"""A cup is kept this much more level than a box."""
TWIST, PROTRACTION, SHRUG = 0.4, 0.25, 0.3
"""In radians, at full stretch: the chest's turn for one hand, and the collar's forwards and, overhead, upwards."""
HAND_BY_THIGH_M = 0.06, 0.2
"""How far ahead of the stance a hanging wrist may be while the trunk bends: to a table, and to the floor."""


def steadied(track: Float[Array, "frames 4 4"], handling: HeldSpan) -> Float[Array, "frames 4 4"]:
    """It sways only once it rides, and hardly rocks."""
    planned, free = handling.object_poses, smooth(handling.riding**8, 2.0) * handling.riding
    turns = blend(planned[:, :3, :3], track[:, :3, :3], ROCK_SHARE * free)
    return rigid(turns, planned[:, :3, 3] + free[:, None] * (track - planned)[:, :3, 3])


def shoulders_to(wrists: Float[Array, "frames hands 3"], captured: Poses, handling: HeldSpan) -> Array:
    """The capture's rotations, with the working shoulder as far forward and up as the reach is long and high."""
    used, engaged = handling.grasp.used, ease(handling.engaged)
    nearest = np.arange(len(handling)).clip(handling.events.touch, handling.events.release)
    ahead, _, up = to_stance(handling.person, wrists.mean(axis=1))[nearest].T / handling.hold.size
    stretch = smooth(np.interp(np.hypot(ahead, up - 1.35), (0.38, 0.7), (0.08, 1.0)), 3.0) * engaged
    high = smooth(np.interp(up, (1.25, 1.75), (0.0, 1.0)), 3.0) * engaged
    rotations, sides = captured.rotations.copy(), sk.OUTWARD * used
    rotations[:, sk.COLLARS] @= about(Y, -PROTRACTION * np.outer(stretch, sides)) @ about(
        Z, SHRUG * np.outer(high, sides)
    )
    rotations[:, sk.SPINE] @= about(Y, -TWIST * sides.sum() * stretch[:, None] / 3)
    return rotations


def reaching(poses: Poses, captured: Poses, handling: HeldSpan, gripping: Array, manner: Manner) -> Poses:
    """A hand rises beside the body before it goes forward, and so passes over the edge of a table or a shelf."""
    grasp, events, heading = handling.grasp, handling.events, handling.person[:, 2, None]
    shoulders, held = poses.joints[:, sk.SHOULDERS], gripping[..., :3, 3]
    nearest = np.arange(len(handling)).clip(events.touch, events.release)
    raised = np.interp(held[nearest, :, 2] / handling.hold.size, (0.45, 0.8), (0.0, 1.0))
    engaged = handling.engaged[:, None] * grasp.used
    share, forward, up = (
        ease(engaged),
        ease(engaged ** (1 + 0.6 * raised)),
        ease(1 - (1 - engaged) ** (1 + 0.4 * raised)),
    )
    free, aim = _free_wrists(shoulders, captured, handling) - shoulders, held - shoulders[nearest]
    wrists = shoulders + free + np.stack([forward, forward, up], axis=-1) * (aim - free)
    wrists += share[..., None] ** 4 * (shoulders[nearest] - shoulders)
    # On its way to overhead, a hand goes round the shoulder and not through it.
    near = (0.3 * handling.hold.size - lengths(wrists - shoulders)).clip(0) * (1 - share**8)
    wrists += smooth(near, 1.5)[..., None] * turn_xy(np.array([[0.9, 0.4 * out, 0.0] for out in sk.OUTWARD]), heading)

    span, left = wrists - shoulders, turn_xy(Y, heading)
    pole = elbow_direction(span / handling.hold.size, left, sk.OUTWARD, grasp.normals, grasp.fingers)
    pole = smooth(pole + 0.1 * manner.side * left, 2.0)
    hinges = hinges_of(captured, ARMS)
    hinges = hinges + ease(2 * engaged)[..., None] * (unit(np.cross(pole, span)) - hinges)
    relaxed = solve_limbs(poses, ARMS, wrists, hinges=hinges).global_rotations[:, sk.WRISTS]
    return solve_limbs(poses, ARMS, wrists, blend(relaxed, gripping[..., :3, :3], share), hinges)


def _free_wrists(shoulders: Array, captured: Poses, handling: HeldSpan) -> Float[Array, "frames 2 3"]:
    """As captured. While the trunk bends, they stay by the thighs, clear of the furniture ahead."""
    size, stance = handling.hold.size, handling.person[:, None]
    hanging = captured.joints[:, sk.WRISTS] - captured.joints[:, sk.SHOULDERS]
    wrists, own = to_stance(stance, shoulders + hanging), to_stance(stance, shoulders)
    drop = (1.35 - own[..., 2].mean(axis=1, keepdims=True) / size).clip(0)
    at_rest = smooth(ease(2 * handling.engaged) * (1 - handling.riding**2), 4.0)[:, None]
    ahead = np.minimum(wrists[..., 0], size * np.interp(drop, (0.2, 0.6), HAND_BY_THIGH_M))
    aside = sk.OUTWARD * size * (0.24 + 0.06 * drop)
    below = np.sqrt(((size * (0.49 - 0.2 * drop)) ** 2 - (own[..., 0] - ahead) ** 2).clip(0.04))
    tucked = np.stack([ahead, aside + 0 * ahead, own[..., 2] - below], axis=-1)
    return from_stance(stance, wrists + at_rest[..., None] * (smooth(tucked, 2.0) - wrists))
