"""Where to look for a fault in one frame: at the feet, at a joint, or where two things come nearest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ...body import skeleton as sk
from ...body.collision import bone_points
from ...core.seating import LYING_FRAME, seating_of, stages_of
from ...geometry.transforms import Z, lengths, transform
from ...interaction.resting import BACK, LOWER_LEGS, clearances
from ...scenes.obstacles import FOOT_M, Obstacles
from ...scenes.seats import SeatTop
from ..findings import Moment
from ..steps import JobFiles, StepMotion, step_motions

TRAIL_FRAMES = 6
"""A trail reaches so far before and after the moment."""
WITHIN_M, MEETING_M = 2.0, 0.1
"""The scene is searched within the first of the pelvis. What is farther apart than the second gets no ring."""
FEET = [*sk.ANKLES, *sk.TOES]
RESTING_PARTS = {"the hips": [sk.PELVIS], "the back": BACK, "the head": [sk.HEAD]}
RESTING_PARTS |= {f"the {side} leg": leg for side, leg in zip(sk.SIDES, LOWER_LEGS)}

Points = Float[Array, "n 3"]


@dataclass(frozen=True)
class Focus:
    """In the world frame."""

    point: Float[Array, "3"]
    subject: str
    """What is there, for the caption."""
    trail: Float[Array, "frames 3"] | None = None
    """For a fault of movement, which one frame cannot show: the point's way through the frames round it."""
    edge_on: bool = False
    """Whether the fault is a height, which shows best from the side and from low down."""


def focus_of(name: str, job: JobFiles, moment: Moment) -> Focus | None:
    """None for a measure of the whole body, such as its balance. The job has its scene and its people's bodies."""
    finder = next((finder for finder, names in FINDERS.items() if name in names), None)
    return finder(_Frame(job, moment)) if finder else None


@dataclass(frozen=True)
class _Frame:
    job: JobFiles
    moment: Moment

    @property
    def own(self) -> JobFiles:
        return self.job.people[self.moment.person]

    @cached_property
    def part(self) -> StepMotion:
        return list(step_motions(self.own))[self.moment.step]

    @property
    def joints(self) -> Float[Array, "joints 3"]:
        return self.own.motion.poses.joints[self.moment.frame]

    def around(self, reach: int) -> slice:
        return slice(max(self.moment.frame - reach, 0), self.moment.frame + reach + 1)

    def balls(self, person: JobFiles, bones: list[int] | None = None) -> tuple[Points, Float[Array, "n"]]:
        spheres = person.spheres
        kept = np.isin(spheres.bones, spheres.bones if bones is None else bones)
        return spheres.centres(person.motion.poses[self.around(0)])[0, kept], spheres.radii[kept]

    def surface(self, names: list[str]) -> Points:
        tracks, things = self.job.motion.tracks, self.job.things
        placed = (transform(tracks[name][self.moment.frame], things[name].shape.coarse.points) for name in names)
        return np.concatenate([np.zeros((0, 3)), *placed])

    @property
    def held(self) -> Points:
        return self.surface(list(self.part.motion.tracks))

    @property
    def foreign(self) -> Points:
        return self.surface(sorted(self.own.foreign - {*self.part.handled}))

    @cached_property
    def obstacles(self) -> Obstacles:
        """With the step's floor at z = 0."""
        part = self.part.on_floor
        assert part.scene
        return Obstacles(part.scene, part.moved)

    @property
    def floor(self) -> Float[Array, "3"]:
        return self.part.level_m * Z

    @property
    def scenery(self) -> Points:
        """Sills and stairs too, but not the floor."""
        pelvis = self.joints[sk.PELVIS] - self.floor
        near = (one for one in self.obstacles.standing if lengths(pelvis - pelvis.clip(*one.bounds)) < WITHIN_M)
        points = np.concatenate([np.zeros((0, 3)), *(one.points for one in near)])
        return (
            points[(lengths(points - pelvis) < WITHIN_M) & (points[:, 2] > self.obstacles.lowest_m + FOOT_M)]
            + self.floor
        )


def _nearest(subject: str, centres: Points, radii: Array | float, surface: Points) -> Focus | None:
    """The point of the surface that is deepest in one of the balls, or else near to one."""
    if not (len(centres) and len(surface)):
        return None
    gaps, which = cKDTree(surface).query(centres)
    best = np.argmin(gaps := gaps - radii)
    return Focus(surface[which[best]], subject) if gaps[best] < MEETING_M else None


def _trailed(subject: str, frame: _Frame, track: Float[Array, "frames 3"]) -> Focus:
    return Focus(track[frame.moment.frame], subject, track[frame.around(TRAIL_FRAMES)])


def _slowest_foot(frame: _Frame) -> Focus:
    joints = frame.own.motion.poses.joints
    moved = lengths(np.diff(joints[frame.around(1)][:, FEET, :2], axis=0)).sum(axis=0)
    return _trailed("the foot that should be still", frame, joints[:, FEET[moved.argmin()]])


def _jolted_joint(frame: _Frame) -> Focus:
    joints = frame.own.motion.poses.joints[:, : sk.BODY_JOINTS]
    joint = lengths(np.diff(joints[frame.around(2)], 2, axis=0)).max(axis=0).argmax()
    return _trailed(f"the {sk.JOINT_NAMES[joint].replace('_', ' ')}", frame, joints[:, joint])


def _jolted_object(frame: _Frame) -> Focus:
    (name,) = frame.part.motion.tracks
    return _trailed("the object's centre", frame, frame.job.motion.tracks[name][:, :3, 3])


