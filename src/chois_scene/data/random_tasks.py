"""Random tasks for demonstrations: an object, a hold and paths like those that the planner finds."""

from dataclasses import replace

import numpy as np
from numpy import ndarray as Array

from ..body.skeleton import SIDES
from ..core.grasps import HIGH_CARRY, HOLDS, LOW_CARRY, WALK, Gait, Grasp, Hold
from ..core.load_bearing import Burden
from ..core.timeline import Entity, Segment, Timeline
from ..core.world import WorldState
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape
from ..geometry.transforms import X, Z, about, from_stance, smooth, to_stance, turn_xy, unit, wrap
from ..interaction.denoiser import WINDOW_FRAMES
from ..language.captions import caption_for
from ..planning.grasp_search import approach_headings, grasp_from
from ..planning.hand_tempo import HandTempo
from ..planning.leaning import leanings
from ..planning.search.pacing import Pacing, Stances, orbit
from ..planning.skills.route import Route
from ..planning.skills.walk import ending_at_rest
from ..planning.tempo import Tempo
from ..scenes.furniture import FURNITURE, Sizes
from ..scenes.mass import LIFTED_KG, SLID_KG
from .small_tasks import random_small_thing

KINDS = {
    "carry": {"box": 10, "chair": 5, "lamp": 2, "stool": 2, "bin": 2, "plant": 1, "nightstand": 1, "coffee_table": 1},
    "push": {"box": 7, "chair": 4, "lamp": 2, "stool": 1, "bin": 2, "table": 2, "nightstand": 1, "coffee_table": 1},
    "pull": {"box": 3, "chair": 5, "lamp": 7, "stool": 1, "bin": 1, "table": 1, "plant": 1, "coffee_table": 1},
}
HOLD_SHARES = {"carry": 0.58, "push": 0.2, "pull": 0.22}
RAISED_SHARE = 0.4
"""How often a low object that is carried starts, or ends, on furniture."""
CARRIES = {HOLDS["carry"]: 0.6, LOW_CARRY: 0.16, HIGH_CARRY: 0.14, replace(HIGH_CARRY, carry_height=1.18): 0.1}
SURE_SHARE = 0.8
"""How often the grasp is chosen to bear the load, as the planner's are. Older plans have the handiest."""
KEPT_SHARE, IN_TURN_SHARE = 0.06, 0.15
"""How often the object is not put down, and how often the person stands still through a lift or a lowering."""
ONE_HAND_SHARE, SLOW_SHARE = 0.22, 0.18
STRETCH_SHARE = 0.25
"""How often an object that slides is drawn out from arm's length, or pushed away to it."""
WALK_SHARE, TURN_SHARE, AGAIN_SHARE = 0.04, 0.15, 0.25
"""How often there is no object, the object is turned where it stands, and the person takes hold a second time."""
SMALL_SHARE = 0.3
PATH_RATE = 10
ENTITY = "object"


def random_timeline(rng: np.random.Generator, size: float = 1.0) -> Timeline | None:
    """A timeline made by the planner's own functions, or None if the drawn object offers no grasp."""
    if rng.random() < WALK_SHARE:
        path = random_path(rng, WALK, np.zeros(3), rng.uniform(1.5, 8.0))
        return Timeline((ending_at_rest(path, _speed(rng)),))
    if rng.random() < SMALL_SHARE:
        return small_timeline(rng, size)
    hold = _random_hold(rng, size)
    weights = np.array(list(KINDS[hold.name].values()))
    kind = str(rng.choice(list(KINDS[hold.name]), p=weights / weights.sum()))
    points = surface_points(FURNITURE[kind](Sizes(rng)), 1.3 * SPACING_M)
    shape = Shape.centred(points * rng.uniform(0.9, 1.1, 3))
    kind = kind if rng.random() < 0.7 else "object"

    most_kg = (LIFTED_KG if hold.lifts else SLID_KG) * (1.0 if hold.hands == "both" else 0.4)
    entity = Entity(ENTITY, kind, shape, 0.5 + most_kg * rng.random() ** 1.4)
    if not (segments := _random_handling(rng, entity, hold, WorldState())):
        return None
    state = WorldState().after(Timeline.sequence(segments))
    if rng.random() < AGAIN_SHARE and not state.held and state.poses[ENTITY][2] < shape.rest_height_m + 0.01:
        if not (again := _random_handling(rng, entity, _random_hold(rng, size), state)):
            return None
        segments += again
    return replace(Timeline.sequence(segments), entities={ENTITY: entity})


