"""A person: a skeleton and a skinned, coloured mesh. `scripts/bake_body.py` baked the bundled one."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from ..geometry.textures import Texture
from ..geometry.transforms import rotate
from .skeleton import Skeleton

BODY_FILE = Path(__file__).with_name("body.npz")
BODIES_KEPT = 10
"""What is derived from so many bodies is kept: enough for all the people of a run."""


@dataclass(frozen=True)
class Shaping:
    """Which SMPL-X body a run used. The model is licensed, so a run names its file and does not copy it."""

    file: str
    betas: tuple[float, ...]
    gender: str
    height_m: float
    pelvis: tuple[float, float, float]
    """At rest, from the model's origin. SMPL-X's `trans` is the pelvis's position less this."""


@dataclass(frozen=True)
class CharacterFile(Shaping):
    """Which rigged character a run used. Its `height_m` is the one that was planned for."""

    bones: tuple[tuple[str, str], ...]
    """The rows of the user's table: a joint, and the rig's bone for it."""
    scale: float


@dataclass(frozen=True, eq=False)
class Body:
    skeleton: Skeleton
    vertices: Float[Array, "vertices 3"]
    faces: Int[Array, "faces 3"]
    colours: UInt8[Array, "vertices 3"]
    bones: Int[Array, "vertices 4"]
    weights: Float[Array, "vertices 4"]
    shaping: Shaping | None = None
    """Only for an SMPL-X body or a character."""
    without_hair: "Body | None" = None
    """Only for a drawn person. Hair gives way, so this is what collides."""
    textures: tuple[Texture, ...] = ()
    """Only for a character: one for each of its primitives."""

    def resized(self, height_m: float) -> "Body":
        scale = height_m / self.skeleton.height_m
        skeleton, solid = self.skeleton.resized(height_m), self.without_hair and self.without_hair.resized(height_m)
        return replace(self, skeleton=skeleton, vertices=scale * self.vertices, without_hair=solid)

    def baked_colours(self) -> UInt8[Array, "vertices 3"]:
        """For a format that is given no textures."""
        texels = np.full(self.colours.shape, 255.0)
        if self.textures:
            texels[self.faces] = np.concatenate([one.at_corners() for one in self.textures])
        return np.rint(self.colours * texels / 255).astype(np.uint8)

    def dense_weights(self) -> Float[Array, "vertices 52"]:
        weights = np.zeros((len(self.vertices), len(self.skeleton.offsets)), np.float32)
        np.add.at(weights, (np.arange(len(weights))[:, None], self.bones), self.weights)
        return weights

    def skin(self, joints: Float[Array, "52 3"], global_rotations: Float[Array, "52 3 3"]) -> Float[Array, "n 3"]:
        """The mesh's vertices in one pose, by linear blend skinning."""
        shifts = joints - rotate(global_rotations, self.skeleton.rest_joints)
        return _skinned(self.vertices, self.bones, self.weights, global_rotations, shifts)


@kernel
def _skinned(
    vertices: Float[Array, "n 3"],
    bones: Int[Array, "n k"],
    weights: Float[Array, "n k"],
    turns: Float[Array, "52 3 3"],
    shifts: Float[Array, "52 3"],
) -> Float[Array, "n 3"]:
    posed = np.zeros(vertices.shape)
    for vertex in range(len(vertices)):
        x, y, z = vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2]
        for k in range(bones.shape[1]):
            for axis in range(3):
                row, shift = turns[bones[vertex, k], axis], shifts[bones[vertex, k], axis]
                posed[vertex, axis] += weights[vertex, k] * (row[0] * x + row[1] * y + row[2] * z + shift)
    return posed


@cache
def bundled_body() -> Body:
    with np.load(BODY_FILE) as data:
        vertices = data["vertices"].astype(float)
        skeleton = Skeleton(data["offsets"].astype(float), round(float(vertices[:, 1].max()), 3))
        return Body(
            skeleton, vertices, data["faces"].astype(int), data["colours"], data["bones"].astype(int), data["weights"]
        )


@lru_cache(maxsize=BODIES_KEPT)
def bundled_at(height_m: float) -> Body:
    """The same one each time, so that what is derived from it can be kept."""
    return bundled_body() if height_m == bundled_body().skeleton.height_m else bundled_body().resized(height_m)
