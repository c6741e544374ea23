"""A load that two cannot take up where it stands, as against a wall, is first slid out by one, and no farther."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from jaxtyping import Float
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Timeline
from ...geometry.transforms import lengths
from ...scenes.goals import Goal, GoalRegion
from ...scenes.scene import Instance
from ..blocked import Blocked, Prerequisite
from ..finishing import finished
from ..goal_choice import regions_for
from ..primitives import Targets
from ..search.footprints import resting_object
from ..search.workspace import Load, workspace_for
from ..task import Task
from .one_hold import to_any_target
from .pick import SLIDES, picks
from .transport import LEAST_TRAVEL_M, Transport

SLIDES_TRIED = 2
ROOM_M, CRAMPED_COST = (0.03, 0.12), 40.0
"""Round the two it leaves at least the first. A metre more is worth so many seconds of sliding, up to the second."""
RoomAt = Callable[[Load, Float[Array, "n 4"]], Float[Array, "n"]]
"""What is left round two people who take the load up from each of some poses."""


def slide_out_first(
    task: Task, thing: Instance, room_at: RoomAt, carried: Callable[[Task, Instance], PlannedStep]
) -> Blocked | None:
    """Raises `Prerequisite` for a slide after which it can be `carried`. Else, why it cannot be even after one."""
    failures = []
    for slide in islice(_slides(task, thing, room_at), SLIDES_TRIED):
        state = task.state.after(slide.timeline)
        scene = task.scene.at(state)
        later = replace(
            task, referents=replace(task.referents, scene=scene), state=state, config=task.config.after([slide])
        )
        try:
            carry = carried(later, scene[thing.name])
        except Blocked as reason:
            failures.append(reason)
            continue
        both = replace(carry, timeline=slide.timeline.with_segments(slide.timeline.segments + carry.timeline.segments))
        x, y, *_ = slide.end.tolist()
        raise Prerequisite(slide.step, "to make room for two people", Goal((x, y)), slide, both)
    return max(failures, default=None)


def _slides(task: Task, thing: Instance, room_at: RoomAt) -> Iterator[PlannedStep]:
    """The shortest for each grasp. None ends where the load is to be carried to."""
    here = GoalRegion(task.scene, thing, None, (), Goal((thing.position[0], thing.position[1])))
    wanted = regions_for(task, thing, thing.bounds)
    load = Load(workspace_for(task, [here], True)[0], thing, thing.pose)
    resting = resting_object(load.shape)
    for pick in picks(task, load, SLIDES[::-1], here, False):
        with suppress(Blocked):
            ways = Transport(pick, True)
            poses = ways.reached_poses()
            poses = poses[lengths(poses[:, :2] - load.pose[:2]) > LEAST_TRAVEL_M]
            poses = poses[resting.slack(load.workspace.space, poses[:, [0, 1, 3]]) >= 0]
            room_m = room_at(load, poses)
            targets = Targets(poses, CRAMPED_COST * (ROOM_M[1] - room_m).clip(0))[room_m > ROOM_M[0]]
            segments = to_any_target(ways, targets, lambda pose: not any(one.contains(pose) for one in wanted), True)
            step = Step(pick.grasp.hold.name, Name(thing.name), None, (), task.speed)
            yield finished(PlannedStep(step, Timeline.sequence(segments)), task.state, task.scene)
