"""A plain "to" where no floor is `near` the landmark, as with a high window or one behind a counter.

The thing, or the person, then goes as near as it can. The step ends at a goal, and does not claim the relation.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.collision import standing_column
from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, USUAL_HEIGHT_M, Name, Step
from ..language.grounding.referents import Referents
from ..language.phrases import Loose
from ..scenes.goals import Goal, GoalRegion
from ..scenes.movable import on_floor, why_never_moved
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .blocked import UnplannableError
from .goal_choice import box_gap_m
from .orders import Order
from .primitives import TargetQuery, propose

SHORT_BY_M = 1.2
"""It ends at most this far from the landmark, surface to surface: a counter's or a sofa's depth, and some height."""
OBJECTS_TRIED, LANDMARKS_TRIED = 2, 2
YAWS = np.radians(np.arange(0, 360, 30))


def steps_short_of(referents: Referents, error: UnplannableError) -> Iterator[Step]:
    """For a step that failed: with names for an object, and for a landmark that it cannot be near. Best first."""
    step, scene = referents.step, referents.scene
    if not (isinstance(step.relation, Loose) and step.relation == "near" and ACTIONS[step.action].takes_goal):
        return
    things = [scene[name] if name else None for name in error.failures]
    things = [
        one for one in things if not one or (on_floor(scene, one) and not why_never_moved(scene, one, step.bearers))
    ]
    for thing in things[:OBJECTS_TRIED]:
        raised = [one for one in referents.landmarks()[0][0] if not on_floor(scene, one)]
        raised.sort(key=lambda one: box_gap_m(one.bounds, thing.bounds) if thing else 0.0)
        beyond = (one for one in raised if not _has_floor_near(scene, thing, one))
        for _, landmark in zip(range(LANDMARKS_TRIED), beyond):
            yield replace(step, object=Name(thing.name) if thing else None, landmarks=(Name(landmark.name),))


def _has_floor_near(scene: Scene, thing: Instance | None, landmark: Instance) -> bool:
    region, shape = (
        GoalRegion(scene, thing, "near", (landmark,)),
        thing.shape if thing else standing_column(USUAL_HEIGHT_M),
    )
    query = TargetQuery(region, Space.of(scene, without=thing), shape, YAWS, landmark.position[:2])
    return bool(len(propose(query).costs))


def to_its_end(order: Order, planned: PlannedStep) -> tuple[Order, PlannedStep]:
    """With the place where the step ends as its goal, in place of its relation."""

    def unrelated(one: PlannedStep) -> PlannedStep:
        return replace(one, step=replace(one.step, relation=None, landmarks=()))

    x, y, *_ = planned.end.tolist()
    order = replace(order, step=replace(order.step, relation=None, landmarks=()), goal=Goal((x, y)))
    return order, replace(unrelated(planned), other_part=planned.other_part and unrelated(planned.other_part))
