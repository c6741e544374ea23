"""One hold of a timeline, cut out frame by frame for the code that edits a capture to it."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.skeleton import Skeleton
from ..core.clearing import guided_frames, hand_way
from ..core.events import Events
from ..core.grasps import Grasp, Hold
from ..core.timeline import Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import X, Z, ease, transform, turn_xy, upright
from ..planning.tempo import share_of_limit


@dataclass(frozen=True)
class HeldSpan:
    """From the walk up to the object to the step away. Frames count from its own start."""

    person: Float[Array, "frames 3"]
    object: Float[Array, "frames 4"]
    shape: Shape
    grasp: Grasp
    events: Events
    burden: float
    slid: Float[Array, "frames"]
    hand_ways: Float[Array, "frames 2 3"] | float = 0.0
    """From the grasp to each hand on its way in and out, in the object's frame. `events` count that as holding."""

    def __len__(self) -> int:
        return len(self.person)

    @property
    def hold(self) -> Hold:
        return self.grasp.hold

    @property
    def object_poses(self) -> Float[Array, "frames 4 4"]:
        return upright(self.object)

    @property
    def engaged(self) -> Float[Array, "frames"]:
        """From 0, with the hands free, to 1, with them on the object."""
        events = self.events
        return self._ramps(events.reach, events.touch, events.release, events.hands_free)

    @property
    def riding(self) -> Float[Array, "frames"]:
        """From 0, where the object rests, to 1, where it has its place before the person."""
        events = self.events
        return ease(self._ramps(events.lift_off, events.in_transit, events.lower, events.set_down))

    def world_from_wrists(self, object_poses: Array, skeleton: Skeleton) -> Float[Array, "frames 2 4 4"]:
        """For both hands, even if only one is used."""
        both = replace(self.grasp, hold=replace(self.hold, hands="both"))
        wrists = np.tile([one.target_from_wrist(skeleton) for one in both.contacts("", 0, 0)], (len(self), 1, 1, 1))
        wrists[..., :3, 3] -= self.grasp.slide_m * self.slid[:, None, None] * Z
        wrists[..., :3, 3] += self.hand_ways
        return object_poses[:, None] @ wrists

    def grip(self) -> Float[Array, "frames 3"]:
        """The planned middle of the palms."""
        middle = transform(self.object_poses, self.grasp.palms).mean(axis=1)
        if self.hold.gait.backs_up:  # it tips about the floor, and so brings the grip nearer
            middle -= np.sin(self.grasp.tilt) * (self.riding * middle[:, 2])[:, None] * turn_xy(X, self.person[:, 2])
        return middle - self.grasp.slide_m * self.slid[:, None] * Z

    def _ramps(self, rises: int, risen: int, falls: int, fallen: int) -> Float[Array, "frames"]:
        frames = np.arange(len(self))
        falling = (fallen - frames) / (fallen - falls) if fallen > falls else 1.0
        return np.minimum((frames - rises) / (risen - rises), falling).clip(0, 1)


def held_spans(timeline: Timeline) -> list[tuple[slice, HeldSpan]]:
    spans = []
    for one, events in zip(timeline.handlings, (segment.events for segment in timeline.segments if segment.events)):
        span, entity = one.span, timeline.entities[one.entity]
        load, slid = share_of_limit(one.grasp, entity.mass_kg or 0.0), one.slid(np.arange(len(timeline))[span])
        tracks = timeline.root[span], timeline.paths[one.entity][span]
        held = HeldSpan(*tracks, entity.shape, one.grasp, events, load, slid)
        spans.append((span, held if one.grasp.clearing is None else _with_hand_ways(held)))
    return spans


def _with_hand_ways(held: HeldSpan) -> HeldSpan:
    frames, grasp, events = np.arange(len(held)), held.grasp, held.events
    ways = hand_way(grasp, 0, events.touch - frames) + hand_way(grasp, 1, frames - events.release)
    release = min(events.release + guided_frames(grasp, 1), events.end)
    events = events._replace(touch=events.touch - guided_frames(grasp, 0), release=release)
    return replace(held, events=events, hand_ways=ways)
