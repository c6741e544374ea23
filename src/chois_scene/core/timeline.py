"""A timeline: segments of contacts and constraints. It is all that planning hands to the model and to the checks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ..geometry.shape import Shape
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import ease, from_stance, to_stance, upright
from .constraints import WAYPOINT_FRAMES, Constraint, EntityPath, JointPath, RiderPath, RootPath, interpolate
from .contacts import Contact, merged
from .events import Events
from .grasps import Grasp

Kind = TypeVar("Kind", bound=Constraint)
TAKING_OVER_FRAMES = 6
"""An entity passes from the world's frame to the person's over this long."""
SLIDING_FRAMES = 3, 26
"""Hands slide under a load between so long after it is lifted, and back as long before it is set down."""


@dataclass(frozen=True)
class Entity:
    """A thing of the scene, as the model and the checks know it."""

    name: str
    kind: str
    """Its class, such as `chair`."""
    shape: Shape
    mass_kg: float | None = None
    tip: float | None = None
    """If it has been laid on its side, as in `tipping.py`. The shape is then as it lies."""
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    """Where `mass_kg` acts. For one of two bearers, these are their share of the load, and their end of it."""


class Part(Enum):
    """What a person does, in a timeline whose entity another person holds too. See `sharing.py`."""

    LEADS = auto()
    """The load is sampled with them, and stays level."""
    FOLLOWS = auto()
    """Its path is exact, since it is the one that was sampled with the other."""
    GIVES = auto()
    """They let go of it in the air, once the other has hold of it."""
    RECEIVES = auto()


@dataclass(frozen=True)
class Segment:
    """What one skill asks for. The frames of its constraints and contacts count from its own first."""

    skill: str
    constraints: tuple[Constraint, ...]
    """Any `RootPath` comes first. A segment that has none overlaps the last one that has."""
    contacts: tuple[Contact, ...] = ()
    caption: str = ""
    """What the model is told in words."""
    first_frame: int = 0
    events: Events | None = None
    """Of the hold that a walk is part of, for the plan file. Without them, all that happens does so at waypoints."""

    @property
    def last_frame(self) -> int:
        return self.first_frame + int(self.constraints[0].frames[-1])


@dataclass(frozen=True)
class Handling:
    """One unbroken hold on an entity, as a timeline's contacts and constraints show it."""

    entity: str
    grasp: Grasp
    caption: str
    contact: Contact
    """Of one of the hands. The other's frames are the same."""
    transit: tuple[int, int]
    """The frames from which, and until which, the entity keeps its place before the person."""
    span: slice
    """From the walk up to it to the walk up to the next. The last frame of one is the first of the next."""
    moving: tuple[int, int]
    """The frames of lift-off and set-down."""

    def slid(self, frames: Int[Array, "n"]) -> Float[Array, "n"]:
        """How much of the grasp's `slide_m` the palms have gone."""
        inside = np.minimum(frames - self.moving[0], self.moving[1] - frames)
        return ease(np.interp(inside, SLIDING_FRAMES, (0.0, 1.0)))


@dataclass(frozen=True)
class OffHand:
    """A hold that one hand keeps through a whole timeline, beside those of its segments. See `off_hand.py`."""

    entity: Entity
    handling: Handling

    @property
    def side(self) -> int:
        return int(self.handling.contact.effector)


