"""A scene's floor plan with the paths of its runs, as vectors."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float
from matplotlib import style
from matplotlib.collections import LineCollection
from numpy import ndarray as Array
from scipy.ndimage import binary_closing

from ...geometry.sampling import surface_points
from ...io.text import printable
from ...scenes.labels import FLOORS, WALLS
from ...scenes.scene import Instance, Scene
from ..results import Result
from .svg import STYLE, WIDTH_IN, new_axes, svg_of

CELL_M = 0.05
MOST_PATHS = 150
"""Failed runs are drawn first. More would hide the map."""
PERSON, OBJECT, FAILED = "#1c64c8", "#e69f00", "#d01828"
LEGEND = (("person, from the dot", PERSON), ("object, to the dot", OBJECT), ("person, in a run that failed", FAILED))


@style.context(STYLE, after_reset=True)
def draw_paths(title: str, scene: Scene, results: Sequence[Result]) -> str:
    shown = sorted(results, key=lambda result: result.job.outcome != "failed_check")[:MOST_PATHS]
    corners = np.concatenate([instance.bounds[:, :2] for instance in scene.storey])
    low, high = corners.min(axis=0) - 4 * CELL_M, corners.max(axis=0) + 4 * CELL_M
    width, height = high - low
    axes = new_axes(1 + WIDTH_IN * min(height / width, 1), LEGEND)

    floors = [one for one in scene.storey if one.kind in FLOORS]
    walls = [one for one in scene.storey if one.kind in WALLS]
    others = [one for one in scene.storey if one.kind not in {*FLOORS, *WALLS, "ceiling"}]
    layers = (floors, (-0.3, 0.3), "#f1efe9"), (others, (0.1, 1.5), "#c9c7c2"), (walls, (0.3, 1.8), "#5c5e68")
    for instances, heights, colour in layers:
        mask = _covered(instances, heights, low, high)
        x, y = (start + CELL_M * (np.arange(count) + 0.5) for start, count in zip(low, mask.shape))
        axes.contourf(x, y, mask.T, [0.5, 1], colors=colour)

    for result in reversed(shown):
        people, objects = result.paths[: result.people], result.paths[result.people :]
        colours = [FAILED if result.job.outcome == "failed_check" else PERSON for _ in people] + [OBJECT] * len(objects)
        tips = [printable(f"{result.job.name}: {result.job.instruction or ''}")]
        axes.add_collection(LineCollection(result.paths, colors=colours, linewidths=1, alpha=0.75, urls=tips))
        x, y = np.transpose([*(path[0] for path in people), *(path[-1] for path in objects)])
        axes.scatter(x, y, 20, colours, edgecolors="white", linewidths=0.5, zorder=3, urls=tips)
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.grid(False)
    count = f"{len(shown)} of {len(results)}" if len(shown) < len(results) else len(shown)
    return svg_of(axes, f"{title} ({count} {'runs' if len(results) > 1 else 'run'})")


def _covered(
    instances: list[Instance], heights: tuple[float, float], low: Float[Array, "2"], high: Float[Array, "2"]
) -> Bool[Array, "x y"]:
    """The cells that have a surface between two heights."""
    mask = np.zeros(((high - low) / CELL_M).astype(int) + 1, bool)
    for instance in instances:
        points = surface_points(instance.parts, CELL_M, thinned=False)
        points = points[(points[:, 2] > heights[0]) & (points[:, 2] < heights[1]), :2]
        mask[tuple(((points - low) / CELL_M).astype(int).T)] = True
    return mask | binary_closing(mask, np.ones((5, 5)))
