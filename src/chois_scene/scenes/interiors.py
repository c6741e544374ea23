"""The inside of furniture that has doors: what is in it, and which door or drawer leads to it."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.parts import box_of, vertices_of
from ..geometry.transforms import placed, turn_xy
from .links import is_wide_open, joint_of, links_of, own_front, poses_at, riders_of
from .scene import Instance, Scene

WITHIN_M = 0.02
"""What is inside is this far behind its door's place, and this far from the ends of the furniture."""


def doors_of(scene: Scene, furniture: Instance) -> list[Instance]:
    return [one for one in links_of(scene, furniture) if one.kind == "door" and one is not furniture]


def open_doors_of(scene: Scene, furniture: Instance) -> list[Instance]:
    return list(filter(is_wide_open, doors_of(scene, furniture)))


def depths_inside(scene: Scene, furniture: Instance, points: Float[Array, "n 3"]) -> Float[Array, "n"]:
    """How far each point is in, by way of an open door. Infinite where none leads to it."""
    depths = [_depths_behind(scene, door, points) for door in open_doors_of(scene, furniture)]
    return np.min([np.full(len(points), np.inf), *depths], axis=0)


def _depths_behind(scene: Scene, door: Instance, points: Float[Array, "n 3"]) -> Float[Array, "n"]:
    """From where the door is when shut. Infinite for a point that is not behind that, in the door's furniture."""
    shut = poses_at(door, np.zeros(1))[0]
    front = own_front(door) + shut[3]
    low, high = box_of(turn_xy(placed(door.shape.probes, shut), -front))
    low[0] = turn_xy(vertices_of(scene[str(joint_of(door).parent)].parts), -front)[:, 0].min()
    faced = turn_xy(points, -front)
    return np.where(np.all((faced > low) & (faced < high - WITHIN_M), axis=1), high[0] - faced[:, 0], np.inf)


def is_inside(scene: Scene, points: Float[Array, "n 3"], furniture: Instance) -> bool:
    """Whether a thing with its surface at `points` is behind one of the furniture's doors."""
    return any(
        _depths_behind(scene, door, points.mean(axis=0)[None])[0] < np.inf for door in doors_of(scene, furniture)
    )


def keeps(scene: Scene, furniture: Instance, thing: Instance) -> bool:
    """Whether the thing is in it: behind a door, or in a drawer."""
    return any(_leads_to(scene, link, thing) for link in links_of(scene, furniture))


def shut_in_by(scene: Scene, thing: Instance) -> Instance | None:
    """The door or drawer that must be opened to get at the thing."""
    links = [one for one in scene.storey if one.joint and one.joint.parent and not thing.fixed]
    return next((one for one in links if _leads_to(scene, one, thing) and not is_wide_open(one)), None)


def _leads_to(scene: Scene, link: Instance, thing: Instance) -> bool:
    if not (parent := joint_of(link).parent):
        return False
    middle = thing.bounds.mean(axis=0)
    if not any(
        (middle > one.bounds[0]).all() and (middle < one.bounds[1] + 0.1).all() for one in (link, scene[parent])
    ):
        return False
    return thing in riders_of(scene, link) or (
        link.kind == "door" and _depths_behind(scene, link, middle[None])[0] < np.inf
    )
