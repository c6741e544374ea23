"""What one person can move."""

import numpy as np

from ..motion.holds import HOLDS
from .labels import FIXED, UNLABELLED, WALLS
from .relations import RESTING_M, is_on
from .scene import Instance, Scene

TALLEST_M, SMALLEST_M = 1.95, 0.08


def why_fixed(scene: Scene, instance: Instance) -> str | None:
    """Why the instance cannot be moved, or None if it can."""
    size = instance.size
    own_file = instance.added and instance.source_id  # judged by its geometry, whatever its name says
    if (
        instance.fixed
        or (instance.kind in FIXED and not own_file)
        or (instance.label == UNLABELLED and instance.scanned)
    ):
        return "it is built in, or too heavy for one person"
    if size[:2].max() > max(hold.largest_side for hold in HOLDS.values()) or size[2] > TALLEST_M:
        return f"at {size[0]:.1f} x {size[1]:.1f} x {size[2]:.1f} m it is too large"
    if np.sort(size)[1] < SMALLEST_M:
        return "it is too small to hold in two hands"
    if not on_floor(scene, instance) and not any(_stands_on(scene, instance, other) for other in scene.storey):
        return "it does not stand on anything"
    for other in scene.storey:
        if other.kind not in FIXED and not on_floor(scene, other) and _stands_on(scene, other, instance):
            return f"{other.name!r} stands on it"
    return None


def on_floor(scene: Scene, instance: Instance) -> bool:
    return bool(instance.bounds[0, 2] < scene.step_over_m)


def _stands_on(scene: Scene, upper: Instance, lower: Instance) -> bool:
    base = np.append(upper.bounds.mean(axis=0)[:2], upper.bounds[0, 2])
    if (
        upper is lower
        or lower.kind in WALLS
        or (base < lower.bounds[0]).any()
        or (base > lower.bounds[1] + RESTING_M).any()
    ):
        return False
    return is_on(scene, upper.points, lower)
