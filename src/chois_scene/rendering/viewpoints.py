"""Where to stand a camera so that it sees a person at work."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..geometry.transforms import unit, wrap
from .camera import Camera
from .raycast import Surface
from .scenery import CUTAWAY

WATCHED = [*sk.WRISTS, *sk.WRISTS, *sk.TOES, *sk.KNEES, sk.PELVIS, sk.HEAD]
"""The joints that a camera should see. Hands count twice."""
COMPANY_WITHIN_M = 4.5
"""Nobody who is farther off can be between the person and the camera."""
AWAY_M, AWAY_PER_M, PARTNER_WITHIN_M = 4.0, 2.0, 3.5
"""The camera is the first away, or the second for each metre that two take up, if they are within the third."""
BEST_ANGLE = np.radians(72)
"""From the way that the person faces."""
ANGLES, ELEVATIONS = np.radians(np.arange(0, 360, 18)).repeat(2), np.tile([0.22, 0.55], 20)
"""Of the cameras that are tried."""


def clearest_camera(
    scenery: Sequence[Surface],
    things: Sequence[Surface],
    joints: Float[Array, "52 3"],
    heading: float,
    ground_m: float = 0.0,
    company: Sequence[Surface] = (),
    partner: Float[Array, "52 3"] | None = None,
) -> Camera:
    """Of the cameras round the person, the one that sees most of them, the object and any partner's joints.

    It is best from ahead and aside.
    """
    corners = [thing.vertices[:: max(1, len(thing.vertices) // 4)] for thing in things]
    towards = sum((thing.vertices.mean(axis=0) - joints[sk.PELVIS])[:2] for thing in things)
    target = np.append(joints[sk.PELVIS, :2] + 0.4 * towards * (np.linalg.norm(towards) < 1.2), ground_m + 0.9)
    watched, away_m = np.vstack([joints[WATCHED], *corners]), AWAY_M
    if partner is not None and (apart_m := np.linalg.norm(partner[sk.PELVIS] - joints[sk.PELVIS])) < PARTNER_WITHIN_M:
        target[:2] = (partner + joints)[sk.PELVIS, :2] / 2
        watched, away_m = np.vstack([watched, partner[WATCHED]]), max(AWAY_M, AWAY_PER_M * (apart_m + 1))
    cameras = [Camera.orbiting(target, heading + angle, up, away_m) for angle, up in zip(ANGLES, ELEVATIONS)]
    eyes = np.array([camera.eye for camera in cameras])[:, None].repeat(len(watched), axis=1)
    directions, lengths = unit(watched - eyes), np.linalg.norm(watched - eyes, axis=2)

    def distances(surface: Surface, origins: Float[Array, "cameras points 3"]) -> Float[Array, "cameras points"]:
        return surface.triangles.cast(origins.reshape(-1, 3), directions.reshape(-1, 3))[0].reshape(lengths.shape)

    starts, hidden = np.array(list(map(CUTAWAY.starts, cameras, directions))), np.zeros(lengths.shape, bool)
    for one in scenery:
        hidden |= starts + distances(one, eyes + starts[..., None] * directions) < lengths
    for one in company:
        if np.linalg.norm(one.corners.mean(axis=0) - target) < COMPANY_WITHIN_M:
            hidden |= distances(one, eyes) < lengths
    covered = sum((distances(one, eyes) < lengths - 0.1)[:, : len(WATCHED)].sum(axis=1) for one in things)
    costs = hidden.sum(axis=1) + 0.5 * covered + 1.5 * np.abs(np.abs(wrap(ANGLES)) - BEST_ANGLE) + ELEVATIONS
    return cameras[costs.argmin()]
