"""Pick, for a small thing: the hand, the side, the grasp and the way out are chosen together, by what has room."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import HAND_CARRY, Grasp
from ...core.steps import sides_for
from ...geometry.shape import tightest_rectangle
from ...geometry.transforms import X, turn_xy
from ..blocked import NO_ROOM, Blocked, HowFar
from ..hand_tempo import HandTempo
from ..handholds import handholds, suits_one_hand
from ..search.access import Access, offsets_for
from ..search.lattice import GIVE_M
from ..search.workspace import Load
from ..task import Task
from .pick import Pick
from .transport import carrying_footprint

HEADINGS = 16
AROUND_M, PALM_UP_M = 1.2, 0.05
LEFT_HAND_COST, AWKWARD_COST = 0.05, 0.7
"""A grasp that costs more than the second waits until the other number of hands has been tried."""
ASKEW_COST, SLAB = 0.5, 2.5
"""A standing slab such as a book, this many times as long and high as it is thick, is best taken square on."""
STANCES_TRIED = 6
ROOM_M, CRAMPED_COST = 0.1, 25.0
"""A stance with less room to spare costs this much for each metre, since the hands must get by the furniture."""


@dataclass(frozen=True)
class SmallPick(Pick):
    """Its grasp has the stand-off and the clearing that were found for taking it."""

    @property
    def stance(self) -> Float[Array, "3"]:
        return stances_for(self.grasp, self.load.pose[None], self.grasp.stand_off)[0]


def stances_for(grasp: Grasp, poses: Float[Array, "n 4"], offsets: Float[Array, "*n 2"]) -> Float[Array, "n 3"]:
    headings = poses[:, 3] + grasp.heading
    return np.column_stack([poses[:, :2] - turn_xy(np.broadcast_to(offsets, (len(poses), 2)), headings), headings])


def small_picks(task: Task, load: Load, goal_m: float, alike: int = 1, steep: bool = False) -> Iterator[SmallPick]:
    """Best first, and only so many that are `alike`, for a thing that is to go to that height. Raises `Blocked`.

    For a container, grasps with `steep` fingers come first.
    """
    task, pose = replace(task, tempo=HandTempo.of(task.tempo)), load.pose
    if (bottom_m := pose[2] - load.shape.rest_height_m) > load.person.size * HAND_CARRY.grip_heights[1] - PALM_UP_M:
        raise Blocked(HowFar.NOWHERE, f"at {bottom_m:.2f} m above the floor it is out of reach")
    surface = load.workspace.obstacles.surface_near(pose[None, :2], AROUND_M)
    blocked, seen = Blocked(HowFar.TO_THE_OBJECT, NO_ROOM, pose), Counter[tuple[str, float, float]]()
    for grasp in _grasps(task, load, goal_m, steep):
        manner = grasp.hold.hands, round(grasp.normals[0, 2]), round(2 * grasp.fingers[0, 2])
        access = Access(load, grasp, surface)
        if seen[manner] == alike or (task.config.inflation and task.config.inflation.forbids(grasp, pose)):
            continue
        if not access.hand_fits(pose):
            blocked = max(blocked, Blocked(HowFar.HOLD_OF_IT, "there is no room for a hand on it", pose))
            continue
        if offsets := list(islice(_offsets(access), STANCES_TRIED)):
            blocked = max(Blocked(HowFar.HOLD_OF_IT, "there is no room to reach it and draw it out", pose), blocked)
        for offset in sorted(offsets, key=lambda offset: not access.is_roomy(pose, offset)):
            if (clearing := access.clearing(pose, offset)) is not None:
                seen[manner] += 1
                yield SmallPick(task, load, replace(grasp, stand_off=offset, clearing=np.array([clearing, clearing])))
                break
    if not seen:
        raise blocked


def _grasps(task: Task, load: Load, goal_m: float, steep: bool) -> Iterator[Grasp]:
    """From each side on which someone can stand: with the hands that were asked for, or first those that suit it."""
    burden, size, pose, plan = load.burden, load.person.size, load.pose, load.workspace.plan
    aheads, sides = size * np.arange(0.4, 1.0, 0.05), dict[float, float]()
    (length, depth, height), square = load.instance.extent, tightest_rectangle(load.shape.points)[0]
    askew_cost = ASKEW_COST * (min(length, height) > SLAB * depth)
    for heading in square + np.arange(HEADINGS) * 2 * np.pi / HEADINGS:
        spots = pose[:2] - np.outer(aheads, turn_xy(X[:2], heading + pose[3]))
        if (free := (load.workspace.walkable & (plan.room > 0.2 * size))[plan.cells(spots)]).any():
            sides[heading] = 0.8 * max(aheads[free.argmax()] / size - 0.5, 0.0)
            sides[heading] += askew_cost * np.sqrt(abs(np.sin(2 * (heading - square))))
    usual = ("one", "both") if suits_one_hand(burden, load.instance.extent) else ("both", "one")
    supports_m, offered = (round(pose[2] - load.shape.rest_height_m, 3), goal_m), False
    awkward = list[Grasp]()
    for asked in [task.step.hands] if task.step.hands else usual:
        found = [
            (cost + sides[heading] + LEFT_HAND_COST * (hands == "left") + steep * grasp.fingers[0, 2], cost, grasp)
            for heading, hands in product(sides, sides_for(asked))
            for cost, grasp in handholds(burden, hands, size, heading, supports_m)
        ]
        offered |= bool(found)
        for _, cost, grasp in sorted(found, key=lambda row: row[0]):
            if cost < AWKWARD_COST or steep:
                yield grasp
            else:
                awkward.append(grasp)
    yield from awkward
    if sides and not offered:
        hands = {None: "a hand", "both": "two hands"}.get(task.step.hands, "one hand")
        raise Blocked(HowFar.NOWHERE, f"it offers no hold for {hands}, from where a person can stand")


def _offsets(access: Access) -> Iterator[Float[Array, "2"]]:
    """Of the stances that have room for the person, empty-handed and carrying. The handiest come first."""
    load, grasp = access.load, access.grasp
    if not (options := list(offsets_for(grasp, load.pose[2]))):
        return
    costs, offsets = map(np.array, zip(*options))
    stances, plan = stances_for(grasp, np.tile(load.pose, (len(costs), 1)), offsets), load.workspace.plan
    room = load.person.walking.slack(load.close_up, stances)
    fits = (room >= 0) & (carrying_footprint(load, grasp).slack(load.close_up, stances) >= -GIVE_M)
    fits &= load.workspace.walkable[plan.cells(stances)]
    for k in np.argsort(costs + CRAMPED_COST * (ROOM_M - room).clip(0)):
        if fits[k] and access.trunk_fits(stances[[k]], np.append(offsets[k], load.pose[2])):
            yield offsets[k]
