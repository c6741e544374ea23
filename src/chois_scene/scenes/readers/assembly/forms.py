"""Tells a table, a chair and a sofa by their form, for things that were put together from nameless pieces."""

from ....geometry.parts import area_of, is_level, triangles_of
from ...levels import find_levels
from ...scene import Instance
from ..names import misfit

TABLE_HEIGHTS_M, SEAT_HEIGHTS_M = (0.3, 1.15), (0.33, 0.58)
LEAST_TOP_M2, LEAST_SEAT_SHARE, LEAST_TOP_SHARE = 0.25, 0.4, 0.7
OPEN_BELOW = 0.8
"""A table's upright faces have at most this share of the area of its box's. A cabinet's have all of it."""
FITS = 0.15


def label_by_form(instance: Instance) -> str | None:
    triangles, (length, depth, height) = triangles_of(instance.parts), instance.extent
    level, areas = is_level(triangles, 0.95), area_of(triangles)
    heights = triangles[level, :, 2].mean(axis=1) - instance.bounds[0, 2]
    levels = find_levels(heights, areas[level], 0.015, LEAST_SEAT_SHARE * length * depth)
    if not levels:
        return None
    top = levels[-1]
    if top.height >= height - 0.03:
        broad = top.area >= max(LEAST_TOP_M2, LEAST_TOP_SHARE * length * depth)
        on_legs = areas[~level].sum() <= OPEN_BELOW * 2 * (length + depth) * height
        return "table" if broad and on_legs and TABLE_HEIGHTS_M[0] <= height <= TABLE_HEIGHTS_M[1] else None
    seat = min(("chair", "sofa"), key=lambda label: misfit(instance, label))
    return seat if SEAT_HEIGHTS_M[0] <= top.height <= SEAT_HEIGHTS_M[1] and misfit(instance, seat) <= FITS else None
