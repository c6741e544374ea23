"""From the paper's conditions alone to a timeline: the grasp and the person's way follow from the object's."""

import re
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.interpolate import PchipInterpolator

from ..body import skeleton as sk
from ..core.constraints import WAYPOINT_FRAMES, EntityPath, RootPath
from ..core.grasps import HOLDS, Grasp, Hold, grasp_of
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Entity, Segment, Timeline
from ..geometry.transforms import X, Y, Z, ease, rigid, smooth, turn_xy, unit, wrap
from ..planning.grasp_search import find_grasps
from .task import GIVEN_FRAMES, TASK_FRAMES, WindowTask

HOLD_WORDS = {"carry": r"lift|pick|carr|rais", "pull": r"pull|drag", "push": r"push|kick|slid|shov"}
MOVED_M, HELD_M, ALOFT_M = 0.04, 0.06, 0.05
GRIP_FRAMES, LIFT_FRAMES, BEYOND_FRAMES = 12, 35, 60
"""Hands are on the object this long before it moves; a lift takes so long; and a hold outlasts the window by this."""
REACH_M_S, TURN_DEG_S = 1.1, 90.0
RISING_FRAMES = 14
"""What is carried goes up for this long before it goes anywhere."""
GUESSED = frozenset({"root"})
"""With the guessed grasp or timing hidden too, the model finds the captures' contacts less often."""
FRAMES = np.arange(TASK_FRAMES)


def hold_in(caption: str) -> str:
    """The hold of the first verb that names one."""
    found = {name: re.search(rf"\b(?:{words})", caption.lower()) for name, words in HOLD_WORDS.items()}
    return min(((match.start(), name) for name, match in found.items() if match), default=(0, "carry"))[1]


def derived_timeline(task: WindowTask) -> Timeline:
    hold = HOLDS[hold_in(task.caption)].taken("both", task.skeleton.height_m / USUAL_HEIGHT_M)
    gaps = task.shape.cloud.distances(task.first.palms[0] - task.waypoints[0]) if task.first else np.full(2, 0.6)
    if task.first and gaps.min() < HELD_M:
        grasp = grasp_of(task.first, rigid(np.eye(3), task.waypoints[0]), gaps < 2 * HELD_M, hold)
    else:
        grasp = _grasp(task, hold)
    first, last = _contact_frames(task, hold, gaps.min())
    track = _track(task, hold, grasp, first, last)
    heading = _headings(track, hold, grasp.heading)
    person = np.column_stack([track[:, :2] - turn_xy(grasp.stand_off, heading), heading])
    if task.first:
        off = task.first.stances[0] - person[0]
        person += (1 - ease(FRAMES / max(first, WAYPOINT_FRAMES)))[:, None] * np.append(off[:2], wrap(off[2]))
    lift = WAYPOINT_FRAMES if hold.lifts else 0
    poses, lifted = np.column_stack([track, heading - grasp.heading]), first + lift
    changes = [min(first, 0), lifted, max(last - lift, lifted), max(last, lifted, GIVEN_FRAMES[-1])]
    paths = []
    for number, (begin, end) in enumerate(pairwise(changes)):  # the lift, the way and the lowering
        frames = np.arange(begin, end + 1)
        paths.append(EntityPath(frames, task.entity, poses[frames.clip(0, FRAMES[-1])], grasp, in_transit=number == 1))
    contacts = grasp.contacts(task.entity, first, last, WAYPOINT_FRAMES, WAYPOINT_FRAMES)
    segment = Segment("task", (RootPath(FRAMES, person), *paths), contacts, task.caption)
    return Timeline((segment,), {task.entity: Entity(task.entity, "object", task.shape)}, guessed=GUESSED)


