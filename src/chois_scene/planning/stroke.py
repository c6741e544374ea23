"""A stroke: one hand takes a door or a drawer from one value of its joint to another, and the feet follow."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import bundled_body
from ..body.skeleton import FPS
from ..core.clearing import guided_frames, hand_way
from ..core.constraints import WAYPOINT_FRAMES, Constraint, EffectorPose, JointPath, RootPath
from ..core.contacts import Contact
from ..core.events import Events
from ..core.grasps import WALK, Grasp
from ..core.joints import Joint
from ..core.timeline import Segment, Timeline
from ..geometry.transforms import ease, lengths, turn_xy, upright
from .finishing import DECIMALS, rounded_grasp, rounded_rows
from .search.following import RULES
from .search.pacing import Stances, continuing, frames_for, seconds_along, timed
from .tempo import Tempo

SHORTEST_FRAMES = 4 * WAYPOINT_FRAMES
BASE_S, SECONDS_PER_M, PEAK = 0.85, 1.15, 1.55
"""A stroke takes the first, and the second for each metre of the handle; or its steps' cruising time by the third."""


@dataclass(frozen=True)
class Stroke:
    entity: str
    joint: Joint
    rest: Float[Array, "4"]
    """The link's pose at the first value."""
    values: tuple[float, float]
    grasp: Grasp
    events: Events
    """The joint moves from `lift_off` to `set_down`."""
    waypoints: Stances
    """Of the whole step. Those from `arrive` to `leave` are not read."""
    stances: Stances
    """At evenly spaced values of the joint."""

    @classmethod
    def paced(
        cls,
        entity: str,
        joint: Joint,
        rest: Float[Array, "4"],
        value: float,
        grasp: Grasp,
        paths: tuple[Stances, Stances],
        tempo: Tempo,
        speeds: tuple[float, float] = (1.0, 1.0),
    ) -> "Stroke":
        """From the joint's own value. `paths` and `speeds` are those of the walk up and of the stroke."""
        approach, stances = paths[0], continuing(paths[1], paths[0][-1, 2])
        poses = joint.poses(rest, np.linspace(0, value - joint.value, len(stances)))
        travel_m = lengths(np.diff(poses[:, :2] + turn_xy(grasp.palms[0, :2], poses[:, 3]), axis=0)).sum()
        reach, grip, stroke, withdraw, pause, _ = np.exp(np.multiply(tempo.durations, (0.12, 0.3, 0.1, 0.12, 0.3, 0)))
        low = np.interp((rest[2] + grasp.palms[0, 2]) / grasp.hold.size, (0.25, 0.9), (1.0, 0.0))
        moving_s = max(stroke * (BASE_S + SECONDS_PER_M * travel_m), PEAK * seconds_along(stances, WALK)[-1])
        reach, withdraw = (round(FPS * one * (0.6 + 0.3 * low)) + guided_frames(grasp, 0) for one in (reach, withdraw))
        standing = reach if tempo.careful else round(reach * (0.6 + 0.2 * low - 0.3 * tempo.overlaps[0]))
        arrive = max(frames_for(approach, WALK, speeds[0] * tempo.pace), reach - standing + 1)
        touch = arrive + standing
        lift_off = touch + round(6 * grip)
        set_down = lift_off + round(FPS * moving_s / speeds[1])
        release = set_down + round(4 * pause)
        end = max(-(-(release + withdraw + 4) // WAYPOINT_FRAMES) * WAYPOINT_FRAMES, SHORTEST_FRAMES)
        moving = lift_off, lift_off, lift_off + 1, set_down - 1, set_down, set_down
        events = Events(touch - reach, arrive, touch, *moving, release, end, release + withdraw, end)
        walked = timed(approach, WALK, arrive)[::WAYPOINT_FRAMES]
        values = round(joint.value, DECIMALS + 2), round(value, DECIMALS + 2)
        return cls(
            entity, joint, rest, values, rounded_grasp(grasp), events, rounded_rows(walked), rounded_rows(stances)
        )

    @classmethod
    def of(cls, timeline: Timeline) -> "Stroke":
        """The one that a step's timeline was made of."""
        (path,), (root,) = timeline.jointed.values(), timeline.constraints(RootPath)
        events = next(one.events for one in timeline.segments if one.events)
        stances = root.stances[np.searchsorted(root.frames, _stance_frames(events))]
        values = float(path.values[0]), float(path.values[-1])
        return cls(path.entity, path.joint, path.poses[0], values, path.grasp, events, timeline.waypoints, stances)

    def segments(self) -> list[Segment]:
        events, (first, last) = self.events, self.values
        knots = {
            WAYPOINT_FRAMES * k: row for k, row in enumerate(self.waypoints) if WAYPOINT_FRAMES * k < events.arrive
        }
        knots |= {events.arrive: self.stances[0], events.end: self.stances[-1]}
        knots |= dict(zip(_stance_frames(events).tolist(), self.stances))
        root = RootPath(np.array(sorted(knots)), np.array([knots[frame] for frame in sorted(knots)]))

        frames = np.arange(events.lift_off, events.set_down + 1)
        values = np.interp(_progress(np.linspace(0, 1, len(frames))), (0, 1), self.values)
        poses, own = self.joint.poses(self.rest, values - first), events.delayed(-events.reach)
        path = JointPath(frames - events.reach, self.entity, poses, self.grasp, joint=self.joint, values=values)
        (contact,) = self.grasp.contacts(self.entity, own.touch, own.release, own.touch, own.hands_free - own.release)
        constraints: tuple[Constraint, ...] = (path, *self._hand_ways(contact, poses))
        return [
            Segment("walk", (root,), events=events),
            Segment("open" if last > first else "close", constraints, (contact,), first_frame=events.reach),
        ]

    def _hand_ways(self, contact: Contact, poses: Float[Array, "frames 4"]) -> Iterator[EffectorPose]:
        """The wrist over the last of its reach, and the first of its withdrawal."""
        wrist = contact.target_from_wrist(bundled_body().skeleton)
        wrist[:3, 3] += (1 - self.grasp.hold.size) * (contact.position - wrist[:3, 3])
        for end, most in enumerate((contact.reach_frames, contact.withdraw_frames)):
            apart = np.arange(1, 1 + min(guided_frames(self.grasp, end, whole=True), most))[:: 1 if end else -1]
            wrists = np.tile(wrist, (len(apart), 1, 1))
            wrists[:, :3, 3] += hand_way(self.grasp, end, apart)[:, contact.effector]
            frames = contact.last + apart if end else contact.first - apart
            yield EffectorPose(frames, contact.effector, upright(poses[-end]) @ wrists)


def _progress(times: Float[Array, "n"]) -> Float[Array, "n"]:
    """From rest to rest, with a lower peak than the minimum-jerk ramp has."""
    return (ease(times) + 3 * times**2 * (3 - 2 * times)) / 4


def _stance_frames(events: Events) -> Array:
    """When the joint is at each of its evenly spaced values."""
    times = np.linspace(0, 1, 200)
    shares = np.interp(np.linspace(0, 1, RULES.poses), _progress(times), times)
    return np.rint(events.lift_off + shares * (events.set_down - events.lift_off)).astype(int)
