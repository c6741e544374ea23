"""A scene's floor plan with the paths of its runs, as vectors."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import binary_closing

from ..geometry.sampling import surface_points
from ..scenes.labels import FLOORS, WALLS
from ..scenes.scene import Instance, Scene
from .results import Result
from .svg import INK, Drawing, legend_height

WIDTH, TALLEST, MARGIN, TOP = 500, 520, 12, 30
CELL_M = 0.05
MOST_PATHS = 150
"""Failed runs are drawn first. More would hide the map."""
PERSON, OBJECT, FAILED = "#1c64c8", "#e69f00", "#d01828"
LEGEND = (("person, from the dot", PERSON), ("object, to the dot", OBJECT), ("person, in a run that failed", FAILED))


def draw_paths(title: str, scene: Scene, results: Sequence[Result]) -> Drawing:
    shown = sorted(results, key=lambda result: result.job.outcome != "failed_check")[:MOST_PATHS]
    corners = np.concatenate([instance.bounds[:, :2] for instance in scene.storey])
    low, high = corners.min(axis=0) - 4 * CELL_M, corners.max(axis=0) + 4 * CELL_M
    scale = float((np.array([WIDTH - 2 * MARGIN, TALLEST]) / (high - low)).min())
    left, bottom = (WIDTH - scale * (high - low)[0]) / 2, TOP + scale * (high - low)[1]
    count = (
        f"{len(shown)} of {len(results)} runs"
        if len(shown) < len(results)
        else f"{len(shown)} run{'s' * (len(shown) > 1)}"
    )
    drawing = Drawing(f"{title} ({count})", WIDTH, bottom + 14 + legend_height(len(LEGEND)))

    floors = [one for one in scene.storey if one.kind in FLOORS]
    walls = [one for one in scene.storey if one.kind in WALLS]
    others = [one for one in scene.storey if one.kind not in {*FLOORS, *WALLS, "ceiling"}]
    placing = f"translate({left:.1f} {bottom:.1f}) scale({scale * CELL_M:.4f} {-scale * CELL_M:.4f})"
    layers = (floors, (-0.3, 0.3), "#f1efe9"), (others, (0.1, 1.5), "#c9c7c2"), (walls, (0.3, 1.8), "#5c5e68")
    for instances, heights, colour in layers:
        outline = _covered(instances, heights, low, high)
        drawing.add("path", d=outline, fill=colour, transform=placing, shape_rendering="crispEdges")

    for result in reversed(shown):
        tip = f"{result.job.name}: {result.job.instruction or ''}"
        for number, path in enumerate(result.paths):
            colour = OBJECT if number else FAILED if result.job.outcome == "failed_check" else PERSON
            pixels = (path - low) * [scale, -scale] + [left, bottom]
            drawing.line(pixels.tolist(), colour, tip, stroke_width=1.4, opacity=0.75)
            x, y = pixels[-1 if number else 0].tolist()
            drawing.add("circle", "", tip, cx=x, cy=y, r=3, fill=colour, stroke="white", stroke_width=0.7)
    drawing.legend(bottom + 18, LEGEND)
    drawing.line([(WIDTH / 2 + 38, bottom + 30), (WIDTH / 2 + 38 + scale, bottom + 30)], INK, stroke_width=2)
    drawing.text(WIDTH / 2 + 10, bottom + 34, "1 m")
    return drawing


def _covered(
    instances: list[Instance], heights: tuple[float, float], low: Float[Array, "2"], high: Float[Array, "2"]
) -> str:
    """The cells that have a surface between two heights, as an SVG path of strips."""
    mask = np.zeros(((high - low) / CELL_M).astype(int) + 1, bool)
    for instance in instances:
        points = surface_points(instance.parts, CELL_M, thinned=False)
        points = points[(points[:, 2] > heights[0]) & (points[:, 2] < heights[1]), :2]
        mask[tuple(((points - low) / CELL_M).astype(int).T)] = True
    mask |= binary_closing(mask, np.ones((5, 5)))
    edges = np.argwhere(np.diff(mask, axis=1, prepend=False, append=False)).reshape(-1, 4)
    return "".join(f"M{x} {first}h1V{last}h-1z" for x, first, _, last in edges.tolist())
