"""A run's own checks of one step, made again from its files."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..checks import in_scene
from ..checks.grasps import arms_in_object, grasp_effort
from ..checks.limits import overall
from ..checks.links import stored_link_measures
from ..checks.measures import object_measures
from ..checks.posture import posture_measures
from ..checks.resting import seat_measures
from ..checks.sharing import stored_sharing_measures
from ..core.balance import InHand
from ..core.grasps import HOLDS
from ..core.load_bearing import Burden
from ..core.motion import Motion
from ..core.seating import last_seating, on_a_seat, seating_of, stages_of
from ..core.timeline import Timeline
from ..core.tipping import laid_from_own
from ..geometry.shape import Shape
from ..geometry.transforms import transform, unit
from ..io.runs.stored_motion import Positions
from ..scenes.goals import Goal, GoalRegion
from ..scenes.mass import mass_kg
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Scene
from ..scenes.seats import SeatTop
from .probes import Measures, Probe
from .resting import ends_facing, ends_on_seat
from .steps import JobFiles, StepMotion, puts_down

NOT_MEASURED = ("foot_moved_cm", "gaze_off_deg")
"""These checks need the planner's whole timeline, so only a run's own record has them."""
HOLD_FRAMES = 60
"""The effort of a grasp is a median, which says nothing of fewer frames."""


def step_probes(part: StepMotion, job: JobFiles) -> Iterator[Probe]:
    """`part` has its floor at z = 0."""
    motion, scene, span, burden = part.motion, part.scene, part.span, _burden(part)
    if part.thing:
        lying, shape = _lying(part)
        yield Probe.of(lambda f: object_measures(lying[f], shape, puts_down(part.step), part.terrain), span, 3)
        if part.step.partner is not None:
            yield Probe.of(lambda frames: stored_sharing_measures(lying[frames], shape), span, 3)
    if scene is None:
        return
    obstacles = Obstacles(scene, without=part.moved)
    yield Probe.of(lambda frames: in_scene.body_in_scene(motion.poses[frames], obstacles), span, 2)
    yield Probe.of(lambda _: {"relation_missed": not _ends_as_asked(part, scene)}, span)
    yield _posture(part, burden)
    if (link := part.moved) and link.joint:
        yield Probe.of(lambda frames: stored_link_measures(motion[frames], scene, link), span, 2)
    elif part.thing:
        yield _object_in_scene(part, lying, shape, obstacles)
    if burden:
        yield Probe.of(lambda f: arms_in_object(motion.poses[f], motion.object_poses[f], burden.shape), span)
        yield Probe.of(lambda frames: _grasp_effort(part, burden, frames), span, HOLD_FRAMES)
    if job.body and part.on_seat:
        yield from _resting(part, part.on_seat, scene, job)


def _lying(part: StepMotion) -> tuple[Motion, Shape]:
    """In the frame in which the object is upright as it is put down."""
    assert part.thing
    turn = laid_from_own(None if part.step.tip is None else np.radians(part.step.tip))
    motion = part.motion.with_object_poses(part.motion.object_poses @ turn.T)
    return motion, Shape(transform(turn, part.thing.shape.points))


def _object_in_scene(part: StepMotion, motion: Motion, shape: Shape, obstacles: Obstacles) -> Probe:
    poses, put_down = motion.object_poses, puts_down(part.step)

    def crossings(frames: slice) -> Measures:
        found = in_scene.object_crossings(poses[frames], poses[[0, -1] if put_down else [0]], shape, obstacles)
        return {"object_scene_frames": found.sum()}

    return Probe(in_scene.object_in_scene(poses, shape, obstacles, put_down), crossings, part.span, 2)


def _posture(part: StepMotion, burden: Burden | None) -> Probe:
    """Balance depends on what comes before and after, so the other frames are not cut off, but left unjudged."""
    motion, in_hand = part.motion, None
    if burden and part.moved:
        load_kg = 0.0 if part.moved.joint else burden.mass_kg
        in_hand = InHand.of(motion, burden.shape, load_kg, part.terrain, burden.centre)
    seated = on_a_seat(part.on_seat) if part.on_seat else np.zeros(len(motion), bool)

    def take(frames: slice) -> Measures:
        skipped = np.ones(len(motion), bool)
        skipped[frames] = seated[frames]
        return posture_measures(motion.poses, in_hand, part.terrain, skipped)

    return Probe.of(take, part.span)


def _ends_as_asked(part: StepMotion, scene: Scene) -> bool:
    step, motion = part.step, part.motion
    if step.action == "look":
        return ends_facing(motion.poses, scene[step.landmarks[0]])
    if part.on_seat and last_seating(part.on_seat):
        return ends_on_seat(motion.poses, part.on_seat)
    yaw = np.radians(step.goal.yaw) if step.action == "turn" and step.goal.yaw is not None else None
    goal = None if step.relation else Goal((step.goal.position[0], step.goal.position[1]), yaw=yaw)
    landmarks = tuple(scene[name] for name in step.landmarks)
    region = GoalRegion(scene, part.moved if step.object else None, step.relation, landmarks, goal)
    return region.contains_end_of(motion)


def _resting(part: StepMotion, on_seat: Timeline, scene: Scene, job: JobFiles) -> Iterator[Probe]:
    if not (seating := seating_of(on_seat)):
        return
    poses, seat, spheres = part.motion.poses, SeatTop(scene[seating.seat], seating.surface_m), job.spheres

    def take(frames: slice) -> Measures:
        timeline = Timeline((seating.segment(stages_of(on_seat)[frames]),))
        return seat_measures(poses[frames], timeline, seat, spheres) if seating_of(timeline) else {}

    yield Probe(seat_measures(poses, on_seat, seat, spheres), take, part.span, 3)


def _burden(part: StepMotion) -> Burden | None:
    """Of a load that two carry, this person's share, with the other's hands taken to be at its far end."""
    if not (part.thing and part.moved):
        return None
    burden, motion = Burden(part.thing.shape, mass_kg(part.moved), part.moved.kind), part.motion
    if part.step.partner is None or not puts_down(part.step) or not (held := motion.hand_contact.all(axis=1)).any():
        return burden
    centre = transform(np.linalg.inv(motion.object_poses[held]), motion.poses.palms[held]).mean(axis=(0, 1))
    near_m, far_m = np.linalg.norm(centre[:2]), -(burden.shape.points[:, :2] @ unit(centre[:2])).min()
    return replace(burden, mass_kg=burden.mass_kg * far_m / (near_m + far_m), centre=tuple(centre.tolist()))


def _grasp_effort(part: StepMotion, burden: Burden, frames: slice) -> Measures:
    """It needs the hands' rotations, and a record of the hold."""
    step, motion, found = part.step, part.motion, []
    if isinstance(motion.poses, Positions) or (part.moved and part.moved.joint):
        return {}
    asked = np.arange(len(motion))[frames]
    for one in (step, *step.later_holds):
        if one.hold in HOLDS and one.contact_frames:
            held = asked[(asked >= one.contact_frames[0]) & (asked <= one.contact_frames[-1])]
            found.append(
                grasp_effort(motion.poses, motion.object_poses, motion.hand_contact, held, burden, HOLDS[one.hold])
            )
    return overall(found)