def small_timeline(rng: np.random.Generator, size: float) -> Timeline | None:
    """A small thing is fetched, and mostly set down again. Its ways are short, since the reaches are what is new."""
    if not (drawn := random_small_thing(rng, ENTITY, size)):
        return None
    entity, grasp, rests = drawn
    approach = random_path(rng, WALK, np.zeros(3), rng.uniform(0.5, 2.0))
    transit = random_path(rng, grasp.hold.gait, approach[-1], rng.uniform(0.8, 3.0))
    start, goal = (_resting(path[-1], rest[:2], grasp, rest[2]) for path, rest in zip((approach, transit), rests))
    back = turn_xy(np.array([-max(rng.uniform(-0.8, 0.4), 0.0), 0.0, 0.0]), transit[-1, 2])
    paths = approach, transit, np.stack([transit[-1], transit[-1] + back])
    route = Route(ENTITY, entity.mass_kg or 0.0, HandTempo.of(Tempo.draw(rng)), *paths, start, goal)
    if rng.random() < KEPT_SHARE:
        route = replace(route, transit=transit[[0, 0]], leave=transit[[0, 0]], goal=None)
    pacing = Pacing(_speed(rng), _speed(rng), (rng.random() > IN_TURN_SHARE, rng.random() > IN_TURN_SHARE))
    segments = [replace(one, caption=caption_for("carry", entity.kind)) for one in route.segments(grasp, pacing)]
    timeline = replace(Timeline.sequence(segments), entities={ENTITY: entity})
    return timeline if len(timeline) > WINDOW_FRAMES else None


def _speed(rng: np.random.Generator) -> float:
    """Mostly near the usual pace, and sometimes as slow as can be asked for."""
    return rng.uniform(0.5, 0.8) if rng.random() < SLOW_SHARE else rng.uniform(0.85, 1.25)


def _random_hold(rng: np.random.Generator, size: float) -> Hold:
    hold = HOLDS[rng.choice(list(HOLD_SHARES), p=list(HOLD_SHARES.values()))]
    if hold.lifts:
        hold = list(CARRIES)[rng.choice(len(CARRIES), p=list(CARRIES.values()))]
    return hold.taken(str(rng.choice(SIDES)) if rng.random() < ONE_HAND_SHARE else "both", size)


def _random_handling(rng: np.random.Generator, entity: Entity, hold: Hold, state: WorldState) -> list[Segment]:
    """From nowhere in particular, or from where an earlier hold left the person and the object."""
    shape, before = entity.shape, state.stance
    raised = hold.lifts and hold.grip_below_top > LOW_CARRY.grip_below_top and shape.height_m < 0.6
    first, last = (rng.uniform(0.3, 1.0) if raised and rng.random() < RAISED_SHARE else 0.0 for _ in range(2))
    first = 0.0 if before else first
    burden = (
        Burden(shape, min(entity.mass_kg or 0.0, LIFTED_KG / 2), entity.kind) if rng.random() < SURE_SHARE else None
    )
    found = grasp_from(shape, hold, rng.choice(approach_headings(shape)), (first, last), burden)
    if found is None:
        return []
    grasp, tempo, mass_kg = _varied(rng, shape, found[1]), Tempo.draw(rng), entity.mass_kg or 0.0
    if not hold.lifts:  # real objects are not as regular as generated ones
        slack = rng.uniform(0, 0.04) * X
        grasp = replace(grasp, transit=grasp.transit + slack, stand_off=grasp.stand_off + slack[:2])
    grasp = next(leanings(Burden(shape, mass_kg, entity.kind), grasp, tempo.tilt), grasp)

    if before:
        start = state.poses[ENTITY]
        approach = _round_object(np.array(before), start, shape, _offset(rng, hold, grasp, first), grasp.heading)
    else:
        approach = random_path(rng, WALK, np.zeros(3), rng.uniform(0.5, 3.5))
        start = _resting(approach[-1], _offset(rng, hold, grasp, first), grasp, first + shape.rest_height_m)
    if shape.coarse.touches(to_stance(start[[0, 1, 3]], approach[:, :2]) @ np.eye(2, 3), 0.22).any():
        return []  # the walk up passes through it
    turning = rng.random() < TURN_SHARE
    if turning:
        centre = from_stance(approach[-1], grasp.transit[:2])
        transit = orbit(approach[-1], centre, rng.choice([-1, 1]) * rng.uniform(0.4, np.pi))
    else:
        transit = random_path(rng, hold.gait, approach[-1], rng.uniform(1.0, 3.5 if before else 5.5))
    back = turn_xy(np.array([-max(rng.uniform(-0.8, 0.4), 0.0), 0.0, 0.0]), transit[-1, 2])
    goal = _resting(transit[-1], _offset(rng, hold, grasp, last), grasp, last + shape.rest_height_m)
    route = Route(ENTITY, mass_kg, tempo, approach, transit, np.stack([transit[-1], transit[-1] + back]), start, goal)
    if hold.lifts and rng.random() < KEPT_SHARE:
        route = replace(route, transit=transit[[0, 0]], leave=transit[[0, 0]], goal=None)
    pacing = Pacing(_speed(rng), _speed(rng), (rng.random() > IN_TURN_SHARE, rng.random() > IN_TURN_SHARE))
    caption = caption_for("turn" if turning else hold.name, entity.kind)
    return [replace(segment, caption=caption) for segment in route.segments(grasp, pacing)]