def _lower_foot(frame: _Frame) -> Focus:
    feet = frame.joints[FEET]
    return Focus(feet[frame.part.on_floor.terrain.above(feet - frame.floor).argmin()], "the lower foot", edge_on=True)


def _on_seat(frame: _Frame, choose: Callable[..., str]) -> Focus:
    """The hips; or of someone who lies, the part that `choose` picks by its height above the bed."""
    part, subject, parts = frame.part.on_floor, "the hips", RESTING_PARTS
    assert part.on_seat and part.scene
    now = slice(frame.moment.frame - part.span.start, frame.moment.frame - part.span.start + 1)
    if (seating := seating_of(part.on_seat)) and stages_of(part.on_seat)[now] >= LYING_FRAME:
        bed = SeatTop(part.scene[seating.seat], seating.surface_m)
        poses, spheres = part.motion.poses[now], frame.own.spheres
        subject = choose(parts, key=lambda name: clearances(poses, parts[name], bed, spheres)[0])
    centres, radii = frame.balls(frame.own, parts[subject])
    undersides = centres - radii[:, None] * Z
    return Focus(undersides[undersides[:, 2].argmin()], f"the underside of {subject}", edge_on=True)


def _base(frame: _Frame) -> Focus:
    held = frame.held
    return Focus(held[held[:, 2].argmin()], "the object's base", edge_on=True)


def _nearer_hand(frame: _Frame) -> Focus:
    palms = frame.own.motion.poses.palms[frame.moment.frame]
    return Focus(palms[cKDTree(frame.held).query(palms)[0].argmin()], "the hand that is nearer to the object")


def _looser_hand(frame: _Frame) -> Focus:
    motion, at = frame.own.motion, frame.moment.frame
    gaps = cKDTree(frame.held).query(motion.poses.palms[at])[0] * motion.hand_contact[at]
    return Focus(motion.poses.palms[at, gaps.argmax()], "the holding hand that is farther from the object")


def _arm_and_object(frame: _Frame) -> Focus | None:
    return _nearest("arm and object", *frame.balls(frame.own, [*sk.SHOULDERS, *sk.ELBOWS]), frame.held)


def _body_and_object(frame: _Frame) -> Focus | None:
    bones = [bone for bone in range(sk.BODY_JOINTS) if bone not in (*sk.SHOULDERS, *sk.ELBOWS, *sk.WRISTS)]
    return _nearest("body and object", *frame.balls(frame.own, bones), frame.held)


def _crossing_bone(frame: _Frame) -> Focus | None:
    last = frame.moment.frame
    poses = frame.own.motion.poses[max(last - 1, 0) : last + 1]
    for bone in range(1, sk.BODY_JOINTS):
        if frame.obstacles.crossed((points := bone_points(poses, [bone])) - frame.floor).any():
            return Focus(points[-1].mean(axis=0), "the bone that passes through")
    return None


def _body_and_scene(frame: _Frame) -> Focus | None:
    return _nearest("where the body meets the scene", *frame.balls(frame.own), frame.scenery)


def _object_and_scene(frame: _Frame) -> Focus | None:
    held, scenery = frame.held, frame.scenery
    sunk_m = frame.part.level_m - held[:, 2].min()
    if not len(scenery) or sunk_m > cKDTree(scenery).query(held)[0].min():
        return _base(frame)
    return _nearest("where the object meets the scene", held, 0.0, scenery)


def _two_people(frame: _Frame) -> Focus | None:
    others = [frame.balls(one) for one in frame.job.people if one is not frame.own]
    (centres, radii), (own, own_radii) = map(np.concatenate, zip(*others)), frame.balls(frame.own)
    gaps = lengths(own[:, None] - centres) - own_radii[:, None] - radii
    mine, theirs = np.unravel_index(gaps.argmin(), gaps.shape)
    return Focus((own[mine] + centres[theirs]) / 2, "where the people meet")


def _body_and_load(frame: _Frame) -> Focus | None:
    return _nearest("where the body meets the other's load", *frame.balls(frame.own), frame.foreign)


def _two_loads(frame: _Frame) -> Focus | None:
    return _nearest("where the loads meet", frame.held, 0.0, frame.foreign)


FINDERS: dict[Callable[[_Frame], Focus | None], tuple[str, ...]] = {
    _slowest_foot: ("foot_slip_cm_s", "foot_skate_cm_s"),
    _lower_foot: ("foot_float_cm", "foot_sunk_cm", "foot_overhang_pct", "floor_depth_cm"),
    _jolted_joint: ("jerk_m_s3", "pop_m_s2"),
    _jolted_object: ("object_pop_m_s2",),
    _base: ("rest_gap_cm", "rest_tilt_deg", "overhang_cm"),
    partial(_on_seat, choose=min): ("seat_depth_cm", "seat_slide_cm"),
    partial(_on_seat, choose=max): ("seat_gap_cm",),
    _nearer_hand: ("unheld_pct", "grasp_effort_pct", "handle_slip_cm"),
    _looser_hand: ("grip_slip_cm",),
    _arm_and_object: ("arm_object_cm",),
    _body_and_object: ("body_object_pct",),
    _body_and_scene: ("body_depth_cm",),
    _crossing_bone: ("body_scene_frames",),
    _object_and_scene: ("object_scene_frames", "object_depth_cm"),
    _two_people: ("body_person_frames",),
    _body_and_load: ("body_load_frames",),
    _two_loads: ("load_load_frames",),
}
