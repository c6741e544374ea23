"""The last centimetres: resting entities, planted feet, balance, and effectors in place. It invents no movement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.far_reach import over_the_same_feet, within_reach
from ..body.fingers import Grip, closed_on, pinched_on, with_fingers
from ..body.footing import plant_feet
from ..body.ik import ARMS, solve_limbs
from ..body.kinematics import Poses
from ..body.treading import Treads, trodden
from ..core.balance import InHand, balanced
from ..core.constraints import EffectorPose
from ..core.contacts import PALMS, Contact
from ..core.motion import Motion
from ..core.seating import lifted_feet, on_a_seat
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Entity, Handling, Part, Timeline
from ..geometry.terrain import FLAT, HeightMap, Terrain
from ..geometry.transforms import blend, blend_rigid, ease, from_rotvec, orthonormalise, rigid, smooth, to_rotvec
from .elbows import elbows_clear_of
from .following import following, short_of_scene
from .off_hand import off_hand_grips, off_hand_targets
from .resting import rested
from .riding import RIDES_UP_TO_M, riding
from .surroundings import Surroundings

BODY_SMOOTHING_FRAMES, OBJECT_SMOOTHING_FRAMES = 0.7, 1.2
SETTLING_FRAMES = 14
"""An entity goes from its exact resting pose to the sampled one, and back, over this long."""
REACH_FRAMES = 22
"""A hand's correction grows over this long before it is due, and fades as slowly after."""
SLIDE_STAGES = 5
"""The fingers are closed on the object at this many places along a slide, and blended between them."""
MOST_TRUNK_SHIFT_M = 0.06


def clean_up(motion: Motion, timeline: Timeline, correct: bool = True, around: Surroundings | None = None) -> Motion:
    """Unless it is to `correct` the motion, this only adds the fingers, which the model does not pose."""
    skeleton, handlings = motion.poses.skeleton, timeline.handlings
    grips = grips_of(timeline.contacts, timeline.entities, skeleton, handlings) + off_hand_grips(timeline, skeleton)
    if not correct:
        return replace(motion, poses=with_fingers(motion.poses, grips))
    seated, raised = on_a_seat(timeline), lifted_feet(timeline)
    motion = replace(motion, foot_contact=(motion.foot_contact | seated[:, None]) & ~raised)
    motion = _on_terrain(motion, timeline)
    tracks = {name: _settled(motion.tracks[name], timeline, entity) for name, entity in timeline.entities.items()}
    motion = replace(motion, tracks=tracks, hand_contact=timeline.hand_contact)
    in_hand = (InHand.of_entity(motion, one, timeline.terrain) for one in timeline.entities.values())
    motion = replace(motion, poses=balanced(motion.poses, next(in_hand, None), timeline.terrain, seated))
    if around and around.seat:
        motion = replace(motion, poses=rested(motion.poses, timeline, around.seat, around.spheres))
    for name, entity in timeline.entities.items():
        in_hands = _in_hands(motion.poses, tracks[name], timeline, entity)
        tracks[name] = short_of_scene(tracks[name], in_hands, entity.shape, around.surface) if around else in_hands
    wanted = [_in_world(one, _sliding(one, handlings), tracks[one.target], skeleton) for one in timeline.contacts]
    if timeline.part or any(one.flexions is not None for one in timeline.contacts):
        motion = replace(motion, poses=_trunk_to(motion.poses, wanted))
    wanted += off_hand_targets(motion.poses, timeline)
    poses = _reaching(
        motion.poses, [*wanted, *(one for one in timeline.constraints(EffectorPose) if one.effector in PALMS)]
    )
    for name, entity in timeline.entities.items():
        poses = elbows_clear_of(poses, tracks[name], entity.shape, around.surface if around else None)
    poses = with_fingers(poses, grips, around.finger_depths if around else None)
    return Motion(poses, tracks, timeline.hand_contact, motion.foot_contact)


