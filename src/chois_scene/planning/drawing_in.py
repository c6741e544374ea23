"""Whether someone who sits down before a table then draws the chair in, and how far."""

from dataclasses import replace

import numpy as np

from ..core.drawing_in import DRAWN_IN_M
from ..core.seating import SEATED_FRAME, Seating
from ..geometry.shape import thin
from ..geometry.transforms import X, Z, from_stance, to_stance
from ..scenes.labels import SEATS
from ..scenes.movable import why_fixed, why_not_lifted
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Instance, Scene
from .finishing import DECIMALS
from .seat_choice import LOW_TABLE_M, TABLES

AT_TABLE_M, TOO_FAR_M = 0.37, 1.05
"""From the pelvis to the table's edge: where people like it, and where the chair no longer stands at the table."""
HALF_WIDTHS_M, STEP_M, CHAIR_SPARE_M, AROUND_M = (0.14, 0.29), 0.02, 0.02, 1.3
BODY = np.array(
    [
        *[(0.05, 0.05, 0.25, 0.15), (0.2, 0.12, 0.12, 0.09), (0.38, 0.12, 0.1, 0.075), (0.26, 0.12, 0.21, 0.075)],
        *[(0.2, 0.1, 0.47, 0.13), (0.33, 0.0, 0.68, 0.13)],
    ]
)
"""Spheres as in `seating.SEATED`: belly, thighs, knees and the hands on them, then the chest and head as they lean."""
ARMS = np.array([(0.12, 0.06, 0.0, 0.055), (0.03, 0.05, 0.22, 0.06)])
"""Likewise, but aside from the seat's sides."""
LOWER_LEGS = np.array([(-0.01, 0.12, 0.28, 0.075), (0.02, 0.12, 0.09, 0.075), (0.15, 0.13, 0.07, 0.065)])
"""Likewise, but ahead of the ankles and above the floor."""


def drawn_in(scene: Scene, seating: Seating) -> Seating:
    """As near to the table as is comfortable and has room. It is unchanged if the chair had better stay."""
    chair, size, pelvis = scene[seating.seat], seating.size, seating.pelvis(np.array([SEATED_FRAME]))[0]
    if (half_width_m := _half_width_m(scene, chair, seating)) is None:
        return seating
    tables = [one for one in scene.storey if one.kind in TABLES and one.bounds[1, 2] > LOW_TABLE_M]
    tops = to_stance(pelvis, np.concatenate([np.zeros((0, 3)), *(one.points for one in tables)]))
    edge_m = tops[(tops[:, 0] > 0) & (np.abs(tops[:, 1]) < 0.2) & (tops[:, 2] > LOW_TABLE_M), 0].min(initial=np.inf)
    if edge_m > size * TOO_FAR_M:
        return seating
    wanted_m = min(edge_m - size * AT_TABLE_M, size * DRAWN_IN_M[1])
    distance_m = _free_way_m(scene, replace(seating, drawing_in=(wanted_m, half_width_m)))
    if distance_m < size * DRAWN_IN_M[0]:
        return seating
    return replace(seating, drawing_in=(round(distance_m, DECIMALS), round(half_width_m, DECIMALS)))


def can_draw_in(scene: Scene, seating: Seating) -> bool:
    """Of a seating from elsewhere, such as a plan file."""
    assert seating.drawing_in
    (distance_m, given_m), half_width_m = seating.drawing_in, _half_width_m(scene, scene[seating.seat], seating)
    held = half_width_m is not None and abs(half_width_m - given_m) < STEP_M
    return held and _free_way_m(scene, seating) > distance_m - STEP_M / 2


def _half_width_m(scene: Scene, chair: Instance, seating: Seating) -> float | None:
    """Where the hands would hold the seat. None if it is not light and loose, or has arm rests in their way."""
    if chair.kind not in SEATS or why_fixed(scene, chair) or why_not_lifted(scene, chair):
        return None
    pelvis = replace(seating, drawing_in=None).pelvis(np.array([SEATED_FRAME]))[0]
    ahead, aside, up = (to_stance(pelvis, chair.points) - seating.surface_m * Z).T
    beside = (ahead > 0.0) & (ahead < 0.2) & (up > -0.1)
    half_width_m = float(np.abs(aside[beside]).max(initial=0.0))
    fits = HALF_WIDTHS_M[0] < half_width_m / seating.size < HALF_WIDTHS_M[1]
    return half_width_m if fits and up[beside].max() < 0.08 else None


def _free_way_m(scene: Scene, seating: Seating) -> float:
    """How much of its way neither the person nor the chair touches anything."""
    assert seating.drawing_in
    (distance_m, half_width_m), chair, size = seating.drawing_in, scene[seating.seat], seating.size
    pelvis = replace(seating, drawing_in=None).pelvis(np.array([SEATED_FRAME]))[0]
    body = np.vstack(
        [
            size * BODY + [0, 0, seating.surface_m, 0],
            size * ARMS + [0, half_width_m, seating.surface_m, 0],
            size * LOWER_LEGS + [seating.behind_m, 0, 0, 0],
        ]
    )
    own = np.insert(to_stance(pelvis, thin(chair.points, 0.03)), 3, CHAIR_SPARE_M, axis=1)
    spheres = np.vstack([body, body * [1, -1, 1, 1], own])
    near = [one for one in scene.storey if (np.abs(pelvis[:2].clip(*one.bounds[:, :2]) - pelvis[:2]) < AROUND_M).all()]
    around = Obstacles(scene, chair, near).surface_near(pelvis[None, :2], AROUND_M)
    way = np.arange(distance_m, 0, -STEP_M)[::-1]
    touches = around.touches(from_stance(pelvis, spheres[:, :3] + way[:, None, None] * X), spheres[:, 3]).any(axis=1)
    return float(way[np.logical_and.accumulate(~touches)].max(initial=0.0))
