"""Random tasks for demonstrations: an object, a hold and paths like those that the planner finds."""

from dataclasses import replace

import numpy as np
from numpy import ndarray as Array

from ..language.captions import caption_for
from ..motion.holds import FARTHEST_GRIP_M, HOLDS, LOW_CARRY, WALK, Gait, Grasp, Hold
from ..motion.rotations import X, from_stance, smooth, turn_xy
from ..motion.schedule import Schedule
from ..motion.shape import SPACING_M, Shape
from ..planning.grasps import approach_headings, grasp_from
from ..planning.waypoints import Route, Stances, make_waypoints
from ..scenes.furniture import FURNITURE, Sizes
from ..scenes.sampling import surface_points

KINDS = {
    "carry": {"box": 7, "chair": 4, "lamp": 2, "stool": 2, "bin": 2, "plant": 1, "nightstand": 1, "coffee_table": 1},
    "push": {"box": 7, "chair": 4, "lamp": 2, "stool": 1, "bin": 2, "table": 2, "nightstand": 1, "coffee_table": 1},
    "pull": {"box": 3, "chair": 5, "lamp": 7, "stool": 1, "bin": 1, "table": 1, "plant": 1, "coffee_table": 1},
}
HOLD_SHARES = {"carry": 0.46, "push": 0.24, "pull": 0.3}
RAISED_SHARE = 0.4
"""How often a low object that is carried starts, or ends, on furniture."""
LOW_CARRY_SHARE = 0.25
PATH_RATE = 10


def random_schedule(rng: np.random.Generator, hold_name: str | None = None) -> Schedule | None:
    """A schedule made by the planner's own functions, or None if the drawn object offers no grasp."""
    hold = HOLDS[hold_name or rng.choice(list(HOLD_SHARES), p=list(HOLD_SHARES.values()))]
    if hold.carry_height and LOW_CARRY.carry_height and rng.random() < LOW_CARRY_SHARE:
        hold = replace(hold, carry_height=rng.uniform(LOW_CARRY.carry_height, hold.carry_height))
    weights = np.array(list(KINDS[hold.name].values()))
    kind = str(rng.choice(list(KINDS[hold.name]), p=weights / weights.sum()))
    points = surface_points(FURNITURE[kind](Sizes(rng)), 1.3 * SPACING_M)
    shape = Shape.centred(points * rng.uniform(0.9, 1.1, 3))
    raised = hold.lifts and shape.height_m < 0.6
    first, last = (rng.uniform(0.3, 1.0) if raised and rng.random() < RAISED_SHARE else 0.0 for _ in range(2))
    found = grasp_from(shape, hold, rng.choice(approach_headings(shape)), (first, last))
    if found is None:
        return None
    grasp = found[1]
    if not hold.lifts:  # real objects are not as regular as generated ones
        slack = rng.uniform(0, 0.04) * X
        grasp = replace(grasp, transit=grasp.transit + slack, stand_off=grasp.stand_off + slack[:2])

    approach = random_path(rng, WALK, np.zeros(3), rng.uniform(0.5, 5.0))
    transit = random_path(rng, hold.gait, approach[-1], rng.uniform(1.5, 9.0))
    back = turn_xy(np.array([-max(rng.uniform(-0.1, 0.5), 0.0), 0.0, 0.0]), transit[-1, 2])
    leave = np.stack([transit[-1], transit[-1] + back])
    start = _resting(rng, transit[0], shape, hold, grasp, first)
    goal = _resting(rng, transit[-1], shape, hold, grasp, last)
    speeds = (rng.uniform(0.75, 1.25), rng.uniform(0.72, 1.3))
    waypoints = make_waypoints(Route(approach, transit, leave, start, goal), hold, grasp, speeds)
    caption = caption_for(hold.name, kind if rng.random() < 0.7 else "object")
    return Schedule.through(waypoints, shape, hold, grasp, caption)


def _resting(rng: np.random.Generator, stance: Array, shape: Shape, hold: Hold, grasp: Grasp, height: float) -> Array:
    spare = FARTHEST_GRIP_M - grasp.stand_off[0] - grasp.as_faced(grasp.palms)[:, 0].mean()
    farther = rng.uniform(0, max(spare, 0.0)) if hold.lifts and height else 0.0
    position = from_stance(stance, grasp.stand_off + [farther, 0])
    return np.array([*position, height + shape.rest_height_m, stance[2] - grasp.heading])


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