def grips_of(
    contacts: Iterable[Contact],
    entities: Mapping[str, Entity],
    skeleton: sk.Skeleton,
    handlings: Sequence[Handling] = (),
) -> list[Grip]:
    """Hands that slide in one of the `handlings` close anew as they go, and so do those that lift a small thing."""

    def grip(contact: Contact) -> Grip:
        shape, wrist = entities[contact.target].shape, contact.target_from_wrist(skeleton)
        own = _handling_of(contact, handlings)
        if own and contact.flexions is not None:
            return Grip(contact.effector, contact.first, contact.last, contact.flexions, own.slid)
        if own and own.grasp.is_small:
            stages = [pinched_on(shape, skeleton, contact.effector, wrist, resting) for resting in (True, False)]
            return Grip(contact.effector, contact.first, contact.last, np.array(stages), own.slid)
        sliding = _sliding(contact, handlings)
        wrists = _lowered(wrist, np.linspace(0, sliding.grasp.slide_m, SLIDE_STAGES)) if sliding else wrist[None]
        flexions = closed_on(shape, skeleton, contact.effector, wrists)
        return Grip(contact.effector, contact.first, contact.last, flexions, sliding.slid if sliding else np.zeros_like)

    return list(map(grip, contacts))


def _sliding(contact: Contact, handlings: Sequence[Handling]) -> Handling | None:
    """The hold that the contact is part of, if its palms slide."""
    own = _handling_of(contact, handlings)
    return own if own and own.grasp.slide_m else None


def _handling_of(contact: Contact, handlings: Sequence[Handling]) -> Handling | None:
    return next((one for one in handlings if (one.entity, one.contact.first) == (contact.target, contact.first)), None)


def _lowered(target_from_wrist: Float[Array, "4 4"], by_m: Float[Array, "n"]) -> Float[Array, "n 4 4"]:
    lowered = np.tile(target_from_wrist, (len(by_m), 1, 1))
    lowered[:, 2, 3] -= by_m
    return lowered


def with_planted_feet(motion: Motion, terrain: Terrain = FLAT) -> Motion:
    feet = steady(motion.foot_contact)
    return replace(motion, poses=plant_feet(smoothed(motion.poses), feet, terrain=terrain), foot_contact=feet)


def _on_terrain(motion: Motion, timeline: Timeline) -> Motion:
    """With planted feet. On uneven ground they go to their footholds first."""
    terrain = timeline.terrain
    if not isinstance(terrain, HeightMap):
        return with_planted_feet(motion, terrain)
    treads = Treads.under(motion.poses, timeline.root, terrain, motion.poses.skeleton.height_m / USUAL_HEIGHT_M)
    feet = treads.contact(steady(motion.foot_contact))
    poses = trodden(smoothed(motion.poses), treads, feet, terrain)
    poses = trodden(plant_feet(poses, feet, terrain=terrain), Treads.of([], len(poses)), feet, terrain)
    return replace(motion, poses=poses, foot_contact=feet)


def eased_from(earlier: Motion, motion: Motion) -> Motion:
    """A motion that begins as `earlier`, another clean-up of its first frames, and becomes itself over their length."""
    start, share = slice(0, len(earlier)), ease(np.linspace(-0.1, 1.1, len(earlier)))
    tracks = {name: track.copy() for name, track in motion.tracks.items()}
    for name in tracks.keys() & earlier.tracks.keys():
        tracks[name][start] = blend_rigid(earlier.tracks[name], tracks[name][start], share)
    between = earlier.poses.towards(motion.poses[start], share[:, None])
    return replace(motion, poses=motion.poses.with_frames(start, between), tracks=tracks)


def steady(contact: Bool[Array, "frames 2"]) -> Bool[Array, "frames 2"]:
    """Contacts without the flickers of a frame or two."""
    return smooth(contact, 1.5) > 0.5


def smoothed(poses: Poses) -> Poses:
    pelvis, rotations = (smooth(track, BODY_SMOOTHING_FRAMES) for track in (poses.pelvis, poses.rotations))
    return replace(poses, pelvis=pelvis, rotations=orthonormalise(rotations))


def _settled(sampled: Float[Array, "frames 4 4"], timeline: Timeline, entity: Entity) -> Float[Array, "frames 4 4"]:
    """Exactly still outside contact. What slides keeps to the floor, and a small thing to its way in and out."""
    planned = timeline.tracks[entity.name]
    if entity.name in timeline.jointed or timeline.part in (Part.LEADS, Part.FOLLOWS):
        return planned
    free, shift = _freedom(timeline, entity), smooth((sampled - planned)[:, :3, 3], OBJECT_SMOOTHING_FRAMES)
    tilt = orthonormalise(smooth(sampled[:, :3, :3] @ planned[:, :3, :3].mT, OBJECT_SMOOTHING_FRAMES))
    poses = rigid(blend(np.eye(3), tilt, free) @ planned[:, :3, :3], planned[:, :3, 3] + free[:, None] * shift)
    for span in _slides(timeline, entity):
        poses[span, 2, 3] += entity.shape.lowest(planned[span]) - entity.shape.lowest(poses[span])
        if isinstance(timeline.terrain, HeightMap) and entity.shape.lowest(planned[span]).max() < RIDES_UP_TO_M:
            poses[span] = blend_rigid(poses[span], riding(poses[span], entity.shape, timeline.terrain), free[span])
    return poses


