"""Where a person would do otherwise than one carry after another: two things go at once, and a book is laid flat.

Each is tried once the plain steps have been planned, which settles the instances, and leaves them if it fails.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.plan import PlannedStep
from ..core.steps import Step
from ..language.grounding.referents import Referents
from ..language.phrases import Along
from ..scenes.scene import Scene
from .laying import is_better_laid
from .orders import Order, named


def go_together(first: Order, second: Order) -> bool:
    """Whether they were asked for in one breath, as in "put the cup and the book on the table"."""
    return isinstance(second.step.object, Along) and _is_free(first) and _is_free(second)


def in_other_ways(orders: Sequence[Order], done: Sequence[PlannedStep], scene: Scene) -> Iterator[tuple[Order, ...]]:
    """For one order, or two that go together, whose steps are `done`: taking each thing, and then putting it down."""
    grasps = [one.grasp for planned in done for one in planned.timeline.handlings]
    if len(done) != len(orders) or not all(map(_is_free, orders)) or not all(one.is_small for one in grasps):
        return
    steps = [replace(named(one.step), hands=order.step.hands) for one, order in zip(done, orders)]
    if any(one.used.all() for one in grasps) or not all(one.object and one.relation for one in steps):
        return
    if len(steps) == 2 or is_better_laid(scene[str(steps[0].object)], Referents(steps[0], scene)):
        takes = [Step("take", one.object, None, (), one.speed, one.hands) for one in steps]
        yield tuple(Order(step, label=order.label) for step, order in zip([*takes, *steps], [*orders, *orders]))


def _is_free(order: Order) -> bool:
    return order.step.action in ("carry", "move") and not (order.in_file or order.given or order.goal or order.via)
