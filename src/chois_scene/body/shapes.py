"""The bundled mesh in different people's shapes, at the usual height. `scripts/bake_shapes.py` baked them."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from numpy import ndarray as Array

from ..geometry.transforms import X
from . import skeleton as sk
from .body import Body, bundled_body
from .traits import RANGES, Traits

SHAPES_FILE = Path(__file__).with_name("shapes.npz")
UNIT_M = 0.0002


@cache
def _shapes() -> dict[str, Array]:
    """Each is the joints and then the vertices. The file has the steps from one to the next, which compress well."""
    with np.load(SHAPES_FILE) as data:
        return {name: UNIT_M * np.cumsum(data[name], axis=-1, dtype=np.float32).mT for name in data.files}


def bare_body(traits: Traits) -> Body:
    """It has the bundled body's faces and skin weights, and as yet its colours."""
    usual, rng, faces = bundled_body(), Random(traits.face), _shapes()["faces"]
    young, older, slimmer, stouter = _shapes()[traits.sex]
    points = young + np.interp(traits.age, RANGES["age"], (0, 1)) * older
    points += abs(traits.build) * (stouter if traits.build > 0 else slimmer)
    points += np.tensordot([2 * rng.random() - 1 for _ in faces], faces, 1)
    points *= usual.skeleton.height_m / points[:, 1].max()
    joints, vertices = np.split(_with_arms_of(usual.skeleton, points), [len(sk.PARENTS)])
    return replace(usual, skeleton=sk.Skeleton.through(joints, usual.skeleton.height_m), vertices=vertices)


def _with_arms_of(skeleton: sk.Skeleton, points: Array) -> Array:
    """The planner goes by the usual reach, so the arms are stretched to it: by 2 cm or so for a woman or an old man."""
    (shoulder, wrist), x = points[[sk.SHOULDERS[0], sk.WRISTS[0]], 0], points[:, 0]
    more_m = skeleton.arm_length_m - (wrist - shoulder)
    on_arm = np.interp(np.abs(x), (shoulder, wrist), (0, 1)) * (points[:, 1] > points[sk.SPINE[1], 1])
    return points + np.outer(np.sign(x) * more_m * on_arm, X)
