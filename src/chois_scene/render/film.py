"""A run's frames as pictures: shot by shot, what moves over a backdrop that is drawn once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import UInt8
from numpy import ndarray as Array

from ..geometry.shape import thin
from ..geometry.transforms import transform
from ..scenes.scene import Instance, Scene
from .action import Action
from .actors import PROBE_SPACING_M, Actor, with_actors
from .backdrop import Backdrop, capped
from .cutaway import Cutaway
from .puppet import Puppet
from .raycast import Surface
from .scenery import is_drawn, scenery_of
from .shots import LOOKS, Direction, Shot, shots_of, spread
from .surfaces import moved
from .threads import on_threads


def film(action: Action, direction: Direction, wanted: Collection[int]) -> Iterator[UInt8[Array, "rows columns 3"]]:
    """The wanted frames, in order. The camera does not depend on which they are."""
    still = tuple(one for one in action.scene.storey if is_drawn(one) and one.name not in action.object_poses)
    cutaway = Cutaway(still, action.landmarks)
    furniture = _surface(action.scene, [one for one, out in zip(still, cutaway.walls | cutaway.fixtures) if not out])
    probes = {name: thin(action.scene[name].shape.points, PROBE_SPACING_M) for name in action.object_poses}
    for shot in shots_of(action, direction, furniture, cutaway):
        corners = {frame: corner for frame, corner in zip(shot.frames, shot.corners) if frame in wanted}
        if not corners:
            continue
        low, high = np.min([*corners.values()], axis=0), np.max([*corners.values()], axis=0) + direction.size
        moving, puppet = action.moving(shot.frames), Puppet.of(action.body, shot.lens)
        backdrop = Backdrop.drawn(*_stage(action, shot, cutaway, moving), shot.lens, low, high)
        draw = partial(_frame, action, backdrop, puppet, {name: probes[name] for name in moving}, direction.size)
        first, *rest = corners.items()
        yield draw(*first)
        yield from on_threads(draw, rest)


def _frame(
    action: Action,
    backdrop: Backdrop,
    puppet: Puppet,
    probes: dict[str, Array],
    size: tuple[int, int],
    frame: int,
    corner: Array,
) -> UInt8[Array, "rows columns 3"]:
    poses = {name: action.object_poses[name][frame] for name in probes}
    actors = [Actor(action.things[name], pose, transform(pose, probes[name])) for name, pose in poses.items()]
    actors.append(puppet.posed(action.poses.joints[frame], action.poses.global_rotations[frame]))
    return with_actors(backdrop, actors, puppet.lens, corner, corner + size)


def _stage(action: Action, shot: Shot, cutaway: Cutaway, moving: list[str]) -> tuple[list[Surface], Surface | None]:
    """What stands still in a shot: that which is drawn whole, and that which is cut down."""
    looks = spread(shot.frames, LOOKS)
    lowered = cutaway.lowered(shot.lens.eye, np.concatenate(action.watched(looks)), action.poses.pelvis[looks])
    whole, stubs = ([one for one in cutaway.instances if (one.name in lowered) == cut] for cut in (False, True))
    poses = {name: track[shot.frames[0]] for name, track in action.object_poses.items() if name not in moving}
    resting = [moved(action.things[name], pose) for name, pose in poses.items()]
    cut = _surface(action.scene, stubs)
    lidded = capped(cut) if cut and not action.scene.uneven else cut  # a scan has no solids
    return [*filter(None, [_surface(action.scene, whole)]), *resting], lidded


def _surface(scene: Scene, instances: Sequence[Instance]) -> Surface | None:
    return scenery_of(replace(scene, instances=tuple(instances))) if instances else None
