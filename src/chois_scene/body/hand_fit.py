"""Where the skin of a body's own hand meets a shape. A rig's hand may be far thicker or shorter than its bones say."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from trimesh import Trimesh
from trimesh.sample import sample_surface
from trimesh.triangles import points_to_barycentric

from ..geometry.shape import Shape
from ..geometry.transforms import Y, transform
from . import skeleton as sk
from .body import BODIES_KEPT, Body
from .fingers import FINGER_OF_ROW, OPEN, THUMB, posed_with
from .kinematics import Poses
from .skin import Skin, skin_of

HEEL_FROM, PALM_SPAN = 0.1, (0.5, 1.05)
"""As shares of the way from the wrist to the knuckles."""
THUMB_WEIGHTS = 0.2, 0.7
"""Skin that follows the thumb by more than the first is its ball, and by more than the second the thumb itself."""
SKIN_POINTS = 5000
TOUCH_M = 0.004
"""Skin that is this near to one of a shape's points touches it. Those are 1 cm apart, so an edge may be nearer."""
APPROACH_M = np.arange(-0.02, 0.0351, 0.0015)
"""The moves towards a shape that are tried, from clear of it."""
OPENINGS = np.linspace(0, 1, 16)
GIVE_M = np.array([0.0, 0.003])
"""Of the palm and the heel. The heel is soft, and may come right up to a surface."""
WIDEST = OPEN - np.outer(np.arange(len(OPEN)) < THUMB, [0.35, 0.0, 0.0])
"""Fingers bend back at the knuckles, as they must on a flat side if the wrist is lifted."""
MITTEN = 0.9
"""On a mitten, the finger with the most weight has less than this share of the fingers' weight, on average."""


@dataclass(frozen=True)
class HandSkin:
    """Points spread evenly over one hand, however large its faces are."""

    skeleton: sk.Skeleton
    side: int
    skin: Skin
    palm: Bool[Array, "n"]
    heel: Bool[Array, "n"]
    """What is nearer to the wrist, and the ball of the thumb. A mitten's weights do not tell that, so it has none."""
    digit: Int[Array, "n"]
    """-1 for what is on no finger or thumb."""
    is_mitten: bool
    """Whether the fingers share one skin, which crumples unless they bend alike."""

    def room_m(
        self, flexion: Float[Array, "row joint"], shape: Shape, shape_from_wrist: Float[Array, "4 4"]
    ) -> Float[Array, "palm_heel"]:
        """How far each can go the way that it faces. Negative if it must come out, infinite if it meets nothing."""
        skin, rooms_m = transform(shape_from_wrist, self._posed(flexion[None])[0]), []
        for part in (self.palm, self.heel):
            moved = skin[part] + APPROACH_M[:, None, None] * (shape_from_wrist[:3, :3] @ -Y)
            touching = np.any(shape.cloud.touches(moved, TOUCH_M), axis=1)
            meets = APPROACH_M[:-1][touching[1:] & ~touching[:-1]]
            rooms_m.append(APPROACH_M[0] if touching[APPROACH_M <= 0].all() else meets.min(initial=np.inf))
        return np.array(rooms_m) + GIVE_M

    def opened(
        self, flexion: Float[Array, "row joint"], shape: Shape, shape_from_wrist: Float[Array, "4 4"]
    ) -> Float[Array, "row joint"]:
        """With each digit opened until its skin is out of the shape. One that never is stays as it was."""
        if self.is_mitten:
            flexion = np.vstack([np.tile(np.median(flexion[:THUMB], axis=0), (THUMB, 1)), flexion[THUMB:]])
        tried = flexion + OPENINGS[:, None, None] * (WIDEST - flexion)
        touching = shape.cloud.touches(
            self._posed(tried) @ shape_from_wrist[:3, :3].T + shape_from_wrist[:3, 3], TOUCH_M
        )
        clear = np.array([touching[:, self.digit == digit].any(axis=1).argmin() for digit in range(len(sk.FINGERS))])
        clear[:THUMB] = clear[:THUMB].max() if self.is_mitten else clear[:THUMB]
        return tried[clear[FINGER_OF_ROW], np.arange(len(flexion))]

    def _posed(self, flexions: Float[Array, "poses row joint"]) -> Float[Array, "poses n 3"]:
        """In the wrist's frame."""
        count = len(flexions)
        rest = Poses(self.skeleton, np.zeros((count, 3)), np.tile(np.eye(3), (count, sk.BODY_JOINTS, 1, 1)))
        poses = posed_with(rest, np.stack([flexions] * 2, axis=1))
        return self.skin.vertices(poses, slice(None)) - poses.joints[:, sk.WRISTS[self.side], None]


@lru_cache(maxsize=2 * BODIES_KEPT)
def hand_skin_of(body: Body, side: int) -> HandSkin | None:
    """None if no skin follows that hand."""
    wrist, digits = sk.WRISTS[side], sk.FINGER_JOINTS[side]
    on_hand = np.sum(body.weights * np.isin(body.bones, [wrist, *digits.ravel()]), axis=1) > 0.5
    used, faces = np.unique(body.faces[on_hand[body.faces].all(axis=1)], return_inverse=True)
    if not len(used):
        return None
    mesh, skin = Trimesh(body.vertices[used], faces.reshape(-1, 3), process=False), skin_of(body, used)
    rest, under = sample_surface(mesh, SKIN_POINTS, seed=0)[:2]
    corners = points_to_barycentric(mesh.triangles[under], rest).astype(np.float32)
    shares = np.einsum("nc,nck->nk", corners, skin.shares[mesh.faces[under]])
    weights, knuckle = shares[:, -len(sk.PARENTS) :][:, digits].sum(axis=2), body.skeleton.offsets[digits[1, 0]]
    along = (rest - body.skeleton.rest_joints[wrist]) @ knuckle / (knuckle @ knuckle)
    thumb = weights[:, THUMB] > THUMB_WEIGHTS[0]
    palm, fingers = ~thumb & (along > PALM_SPAN[0]) & (along < PALM_SPAN[1]), ~thumb & (along >= PALM_SPAN[1])
    own = weights[fingers, :THUMB]
    is_mitten = bool(own.max(axis=1).sum() < MITTEN * own.sum())
    ball = thumb & (weights[:, THUMB] < THUMB_WEIGHTS[1]) & (along < PALM_SPAN[1])
    heel = (along > HEEL_FROM) & (ball | (along <= PALM_SPAN[0])) & (not is_mitten)
    digit = np.select([thumb & ~heel, fingers], [THUMB, weights[:, :THUMB].argmax(axis=1)], -1)
    return HandSkin(body.skeleton, side, replace(skin, rest=rest, shares=shares), palm, heel, digit, is_mitten)
