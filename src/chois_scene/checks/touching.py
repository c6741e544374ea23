"""Which parts of a body touch which instance, frame by frame, as measured from a finished motion."""

from collections.abc import Iterator, Mapping

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import Body
from ..body.collision import collision_spheres
from ..body.kinematics import Poses
from ..geometry.parts import box_of
from ..geometry.transforms import smooth, transform
from ..scenes.scene import Scene

TOUCHING_M, FINGER_M = 0.012, 0.01
"""A part touches what is within the first of its collision spheres. A hand has one of the second at each joint."""
_LIMBS = {"thigh": sk.HIPS, "shin": sk.KNEES, "upper_arm": sk.SHOULDERS, "forearm": sk.ELBOWS, "hand": sk.WRISTS}
BODY_PARTS = {
    "head": [sk.NECK, sk.HEAD],
    "torso": [*sk.SPINE, *sk.COLLARS],
    "pelvis": [sk.PELVIS],
    **{f"{side}_{name}": [bones[k]] for name, bones in _LIMBS.items() for k, side in enumerate(sk.SIDES)},
    **{f"{side}_foot": [sk.ANKLES[k], sk.TOES[k]] for k, side in enumerate(sk.SIDES)},
}


def touches(
    body: Body, poses: Poses, scene: Scene, tracks: Mapping[str, Float[Array, "frames 4 4"]]
) -> Iterator[tuple[str, str, Bool[Array, "frames"]]]:
    """A body part, an instance's name, and the frames in which they touch, without flickers of one frame."""
    spheres = collision_spheres(body).without(sk.WRISTS)  # whose fingers are straight
    hands = np.concatenate([poses.palms[:, :, None], poses.joints[:, sk.FINGER_JOINTS.reshape(2, -1)]], axis=2)
    centres = np.concatenate([spheres.centres(poses), hands.reshape(len(poses), -1, 3)], axis=1)
    bones = np.concatenate([spheres.bones, np.repeat(sk.WRISTS, hands.shape[2])])
    reach_m = TOUCHING_M + np.pad(spheres.radii, (0, 2 * hands.shape[2]), constant_values=FINGER_M)
    low, high = centres.min(axis=1) - reach_m.max(), centres.max(axis=1) + reach_m.max()
    for instance in scene.instances:
        if (track := tracks.get(instance.name)) is not None:
            frames, local = np.arange(len(poses)), transform(np.linalg.inv(track), centres)
            bounds = box_of(instance.shape.points)
        else:
            frames = np.flatnonzero(((low < instance.bounds[1]) & (high > instance.bounds[0])).all(axis=1))
            local, bounds = centres[frames], instance.bounds
        near = ((local > bounds[0] - reach_m[:, None]) & (local < bounds[1] + reach_m[:, None])).all(axis=2)
        if not near.any():
            continue
        cloud, touching = instance.cloud if track is None else instance.shape.cloud, np.zeros(centres.shape[:2], bool)
        rows, columns = np.nonzero(near)
        touching[frames[rows], columns] = cloud.touches(local[near], reach_m[columns])
        for part, own in BODY_PARTS.items():
            if (steady := smooth(np.any(touching[:, np.isin(bones, own)], axis=1), 1.0) > 0.5).any():
                yield part, instance.name, steady
