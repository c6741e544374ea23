"""An object is brought into the open, where the person can walk round it and take hold again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation, minimum_filter
from scipy.spatial import cKDTree

from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Segment, Timeline
from ...geometry.transforms import lengths
from ...scenes.goals import Goal, GoalRegion
from ...scenes.grid import short_distance_to
from ...scenes.relations import wall_between
from ...scenes.scene import Instance
from ..blocked import Blocked, Prerequisite
from ..finishing import finished
from ..primitives import Targets
from ..search.corridors import BESIDE_M
from ..search.floorplan import PITCH_M, STRIDE
from ..search.footprints import resting_object
from ..search.lattice import window_on
from ..search.workspace import Load, workspace_for
from ..task import Task
from .one_hold import to_any_target
from .pick import SLIDES, Pick, picks
from .transport import Transport

FIRST_HOLDS_TRIED = 2
LEAST_MOVE_M = 0.3
ROOM_TO_GO_ROUND_M, CRAMPED_COST = 0.6, 30.0
"""Each metre that is lacking of that room is worth so many seconds of detour."""
PLACES_APART = 2
"""In cells of the floor plan."""


def slide_out_first(task: Task, thing: Instance) -> None:
    """Raises `Prerequisite` if a thing that cannot be lifted where it stands can be slid into the open."""
    here = GoalRegion(task.scene, thing, None, (), Goal((thing.position[0], thing.position[1])))
    with suppress(Blocked):
        load = Load(workspace_for(task, [here], True)[0], thing, thing.pose)
        for segments in into_the_open(picks(task, load, SLIDES[::-1], here, False), load, here, 0.0, True):
            timeline = Timeline.sequence(segments)
            step = Step(timeline.handlings[0].grasp.hold.name, Name(thing.name), None, (), task.speed)
            x, y, *_ = timeline.paths[thing.name][-1].tolist()
            planned = finished(PlannedStep(step, timeline), task.state, task.scene)
            raise Prerequisite(step, "to have room to lift it", Goal((x, y)), planned)


def resting_places(load: Load) -> Targets:
    """Every free pose on the corridor's floor, on one grid of position and yaw. The cost is the room that it lacks."""
    plan, shape, corridor = load.workspace.plan, load.shape, load.workspace.corridor
    near = binary_dilation(corridor, iterations=round(plan.person.radius_m / PITCH_M))
    near[[0, -1]], near[:, [0, -1]] = False, False
    window = window_on(near)
    free = resting_object(shape).fits_by_heading(plan.space, window, load.yaws, 0.0) & near[window]
    turn, *x_y = np.nonzero(free[:, ::PLACES_APART, ::PLACES_APART])
    cells = PLACES_APART * np.column_stack(x_y) + [axis.start for axis in window]
    heights = np.full(len(cells), shape.rest_height_m)
    poses = np.column_stack([plan.space.grid.centres(STRIDE * cells), heights, load.yaws[turn]])
    return Targets(poses, (shape.radius_m + ROOM_TO_GO_ROUND_M - plan.room[tuple(cells.T)]).clip(0))


def walk_left_m(load: Load, region: GoalRegion, poses: Float[Array, "n 4"]) -> Float[Array, "n"]:
    """From each pose to the region."""
    plan = load.workspace.plan
    beside = plan.around(region.focus, BESIDE_M, joined=False)
    spots = plan.centres(beside & plan.free)
    nearest = region.focus[cKDTree(region.focus).query(spots)[1]]
    beside[beside & plan.free] = ~wall_between(region.scene, next(iter(region.landmarks), None), spots, nearest)
    walked = plan.distances(beside)
    walked = np.where(plan.free, walked, minimum_filter(walked, 2 * round(plan.person.radius_m / PITCH_M) + 1))
    grid = plan.space.grid
    return (
        walked[plan.cells(poses)].clip(0, 50) + short_distance_to(grid.mask(region.focus), BESIDE_M)[grid.cells(poses)]
    )


def into_the_open(
    firsts: Iterable[Pick],
    load: Load,
    region: GoalRegion,
    eagerness: float,
    thorough: bool,
    wanted: Callable[[Array], Array] | None = None,
) -> Iterator[list[Segment]]:
    """Holds that leave the object where the person can walk round it. `eagerness` is what a metre nearer is worth."""
    rests = resting_places(load)
    targets = Targets(rests.poses, CRAMPED_COST * rests.costs + eagerness * walk_left_m(load, region, rests.poses))
    targets = targets[lengths(rests.poses[:, :2] - load.pose[:2]) > LEAST_MOVE_M]
    wanted_targets = targets[wanted(targets.poses)] if wanted else targets
    for first in firsts:
        ways, targets = Transport(first, thorough), wanted_targets
        with suppress(Blocked):
            for _ in range(FIRST_HOLDS_TRIED):  # turned another way, it offers other sides to the open floor
                segments = to_any_target(ways, targets, lambda _: True, True)
                yield segments
                yaw = load.after(Timeline.sequence(segments)).pose[3]
                targets = targets[np.abs(np.cos(targets.poses[:, 3] - yaw)) < 0.5]