@dataclass(frozen=True)
class Timeline:
    """One person's segments. Where they overlap, the later one's path wins."""

    segments: tuple[Segment, ...]
    entities: Mapping[str, Entity] = field(default_factory=dict)
    """Those that the segments name. `planning.finishing` gives these and the terrain."""
    terrain: Terrain = FLAT
    guessed: frozenset[str] = frozenset()
    """What is only filled in, so that the model may depart from it: any of `root`, `grasp` and `timing`."""
    riders: Mapping[str, Float[Array, "4"]] = field(default_factory=dict)
    """What goes with a moved drawer or door, or with the seated person: each one's first x, y, z and yaw."""
    off_hand: OffHand | None = None
    part: Part | None = None
    meanwhile: Mapping[str, Float[Array, "4"]] = field(default_factory=dict)
    """Where the person's partner has things by its end: each one's x, y, z and yaw."""

    @classmethod
    def sequence(cls, segments: Iterable[Segment]) -> "Timeline":
        """Each root path begins in the frame in which the one before ends, and takes along what overlaps it."""
        placed, end, delay = list[Segment](), 0, 0
        for segment in segments:
            if isinstance(segment.constraints[0], RootPath):
                delay = end - segment.first_frame
                end = segment.last_frame + delay
            placed.append(replace(segment, first_frame=segment.first_frame + delay))
        return cls(tuple(placed))

    def with_segments(self, segments: Iterable[Segment]) -> "Timeline":
        """Others in sequence, among the same entities."""
        return replace(self, segments=Timeline.sequence(segments).segments)

    @property
    def all_entities(self) -> dict[str, Entity]:
        """With any in the off hand."""
        return {**self.entities, **({self.off_hand.entity.name: self.off_hand.entity} if self.off_hand else {})}

    def __len__(self) -> int:
        return 1 + max(segment.last_frame for segment in self.segments)

    def constraints(self, kind: type[Kind]) -> list[Kind]:
        """Those of one kind, with frames that count from the timeline's start."""
        placed = ((one, segment.first_frame) for segment in self.segments for one in segment.constraints)
        return [replace(one, frames=one.frames + first) for one, first in placed if isinstance(one, kind)]

    @cached_property
    def contacts(self) -> list[Contact]:
        return merged(one.delayed(segment.first_frame) for segment in self.segments for one in segment.contacts)

    @cached_property
    def hand_contact(self) -> Bool[Array, "frames 2"]:
        frames, touching = np.arange(len(self)), np.zeros((len(self), 2), bool)
        for contact in self.contacts:
            touching[:, contact.effector] |= (frames >= contact.first) & (frames <= contact.last)
        return touching

    @property
    def holding(self) -> Bool[Array, "frames"]:
        return np.any(self.hand_contact, axis=1)

    @cached_property
    def root(self) -> Float[Array, "frames 3"]:
        """The person's planned x, y and heading."""
        root = np.zeros((len(self), 3))
        for path in self.constraints(RootPath):
            frames = np.arange(path.frames[0], path.frames[-1] + 1)
            root[frames] = interpolate(path.frames, path.stances, frames)
        return root

    @property
    def waypoints(self) -> Float[Array, "waypoints 3"]:
        return self.root[::WAYPOINT_FRAMES]

    @cached_property
    def paths(self) -> dict[str, Float[Array, "frames 4"]]:
        """Each moved entity's planned x, y, z and yaw."""
        poses: dict[str, dict[int, Array]] = {}
        for path in self.constraints(EntityPath):
            poses.setdefault(path.entity, {}).update(zip(path.frames.tolist(), path.poses))
        return {name: self._path(own) for name, own in poses.items()}

    def _path(self, poses: Mapping[int, Array]) -> Float[Array, "frames 4"]:
        """While it is held, an entity is interpolated in the person's frame, and so stays in hand round a corner."""
        knots, frames = np.array(sorted(poses)), np.arange(len(self))
        rows = np.array([poses[knot] for knot in knots])
        path, relative = interpolate(knots, rows, frames), to_stance(self.root[knots.clip(0, frames[-1])], rows[:, :3])
        share = np.zeros(len(frames))
        for first, last in (one.moving for one in self.handlings):
            share = np.maximum(share, ease(np.minimum(frames - first, last - frames) / TAKING_OVER_FRAMES))
        share[np.isin(frames, knots)] = 0  # so that the given poses stay exact
        path[:, :3] += share[:, None] * (from_stance(self.root, interpolate(knots, relative, frames)) - path[:, :3])
        return path

    @cached_property
    def tracks(self) -> dict[str, Float[Array, "frames 4 4"]]:
        """The `paths`, as world from entity."""
        return {name: upright(path) for name, path in self.paths.items()}

    @cached_property
    def jointed(self) -> dict[str, JointPath]:
        """The entities that move on a joint."""
        return {path.entity: path for path in self.constraints(JointPath)}

    @cached_property
    def rider_paths(self) -> dict[str, Float[Array, "frames 4"]]:
        frames = np.arange(len(self))
        shifts = {one.entity: interpolate(one.frames, one.shifts, frames) for one in self.constraints(RiderPath)}
        slid = {name: rest + shifts[name] @ np.eye(2, 4) for name, rest in self.riders.items() if name in shifts}
        return slid | {
            name: path.joint.poses(rest, np.interp(frames, path.frames, path.values - path.values[0]))
            for path in self.jointed.values()
            for name, rest in self.riders.items()
        }

    @cached_property
    def handlings(self) -> list[Handling]:
        holds = list({(contact.target, contact.first): contact for contact in self.contacts}.values())
        departures = [int(path.frames[0]) for path in self.constraints(RootPath)]
        starts = [max(frame for frame in departures if frame <= one.first - one.reach_frames) for one in holds[1:]]
        spans = (slice(first, last + 1) for first, last in zip([0, *starts], [*starts, len(self) - 1]))
        return [self._handling(contact, span) for contact, span in zip(holds, spans)]

    def _handling(self, contact: Contact, span: slice) -> Handling:
        def is_during(path: EntityPath) -> bool:
            return path.entity == contact.target and path.frames[0] <= contact.last and path.frames[-1] >= contact.first

        paths = list(filter(is_during, self.constraints(EntityPath)))
        riding = [path.frames for path in paths if path.in_transit] or [np.array([contact.last])]
        transit = int(riding[0][0]), int(riding[-1][-1]) if contact.withdraw_frames else contact.last
        lift_off = max(int(paths[0].frames[0]), contact.first) if contact.reach_frames else contact.first
        set_down = min(max(int(path.frames[-1]) for path in paths), contact.last)
        moving = lift_off, set_down if contact.withdraw_frames else contact.last
        captions = [one.caption for one in self.segments if one.contacts and one.first_frame <= max(contact.first, 0)]
        return Handling(contact.target, paths[0].grasp, captions[-1], contact, transit, span, moving)
