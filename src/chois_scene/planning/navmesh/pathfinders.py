"""A point's path over a scene's own navmesh, in the world frame. The planner widens it for body and object."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...options import NAVMESH_PLANNERS
from ...scenes.readers.navmesh import navmesh_places, read_navmesh
from ...scenes.scene import Scene
from .habitat_paths import HabitatPaths
from .navmesh_paths import NavmeshPaths
from .snapping import snap_ends

Pathfinder = Callable[[Float[Array, "2"], Float[Array, "2"]], Float[Array, "n 2"] | None]
"""From a start and an end to the corners of the way between them, or None if there is none.

The way begins and ends where the two points meet the navmesh of the working floor, up to `snapping.REACH_M` away."""


def pathfinder_for(planner: str, scene: Scene) -> Pathfinder:
    if planner not in NAVMESH_PLANNERS:
        raise InputError(f"{planner!r} is not a navmesh planner. They are: {', '.join(NAVMESH_PLANNERS)}.")
    if scene.navmesh is None:
        raise InputError(f"The planner {planner!r} needs a navmesh, and {_lack(scene)}. `--planner grid` needs none.")
    world_from_navmesh = scene.world_from_scene @ scene.scene_from_navmesh
    floor = read_navmesh(scene.navmesh).transformed(world_from_navmesh).on_floor()
    if not len(floor.corners):
        raise InputError(
            f"{scene.navmesh} has no walkable area at the height of the floor. Is it the navmesh of this scene? "
            "`--planner grid` needs none."
        )
    paths = NavmeshPaths(floor) if planner == "navmesh" else HabitatPaths(scene.navmesh, world_from_navmesh)

    def find(start: Float[Array, "2"], end: Float[Array, "2"]) -> Float[Array, "n 2"] | None:
        spots = snap_ends(floor, np.append(start[:2], 0.0), np.append(end[:2], 0.0))
        return None if spots is None else paths.between(*spots)

    return find


def _lack(scene: Scene) -> str:
    source = Path(scene.source)
    if not source.exists():
        return f"the generated scene {scene.source!r} has none"
    return f"there is none at {' or '.join(map(str, navmesh_places(source)))}"
