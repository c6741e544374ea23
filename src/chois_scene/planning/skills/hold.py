"""The segments of one hold, from its waypoints and events: Pick, Transport and Place overlap one Walk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body.body import bundled_body
from ...core.clearing import Legs, guided_frames, hand_way
from ...core.constraints import WAYPOINT_FRAMES, EffectorPose, EntityPath, RootPath, interpolate
from ...core.contacts import Contact
from ...core.events import Events
from ...core.grasps import Grasp
from ...core.timeline import Segment
from ...geometry.transforms import from_stance, to_stance, upright
from ..search.pacing import Stances
from ..search.reach import LIFT_SHARES

CLEAR_OF_SUPPORT_M = 0.08
"""An object goes at least this far up before it goes sideways."""
STRAIGHT_LIFT_M = 0.2
"""A lift that is shorter than this, and more up than sideways, needs no arc."""


def through_events(
    entity: str, grasp: Grasp, stances: Stances, poses: Float[Array, "waypoints 4"], events: Events
) -> list[Segment]:
    """The person stands from `arrive` to `set_off`, and from `halt` to `leave`, at a waypoint that falls in each.

    Of the object's `poses`, the first, the last and those in transit are read. Its lift and lowering follow from them.
    """
    grid = WAYPOINT_FRAMES * np.arange(len(stances))
    stops = dict(zip(grid.tolist(), stances))
    for first, last in ((events.arrive, events.set_off), (events.halt, events.leave)):
        stops = dict.fromkeys((first, last), stances[-(-first // WAYPOINT_FRAMES)]) | stops
    root = RootPath(np.array(sorted(stops)), np.array([stops[frame] for frame in sorted(stops)]))
    knots = {frame: pose for frame, pose in zip(grid.tolist(), poses) if events.in_transit < frame < events.lower}
    knots |= {0: poses[0]} if events.in_hand else _transfer(root, grasp, poses[0], events.lift_off, events.in_transit)
    if events.release < events.end:
        knots |= _transfer(root, grasp, poses[-1], events.set_down, events.lower)
    else:
        knots[events.end] = poses[-1]
    walk, *others = segments(entity, grasp, root, knots, events)
    return [replace(walk, events=events), *others]


def segments(entity: str, grasp: Grasp, root: RootPath, poses: Mapping[int, Array], events: Events) -> list[Segment]:
    """`poses` are the object's, by frame."""

    def part(skill: str, first: int, last: int, reach: int = 0, withdraw: int = 0) -> Segment:
        frames = np.array(sorted(frame for frame in poses if first <= frame <= last))
        path = EntityPath(frames - first, entity, np.array([poses[k] for k in frames]), grasp, skill == "transport")
        contacts = grasp.contacts(entity, reach, last - first - withdraw, reach, withdraw)
        ways = _hand_ways(grasp, path, contacts) if grasp.clearing is not None and (reach or withdraw) else ()
        return Segment(skill, (path, *ways), contacts, first_frame=first)

    parts = [Segment("walk", (root,))]
    if not events.in_hand:
        parts.append(part("pick", events.reach, events.in_transit, reach=events.touch - events.reach))
    parts.append(part("transport", events.in_transit, events.lower))
    if events.release < events.end:
        parts.append(part("place", events.lower, events.hands_free, withdraw=events.hands_free - events.release))
    return parts


def _hand_ways(grasp: Grasp, path: EntityPath, contacts: Sequence[Contact]) -> Iterator[EffectorPose]:
    """Each wrist over the last of its reach, or the first of its withdrawal."""
    skeleton = bundled_body().skeleton
    for contact in contacts:
        end = int(not contact.reach_frames)
        rest, apart = path.poses[-end], np.arange(1, 1 + guided_frames(grasp, end, whole=True))
        apart = apart[: contact.reach_frames + contact.withdraw_frames]
        wrist = contact.target_from_wrist(skeleton)
        wrists = np.tile(wrist, (len(apart), 1, 1))
        wrists[:, :3, 3] += (1 - grasp.hold.size) * (contact.position - wrist[:3, 3])
        wrists[:, :3, 3] += hand_way(grasp, end, apart)[:, contact.effector]
        frames, order = (contact.last + apart, 1) if end else (contact.first - apart, -1)
        yield EffectorPose(frames[::order], contact.effector, upright(rest) @ wrists[::order])


def _transfer(root: RootPath, grasp: Grasp, rest: Float[Array, "4"], rests: int, rides: int) -> dict[int, Array]:
    """From the frame in which the object `rests` to that in which it `rides`. A lift goes mostly up at first."""
    frames = np.array([rests, (rests + rides) // 2, rides])
    if grasp.clearing is not None:
        frames = np.linspace(rests, rides, abs(rides - rests) + 1).round().astype(int)
    stances = interpolate(root.frames, root.stances, frames)
    start = to_stance(stances[0], rest[:3])
    move = (grasp.transit - start) * [1, 1, grasp.hold.lifts]
    if grasp.clearing is None:
        way = np.array([0 * move, np.maximum(LIFT_SHARES * move, [-np.inf, -np.inf, CLEAR_OF_SUPPORT_M]), move])
    else:
        way = Legs.of(grasp.clearing[int(rides < rests)], move).at(np.linspace(0, 1, len(frames)))
    positions = from_stance(stances, start + way)
    knots = dict(zip(frames.tolist(), np.column_stack([positions, rest[3] + stances[:, 2] - stances[0, 2]])))
    straight = np.linalg.norm(move) < STRAIGHT_LIFT_M and np.linalg.norm(move[:2]) < move[2]
    if grasp.clearing is None and (straight or not grasp.hold.lifts):
        knots = {rides: knots[rides]}
    return knots | {rests: rest}