def _varied(rng: np.random.Generator, shape: Shape, grasp: Grasp) -> Grasp:
    """With the hands otherwise than the search puts them: unevenly, under an edge, or hooked behind one."""
    palms, normals, fingers = (grasp.as_faced(own) for own in (grasp.palms, grasp.normals, grasp.fingers))
    opposed, draw = abs(normals[0, 1]) > 0.7, rng.random()
    if opposed and grasp.used.all() and draw < 0.25:
        wanted = palms + np.outer([1, -1], rng.normal(0, 0.03, 3) * [1, 0, 1])
        nearest = grasp.as_faced(shape.points[shape.cloud.nearest(turn_xy(wanted, grasp.heading))[1]])
        palms = nearest if np.abs(nearest - palms)[:, 1].max() < 0.01 else palms
    if opposed:
        fingers = fingers @ about(np.eye(3)[1], rng.normal(0, 0.2))
    elif draw < 0.2:  # the palms keep their places, since only their pose is to be learned
        normals, fingers = (np.tile(row, (2, 1)) for row in ((Z, X) if draw < 0.1 else (unit(-X - Z), unit(X - Z))))
    palms, normals, fingers = (turn_xy(own, grasp.heading) for own in (palms, normals, fingers))
    return replace(grasp, palms=palms, normals=normals, fingers=fingers)


def _offset(rng: np.random.Generator, hold: Hold, grasp: Grasp, height: float) -> Array:
    """Where the object rests before the person: sometimes at arm's length, over furniture or under it."""
    stretched = height > 0 if hold.lifts else rng.random() < STRETCH_SHARE
    return grasp.stand_off + [stretched * rng.uniform(0.1, 1.0) * grasp.spare_reach_m, 0]


def _resting(stance: Array, offset: Array, grasp: Grasp, height: float) -> Array:
    return np.array([*from_stance(stance, offset), height, stance[2] - grasp.heading])


def _round_object(stance: Array, pose: Array, shape: Shape, offset: Array, heading: float) -> Stances:
    """From `stance` round the object at `pose`, to where it is at `offset` and is faced along `heading`."""
    heading += pose[3]
    ends = np.stack([stance[:2] - pose[:2], -turn_xy(offset, heading)])
    bearings, radii = np.arctan2(ends[:, 1], ends[:, 0]), np.linalg.norm(ends, axis=1)
    sweep, share = float(wrap(bearings[1] - bearings[0])), np.linspace(0, 1, 40)
    bulge = np.sin(np.pi * share) * min(abs(sweep) / 2, 1.0)
    radius = np.interp(share, [0, 1], radii)
    radius += bulge * (np.linalg.norm(shape.points[:, :2], axis=1).max() + 0.5 - radius).clip(0)
    turn = sweep + wrap(heading - stance[2] - sweep)
    facing = stance[2] + share * turn - 1.2 * np.sign(sweep) * bulge  # on the way, partly along the way
    return np.column_stack([pose[:2] + turn_xy(np.outer(radius, X[:2]), bearings[0] + share * sweep), facing])


def random_path(rng: np.random.Generator, gait: Gait, start: Array, seconds: float) -> Stances:
    """Straights, bends, turns on the spot, side steps and short reversals, with rounded corners."""
    usual, against = (-gait.backward, gait.forward) if gait.backs_up else (gait.forward, -gait.backward)
    turn = np.radians(gait.turn_rate)
    rates: list[tuple[float, float, float]] = []
    while len(rates) < seconds * PATH_RATE:
        side = rng.choice([-1, 1])
        moves = [  # share, longest time, velocity ahead and to the left, turn rate
            (0.42, 3.2, (usual, 0.0, rng.normal(0, 0.12) * turn)),
            (0.23, 2.0, (usual * rng.uniform(0.2, 0.9), rng.normal(0, 0.3) * gait.sideways, side * 0.8 * turn)),
            (0.11, 2.0, (0.0, rng.normal(0, 0.4) * gait.sideways, side * turn)),
            (0.06, 1.8, (0.0, side * gait.sideways, rng.normal(0, 0.2) * turn)),
            (0.09, 1.6, (usual * rng.uniform(0.3, 0.8), side * 0.7 * gait.sideways, rng.normal(0, 0.3) * turn)),
            (0.09, 1.8, (against, rng.normal(0, 0.3) * gait.sideways, rng.normal(0, 0.4) * turn)),
        ]
        _, longest, rate = moves[rng.choice(len(moves), p=[move[0] for move in moves])]
        rates += [rate] * round(rng.uniform(0.5, longest) * PATH_RATE)
    steps = smooth(np.array(rates), 2.0) / PATH_RATE
    steps = turn_xy(steps, start[2] + np.cumsum(steps[:, 2]) - steps[:, 2] / 2)
    return start + np.concatenate([np.zeros((1, 3)), np.cumsum(steps, axis=0)])
