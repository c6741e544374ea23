"""The room that a person and what they move take up, moment by moment, as upright cylinders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from ...core.constraints import WAYPOINT_FRAMES
from ...core.off_hand import OffHandPath
from ...core.plan import PlannedStep
from ...core.seating import SEATED_FRAME, seating_of, stages_of
from ...core.timeline import Timeline
from ...geometry.shape import Shape, thin, tightest_rectangle
from ...geometry.transforms import from_stance, lengths, transform, turn_xy
from ..search.person import Person

Cylinders = Float[Array, "*batch 5"]
"""x, y, the radius, and the z of the bottom and the top. One whose radius is `ABSENT` meets nothing."""
ABSENT = -1e3
SAMPLE_FRAMES = 3
PER_SECOND = WAYPOINT_FRAMES // SAMPLE_FRAMES
BODY_M, LIMB_M, HAND_M = 0.29, 0.25, 0.14
"""Radii, at the usual height: round someone who stands still, a leaning trunk or a pair of legs, and the hands."""
STRIDING_M, STRIDING_M_S = 0.08, 0.5
"""Whatever goes this fast takes up this much more: limbs swing, and the motion strays from the plan."""
LOW_GRASP_M, HIPS_BACK_M = 0.8, 0.15
LYING_M = -0.6, 0.4, 0.8
"""From the pelvis of someone who lies, to the head, the knees and the feet."""
PER_THING, OVERSIZE_M = 3, 0.04
"""So many cylinders cover a thing. Round one at rest they may be this much tighter, since they overstate it."""


@dataclass(frozen=True)
class Occupancy:
    """Of one person's steps, `PER_SECOND` times a second. After the last sample all stays as it is."""

    body: Float[Array, "samples parts 5"]
    things: Float[Array, "samples cylinders 5"]
    taken: Bool[Array, "samples cylinders"]
    """Whether the thing has been taken from its first place."""
    left: Bool[Array, "samples cylinders"]
    """Whether it has been left in its last."""

    @classmethod
    def of(cls, steps: Sequence[PlannedStep], person: Person) -> "Occupancy":
        timelines = [one.timeline for one in steps]
        body = np.concatenate([_body(one, person)[bool(k) :] for k, one in enumerate(timelines)])
        firsts = np.cumsum([0, *((len(one) - 1) // SAMPLE_FRAMES for one in timelines)])
        names = list(dict.fromkeys(name for one in timelines for name in one.all_entities))
        things = np.zeros((len(body), len(names), PER_THING, 5))
        taken, left = np.zeros((2, *things.shape[:3]), bool)
        for first, timeline in zip(firsts, timelines):
            for name, (own, held) in _things(timeline).items():
                k, during = names.index(name), first + np.flatnonzero(held)
                things[first if taken[-1, k].any() else 0 :, k] = own[0]
                things[first : first + len(own), k], things[first + len(own) :, k] = own, own[-1]
                taken[during[0] :, k] = True
                left[:, k] = (np.arange(len(body)) > during[-1])[:, None]
        count = len(names) * PER_THING
        return cls(
            body, things.reshape(len(body), count, 5), taken.reshape(len(body), count), left.reshape(len(body), count)
        )

    def for_later_people(self) -> Cylinders:
        """They are planned with this person's things where those end, so a thing counts only until then."""
        return self._without(self.left)

    def for_earlier_people(self) -> Cylinders:
        """They were planned with this person's things where those began, so a thing counts only once it is taken."""
        return self._without(~self.taken)

    def _without(self, hidden: Bool[Array, "samples cylinders"]) -> Cylinders:
        things = self.things.copy()
        things[hidden, 2] = ABSENT
        return np.concatenate([self.body, things], axis=1).astype(np.float32)


def walking_radius_m(person: Person) -> float:
    return _standing_radius_m(person) + STRIDING_M


def _standing_radius_m(person: Person) -> float:
    return person.size * (BODY_M + max(person.wider_m, person.broader_m))


def during(cylinders: Cylinders, first: int, samples: int) -> Cylinders:
    return cylinders[np.arange(first, first + samples).clip(0, len(cylinders) - 1)]


def meet(own: Float[Array, "samples n 5"], others: Float[Array, "samples m 5"]) -> Bool[Array, "samples m"]:
    """Which of the others any of one's own cylinders overlaps."""
    (x, y, radius, low, high), (u, v, reach, bottom, top) = own.T[:, :, None], others.T[:, None]
    near = (x - u) ** 2 + (y - v) ** 2 < (radius + reach).clip(0) ** 2
    return np.any(near & (low < top) & (bottom < high), axis=0).T


def _body(timeline: Timeline, person: Person) -> Cylinders:
    """The trunk, and three more for what reaches out from it."""
    root, size, frames = timeline.root, person.size, np.arange(len(timeline))
    centres, radii = np.repeat(root[:, None, :2], 4, axis=1), np.full((len(root), 4), ABSENT)
    radii[:, 0], floor = _standing_radius_m(person) + _striding(root[:, :2]), timeline.terrain.floor(root)
    for handling in timeline.handlings:
        contact = handling.contact
        on = (frames > contact.first - contact.reach_frames) & (frames < contact.last + contact.withdraw_frames)
        palms = transform(timeline.tracks[handling.entity][on], handling.grasp.palms).mean(axis=1)
        hips = from_stance(root[on], np.array([-size * HIPS_BACK_M, 0.0]))
        centres[on, 1:] = np.stack([(root[on, :2] + palms[:, :2]) / 2, palms[:, :2], hips], axis=1)
        radii[on, 1:] = size * np.array([LIMB_M, HAND_M, BODY_M])
        radii[frames[on][palms[:, 2] - floor[on] > size * LOW_GRASP_M], 3] = ABSENT
    if seating := seating_of(timeline):
        stages = stages_of(timeline)
        pelvis, seated, up = seating.pelvis(stages), stages > 0, stages > SEATED_FRAME
        centres[seated, 1], centres[seated, 2] = seating.stance[:2], pelvis[seated, :2]
        radii[seated, 1:3] = size * LIMB_M
        for part, ahead_m in enumerate(LYING_M, 1):
            centres[up, part], radii[up, part] = from_stance(pelvis[up], np.array([size * ahead_m, 0])), size * BODY_M
    return _cylinders(centres, radii, floor[:, None], floor[:, None] + person.height_m)[::SAMPLE_FRAMES]


def _things(timeline: Timeline) -> dict[str, tuple[Cylinders, Bool[Array, "samples"]]]:
    """For each that is moved, also when it is held."""
    paths = {name: (path, timeline.holding) for name, path in timeline.paths.items()}
    if off_hand := OffHandPath.of(timeline):
        paths[off_hand.held.entity.name] = off_hand.poses, np.ones(len(timeline), bool)
    found = {}
    for name, (path, held) in paths.items():
        cover = _cover(timeline.all_entities[name].shape)
        centres = path[:, None, :2] + turn_xy(cover[None, :, :2], path[:, 3:])
        radii = cover[:, 2] + np.where(held[:, None], _striding(centres), -OVERSIZE_M)
        own = _cylinders(centres, radii.clip(0), path[:, 2:3] + cover[:, 3], path[:, 2:3] + cover[:, 4])
        found[name] = own[::SAMPLE_FRAMES], held[::SAMPLE_FRAMES]
    return found


@lru_cache(maxsize=64)
def _cover(shape: Shape) -> Cylinders:
    """In a row along its longer side, in its own frame."""
    angle = tightest_rectangle(shape.points)[0]
    plan = turn_xy(thin(shape.points[:, :2], 0.02), -angle)
    pieces = np.array_split(plan[plan[:, np.ptp(plan, axis=0).argmax()].argsort()].repeat(PER_THING, 0), PER_THING)
    centres = np.array([(one.min(axis=0) + one.max(axis=0)) / 2 for one in pieces])
    radii = [lengths(one - centre).max() for one, centre in zip(pieces, centres)]
    return _cylinders(turn_xy(centres, angle), radii, shape.points[:, 2].min(), shape.points[:, 2].max())


def _striding(places: Float[Array, "frames *batch 2"]) -> Float[Array, "frames *batch"]:
    speeds = WAYPOINT_FRAMES * lengths(np.gradient(places, axis=0))
    speeds[[0, -1]] = 0  # a step goes from rest to rest
    return STRIDING_M * (speeds / STRIDING_M_S).clip(0, 1)


def _cylinders(centres: Array, radii: ArrayLike, bottoms: ArrayLike, tops: ArrayLike) -> Cylinders:
    return np.stack(np.broadcast_arrays(centres[..., 0], centres[..., 1], radii, bottoms, tops), axis=-1)