def _in_hands(poses: Poses, track: Array, timeline: Timeline, entity: Entity) -> Float[Array, "frames 4 4"]:
    """Under way the entity goes to the hands. What two carry only shifts, and what slides only over the floor."""
    if entity.name in timeline.jointed or timeline.part is Part.FOLLOWS:
        return track
    own = [one for one in timeline.contacts if one.target == entity.name]
    targets = [_in_world(one, _sliding(one, timeline.handlings), track, poses.skeleton) for one in own]
    moved = following(track, poses, targets, _freedom(timeline, entity))
    if timeline.part is Part.LEADS:  # the other end is held too, so it stays level and comes only half way
        return rigid(track[:, :3, :3], track[:, :3, 3] + (moved - track)[:, :3] @ [*entity.centre, 1.0] / 2)
    for span in _slides(timeline, entity):
        moved[span, :, :3], moved[span, 2] = track[span, :, :3], track[span, 2]
    return moved


def _freedom(timeline: Timeline, entity: Entity) -> Float[Array, "frames"]:
    """From 0 where the entity keeps to its plan, to 1 where it is under way."""
    handlings, frames = (one for one in timeline.handlings if one.entity == entity.name), np.arange(len(timeline))
    spans = [np.add(one.transit, (-4, 4)) if one.grasp.is_small else one.moving for one in handlings]
    return ease(np.max([np.minimum(frames - first, last - frames) for first, last in spans], axis=0) / SETTLING_FRAMES)


def _slides(timeline: Timeline, entity: Entity) -> list[slice]:
    return [one.span for one in timeline.handlings if one.entity == entity.name and not one.grasp.hold.lifts]


def _in_world(
    contact: Contact, sliding: Handling | None, track: Float[Array, "frames 4 4"], skeleton: sk.Skeleton
) -> EffectorPose:
    frames = np.arange(max(contact.first, 0), min(contact.last + 1, len(track)))
    slid_m = sliding.grasp.slide_m * sliding.slid(frames) if sliding else np.zeros(len(frames))
    return EffectorPose(frames, contact.effector, track[frames] @ _lowered(contact.target_from_wrist(skeleton), slid_m))


def _trunk_to(poses: Poses, targets: Sequence[EffectorPose]) -> Poses:
    """For a shared load, which cannot come to the hands, and for a body whose arms may be shorter than the model's."""
    wrists, due = poses.joints[:, sk.WRISTS], np.zeros((len(poses), 2))
    for one in targets:
        wrists[one.frames, one.effector], due[one.frames, one.effector] = one.world_from_joint[:, :3, 3], 1.0
    moved = within_reach(poses, wrists, due, MOST_TRUNK_SHIFT_M)
    return poses if moved is poses else over_the_same_feet(moved, poses)


def _reaching(poses: Poses, targets: Sequence[EffectorPose]) -> Poses:
    if not targets:
        return poses
    frames, wrists, hands = np.arange(len(poses)), poses.joints[:, sk.WRISTS], poses.global_rotations[:, sk.WRISTS]
    shifts, turns = np.zeros_like(wrists), np.zeros_like(wrists)
    weights, most = np.full((2, *wrists.shape[:2], 1), 1e-12)
    for target in targets:  # where two overlap, the one that is due wins
        side, due = target.effector, frames.clip(target.frames[0], target.frames[-1])
        wanted, share = target.world_from_joint[due - target.frames[0]], ease(1 - np.abs(frames - due) / REACH_FRAMES)
        weight = (share / (np.abs(frames - due) + 1e-3) ** 2)[:, None]
        weights[:, side], most[:, side] = weights[:, side] + weight, np.maximum(most[:, side], share[:, None])
        shifts[:, side] += weight * (wanted[:, :3, 3] - wrists[due, side])
        turns[:, side] += weight * to_rotvec(wanted[:, :3, :3] @ hands[due, side].mT)
    return solve_limbs(poses, ARMS, wrists + most * shifts / weights, from_rotvec(most * turns / weights) @ hands)
