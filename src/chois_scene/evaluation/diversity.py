"""How much motions differ from one another, apart from where they go."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..geometry.transforms import turn_xy

MOMENTS, PARTNERS = 24, 10
Signature = Float[Array, "moments joints 3"]


def signature_of(joints: Float[Array, "frames joints 3"]) -> Signature:
    """Poses evenly spread over a motion, each moved over the origin and turned to face the same way."""
    poses = joints[np.linspace(0, len(joints) - 1, MOMENTS).round().astype(int)]
    across = poses[:, sk.HIPS[0]] - poses[:, sk.HIPS[1]]
    centred = poses - poses[:, None, sk.PELVIS] * [1, 1, 0]
    return turn_xy(centred, -np.arctan2(across[:, 1], across[:, 0])[:, None]).astype(np.float32)


def distances_cm(groups: Iterable[list[Signature]]) -> list[float]:
    """For each motion, its mean joint distance from a few others of its group, drawn at random."""
    rng, found = np.random.default_rng(0), []
    for group in (group for group in groups if len(group) > 1):
        for number, signature in enumerate(group):
            others = (number + 1 + rng.choice(len(group) - 1, min(PARTNERS, len(group) - 1), False)) % len(group)
            found.append(100 * float(np.linalg.norm([group[other] - signature for other in others], axis=-1).mean()))
    return found
