"""Whether people touch each other, or what another moves, as measured from their finished motions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.kinematics import Poses
from ..geometry.shape import Shape
from ..geometry.transforms import lengths, transform

MEASURES = "body_person_frames", "body_load_frames", "load_load_frames"
BODY_REACH_M = 1.15
"""No part of anyone is farther from their pelvis."""
LOADS_TOUCH_M, BRUSHED_M = 0.015, 0.025
"""Two things touch within the first. A thing at rest is scenery, which a body may brush by up to the second."""
CHUNK_FRAMES, ROUNDING_M = 64, 0.001


@dataclass(frozen=True)
class MovedThing:
    shape: Shape
    track: Float[Array, "frames 4 4"]


@dataclass(frozen=True)
class Figure:
    """One person, over the same frames as the others."""

    poses: Poses
    spheres: CollisionSpheres
    moves: Mapping[str, Bool[Array, "frames"]]
    """The frames of the steps in which they handle each thing."""
    uses: Mapping[str, Bool[Array, "frames"]]
    """Likewise of their seats and landmarks."""
    partner: Int[Array, "frames"]
    """The number of the person with whom they do the step, or -1."""
    has_a_partner: bool = False
    """In any step, also outside these frames."""
    joints: Float[Array, "frames joints 3"] | None = None
    """Those of the `poses`, if they are known already."""

    @classmethod
    def of(
        cls,
        poses: Poses,
        spheres: CollisionSpheres,
        step: Int[Array, "frames"],
        moved: Sequence[Collection[str]],
        used: Sequence[Collection[str]],
        partners: Sequence[int | None],
    ) -> "Figure":
        """The last three have an entry for each step."""

        def by_name(names: Sequence[Collection[str]]) -> dict[str, Bool[Array, "frames"]]:
            return {name: np.array([name in one for one in names])[step] for own in names for name in own}

        partner = np.array([-1 if one is None else one for one in partners])[step]
        return cls(poses, spheres, by_name(moved), by_name(used), partner, set(partners) != {None})

    @cached_property
    def boxes(self) -> Float[Array, "frames 2 3"]:
        """The lowest and the highest corner of a box round all the spheres."""
        joints = (self.poses.joints if self.joints is None else self.joints)[:, : sk.BODY_JOINTS]
        flesh_m = _farthest_from_bones_m(self.spheres, self.poses.skeleton) + ROUNDING_M
        return np.stack([joints.min(axis=1) - flesh_m, joints.max(axis=1) + flesh_m], axis=1)

    def has_to_do_with(self, name: str) -> Bool[Array, "frames"]:
        return np.zeros(len(self.poses), bool) | self.moves.get(name, False) | self.uses.get(name, False)


def touches(
    own: Figure, others: Mapping[int, Figure], loads: Mapping[str, MovedThing]
) -> dict[str, Bool[Array, "frames"]]:
    """For each of the `MEASURES`, the frames in which the person, or their load, touches."""
    people, things, both = np.zeros((3, len(own.poses)), bool)
    for number, other in others.items():
        people |= _bodies_touch(own, other, own.partner == number)
    joint = _handled_together(own, others)
    for name in dict.fromkeys(name for other in others.values() for name in other.moves):
        foreign = ~own.has_to_do_with(name)
        things |= foreign & _body_touches(own, loads[name], foreign)
        for carried in () if name in joint else own.moves.keys() - {name} - joint:
            shared = np.any([one.has_to_do_with(carried) for one in others.values()], axis=0)
            both |= _loads_touch(loads[carried], loads[name], foreign & ~shared)
    return dict(zip(MEASURES, (people, things, both)))


def _handled_together(own: Figure, others: Mapping[int, Figure]) -> set[str]:
    """Partners take turns, so such a thing is plain scenery while the other works. Anyone else tests it as a load."""
    return {name for name in own.moves if any(name in one.moves for one in others.values()) and own.has_a_partner}


def _bodies_touch(one: Figure, other: Figure, together: Bool[Array, "frames"]) -> Bool[Array, "frames"]:
    """The hands and forearms of two who work `together` may meet."""
    touching = _boxes_meet(one.boxes, other.boxes, ROUNDING_M)
    arms = np.outer(*(np.isin(own.spheres.bones, [*sk.ELBOWS, *sk.WRISTS]) for own in (one, other)))
    reach = one.spheres.radii[:, None] + other.spheres.radii
    for frames in _chunks(touching):
        first, second = (own.spheres.centres(own.poses[frames]) for own in (one, other))
        boxed = _boxes_meet(first, second, reach.max())
        touching[frames] = boxed
        frames, first, second = frames[boxed], first[boxed], second[boxed]
        squares = np.sum(first**2, axis=2)[..., None] + np.sum(second**2, axis=2)[:, None] - 2 * first @ second.mT
        touching[frames] = np.any((squares < reach**2) & ~(arms & together[frames, None, None]), axis=(1, 2))
    return touching


def _farthest_from_bones_m(spheres: CollisionSpheres, skeleton: sk.Skeleton) -> float:
    """A sphere moves with the bones that begin at its joint, so this is the same in every pose."""
    own = spheres.bones[:, None] == np.array(sk.PARENTS[1 : sk.BODY_JOINTS])
    bones = skeleton.offsets[1 : sk.BODY_JOINTS]
    shares = own * (spheres.offsets @ bones.T / np.sum(bones**2, axis=1).clip(1e-9)).clip(0, 1)
    return float((lengths(spheres.offsets[:, None] - shares[..., None] * bones).min(axis=1) + spheres.radii).max())


def _boxes_meet(
    first: Float[Array, "frames n 3"], second: Float[Array, "frames m 3"], within_m: float
) -> Bool[Array, "frames"]:
    gaps = np.maximum(first.min(axis=1) - second.max(axis=1), second.min(axis=1) - first.max(axis=1))
    return lengths(gaps.clip(0)) < within_m


def _body_touches(one: Figure, load: MovedThing, asked: Bool[Array, "frames"]) -> Bool[Array, "frames"]:
    reach_m, moving = BODY_REACH_M + lengths(load.shape.points).max(), _moving(load)
    touching = asked & (lengths(one.poses.pelvis - load.track[:, :3, 3]) < reach_m)
    for frames in _chunks(touching):
        local = transform(np.linalg.inv(load.track[frames]), one.spheres.centres(one.poses[frames]))
        depths = one.spheres.depths(local, load.shape.cloud).max(axis=1)
        touching[frames] = depths > np.where(moving[frames], 0.0, BRUSHED_M)
    return touching


def _loads_touch(one: MovedThing, other: MovedThing, asked: Bool[Array, "frames"]) -> Bool[Array, "frames"]:
    reach_m = sum(lengths(own.shape.points).max() for own in (one, other))
    touching = asked & (_moving(one) | _moving(other))
    touching &= lengths(one.track[:, :3, 3] - other.track[:, :3, 3]) < reach_m
    for frames in _chunks(touching):
        local = transform(np.linalg.inv(other.track[frames]) @ one.track[frames], one.shape.coarse.points)
        touching[frames] = other.shape.cloud.touches(local, LOADS_TOUCH_M).any(axis=1)
    return touching


def _moving(load: MovedThing) -> Bool[Array, "frames"]:
    return np.abs(np.gradient(load.track, axis=0)).max(axis=(1, 2)) > 1e-5


def _chunks(chosen: Bool[Array, "frames"]) -> Sequence[Int[Array, "n"]]:
    frames = np.flatnonzero(chosen)
    return [frames[first : first + CHUNK_FRAMES] for first in range(0, len(frames), CHUNK_FRAMES)]