def _contact_frames(task: WindowTask, hold: Hold, gap_m: float) -> tuple[int, int]:
    """The object is taken to start, and to stop, at the speed that it has in the interval beside."""
    moves = np.linalg.norm(np.diff(task.waypoints[:, :2], axis=0), axis=1)
    moving, beside = np.flatnonzero(moves > MOVED_M), np.pad(moves, 1)
    begins, ends = GIVEN_FRAMES[-2], TASK_FRAMES
    if len(moving):
        k, m = moving[[0, -1]]
        begins = GIVEN_FRAMES[k + 1] - WAYPOINT_FRAMES * moves[k] / beside[k + 1 : k + 3].max()
        ends = GIVEN_FRAMES[m] + WAYPOINT_FRAMES * moves[m] / beside[m : m + 2].max()
    first = (
        -BEYOND_FRAMES
        if gap_m < HELD_M
        else round(max(begins - GRIP_FRAMES - RISING_FRAMES * hold.lifts, min(sk.FPS * gap_m / REACH_M_S, begins + 5)))
    )
    last = round(max(ends + GRIP_FRAMES / 2, first + LIFT_FRAMES))
    aloft = abs(task.waypoints[-1, 2] - task.waypoints[0, 2]) > ALOFT_M and moves[-1] + moves[-2] > 0
    return first, TASK_FRAMES + BEYOND_FRAMES if aloft or last >= TASK_FRAMES - 1 else last


def _track(task: WindowTask, hold: Hold, grasp: Grasp, first: int, last: int) -> Float[Array, "frames 3"]:
    start, stop = max(first, 0), min(last, GIVEN_FRAMES[-1])
    inner = [k for k, frame in enumerate(GIVEN_FRAMES) if start + 2 < frame < stop - 2]
    knots = [start, *(GIVEN_FRAMES[k] for k in inner), stop]
    level = PchipInterpolator(knots, task.waypoints[[0, *inner, -1], :2])(FRAMES.clip(start, stop))
    begin, end = task.waypoints[[0, -1], 2]
    heights = begin + hold.lifts * max(grasp.transit[2] - begin, 0) * ease((FRAMES - start) / LIFT_FRAMES)
    coming = min(LIFT_FRAMES if end < heights.max() else stop - start, stop - start)
    return np.column_stack([level, heights + (end - heights) * ease(1 - (stop - FRAMES) / coming)])


def _headings(track: Float[Array, "frames 3"], hold: Hold, heading: float) -> Float[Array, "frames"]:
    """Towards the way that the object goes, or with the back to it in a pull."""
    headings, most = [heading], TURN_DEG_S * np.pi / 180 / sk.FPS
    for x, y in np.diff(smooth(track[:, :2], 6.0), axis=0) * (-1 if hold.gait.backs_up else 1):
        turn = wrap(np.arctan2(y, x) - headings[-1])
        headings.append(headings[-1] + np.clip(1.8 * turn * np.hypot(x, y), -most, most))
    return np.array(headings)


def _grasp(task: WindowTask, hold: Hold) -> Grasp:
    """From the side on which the person stands, or else from that which suits the object's way."""
    way = (task.waypoints[-1] - task.waypoints[0]) * (-1 if hold.gait.backs_up else 1)
    x, y, _ = task.waypoints[0] - task.first.pelvis[0] if task.first else way
    facing, base = float(np.arctan2(y, x)), max(task.waypoints[0, 2] - task.shape.rest_height_m, 0.0)
    grasps = [grasp for _, grasp in find_grasps(task.shape, hold, (base, base))]
    best = min(grasps, key=lambda grasp: abs(wrap(grasp.heading - facing)), default=None)
    if best and abs(wrap(best.heading - facing)) < np.pi / (3 if task.first else 1):
        return best
    return _nearest_grasp(task, hold, facing)


def _nearest_grasp(task: WindowTask, hold: Hold, heading: float) -> Grasp:
    """For an object on which the planner finds none: the points nearest to where the hands would like to be."""
    points = turn_xy(task.shape.points, -heading)
    height = min(hold.best_grip_height - task.waypoints[0, 2], points[:, 2].max())
    wanted = points[:, 0].min() * X + 0.22 * sk.OUTWARD[:, None] * Y + height * Z
    palms = points[np.linalg.norm(points[:, None] - wanted, axis=2).argmin(axis=0)]
    stand_off = np.array([hold.leg_room - points[:, 0].min(), 0.0])
    return Grasp(
        hold=hold,
        heading=heading,
        palms=turn_xy(palms, heading),
        normals=turn_xy(-sk.OUTWARD[:, None] * Y, heading),
        fingers=turn_xy(np.tile(unit(X - 0.6 * Z), (2, 1)), heading),
        stand_off=stand_off,
        transit=np.append(stand_off, task.waypoints[0, 2] + 0.2 * hold.lifts),
        tilt=0.0,
    )
