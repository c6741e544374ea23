"""The arrays of a whole run, filled in step by step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...core.motion import Motion
from ...core.phases import phases_of
from ...core.plan import Plan
from ...geometry.transforms import rigid, to_quaternion_track, upright, with_steady_signs
from ...scenes.scene import Instance, Moved, Scene
from .stored import Tracks


@dataclass(frozen=True)
class RecordedStep:
    """It keeps only what is stored, in single precision, since a long run's motions would fill the memory."""

    first: int
    joints: Float[Array, "frames joints 3"]
    rotations: Float[Array, "frames joints 4"]
    foot_contact: Bool[Array, "frames 2"]
    hand_contact: Bool[Array, "frames 2"]
    tracks: Mapping[str, Float[Array, "frames 4 4"]]
    lead_frames: int

    @classmethod
    def of(cls, motion: Motion, first: int, lead_frames: int) -> "RecordedStep":
        """The step's own frames begin at `first`. Its `lead_frames` before that replace the end of the step before."""
        arrays = motion.poses.joints.astype(np.float32), to_quaternion_track(motion.poses.rotations).astype(np.float32)
        tracks = {name: track.astype(np.float32) for name, track in motion.tracks.items()}
        return cls(first, *arrays, motion.foot_contact, motion.hand_contact, tracks, lead_frames)


def tracks_of(parts: Sequence[RecordedStep], plan: Plan, scene: Scene, skeleton: sk.Skeleton) -> Tracks:
    def body(name: str) -> Array:
        return _overlaid([(part.first - part.lead_frames, getattr(part, name)) for part in parts])

    resting = np.reshape([_first_pose(scene[name]) for name in plan.moved], (-1, 4, 4))
    object_poses = np.tile(resting.astype(np.float32), (plan.frames, 1, 1, 1))
    for part, (span, planned) in zip(parts, plan.spans):
        for name, track in part.tracks.items():
            in_hand = planned.timeline.holding[0] or name not in planned.timeline.paths
            first = part.first - part.lead_frames if in_hand else part.first
            whole = object_poses[:, plan.moved.index(name)]
            whole[first : span.stop], whole[span.stop :] = track[first - span.stop :], track[-1]
        for name, path in planned.timeline.rider_paths.items():
            whole = object_poses[:, plan.moved.index(name)]
            track = upright(path) @ np.linalg.inv(upright(path[0])) @ whole[span.start]  # it may lie on its side
            whole[span], whole[span.stop :] = track, track[-1]
    hand_contact = _overlaid([(part.first, part.hand_contact[part.lead_frames :]) for part in parts])
    step = np.searchsorted(plan.first_frames, np.arange(plan.frames), side="right") - 1
    handled = np.array([next(map(plan.moved.index, one.timeline.paths), -1) for one in plan.steps])
    held_object = np.where(hand_contact.any(axis=1), handled[step], -1)
    for span, planned in plan.spans:
        if off_hand := planned.timeline.off_hand:
            held_object[span][~planned.timeline.holding] = plan.moved.index(off_hand.entity.name)
    return Tracks(
        fps=sk.FPS,
        joint_names=np.array(sk.JOINT_NAMES),
        parents=np.array(sk.PARENTS),
        rest_offsets=skeleton.offsets.astype(np.float32),
        joints=body("joints"),
        rotations=with_steady_signs(body("rotations")),
        object_names=np.array(plan.moved, str),
        object_poses=object_poses,
        hand_contact=hand_contact,
        foot_contact=body("foot_contact"),
        step=step,
        phase=_overlaid([(span.start, phases_of(planned.timeline)) for span, planned in plan.spans]),
        held_object=held_object,
        world_from_scene=scene.world_from_scene,
    )


def in_one_scene(people: Sequence[tuple[Plan, Tracks]]) -> list[Tracks]:
    """Each person's tracks, with all that anyone moves. A thing goes with whoever last took hold of it."""
    names = list(dict.fromkeys(name for plan, _ in people for name in plan.moved))
    frames = np.arange(max(plan.frames for plan, _ in people))
    object_poses = np.zeros((len(frames), len(names), 4, 4), np.float32)
    for k, name in enumerate(names):
        holds = [(frame, -number) for number, (plan, _) in enumerate(people) for frame in _taken_at(plan, name)]
        for frame, rank in [(0, max(rank for _, rank in holds)), *sorted(holds)]:
            plan, tracks = people[-rank]
            object_poses[frame:, k] = tracks.object_poses[
                frames[frame:].clip(max=plan.frames - 1), plan.moved.index(name)
            ]
    held = (np.array([*map(names.index, plan.moved), -1])[tracks.held_object] for plan, tracks in people)
    return [
        replace(tracks, object_names=np.array(names, str), object_poses=object_poses, held_object=own)
        for (_, tracks), own in zip(people, held)
    ]


def _taken_at(plan: Plan, name: str) -> Iterator[int]:
    for span, planned in plan.spans:
        holds = [one.contact for one in planned.timeline.handlings if one.entity == name]
        yield from (span.start + max(one.first, 0) for one in holds if one.reach_frames or not span.start)
        if name in planned.timeline.riders:
            yield span.start


def _first_pose(thing: Instance) -> Float[Array, "4 4"]:
    return thing.world_from_object if isinstance(thing, Moved) else rigid(np.eye(3), thing.position)


def _overlaid(parts: list[tuple[int, Array]]) -> Array:
    """Each array from its first frame until the next one's."""
    untils = [first for first, _ in parts[1:]]
    return np.concatenate([*(own[: until - first] for (first, own), until in zip(parts, untils)), parts[-1][1]])
