"""Tells a table from the seats that are pushed under it, where their labels are mixed, as they are under glass."""

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ...labels import SEATS
from ...levels import floor_under
from ..clusters import clusters, outside
from ..patches import TABLES, top_height
from .cloud import DROPPED, SPARE, SegmentedCloud

TOP_M, APRON_M = 0.03, 0.14
"""A point within the first of a top's height is in it. The top's frame reaches down by the second."""
RIM_M, BACK_M = 0.05, 0.12
"""The rim of a top is this uncertain, and a seat's back may seem to be the second inside it."""
LEAST_MIXED = 5
"""The labels are mixed if this many of the seats' points lie in the top, where no seat can be."""
VOTERS = 9
SPECK = 0.03
"""A cluster with under this share of a seat's points is a speck."""
LEGS_M = 0.6
"""Up to this height, nothing else stands within a seat's outline."""
MEETING_M, MOST_MEETING = 0.06, 0.3
"""Points of two things meet within the first. A seat with over this share of such points is stacked, and keeps them."""


def untangle_seats(cloud: SegmentedCloud, floors: list[float]) -> None:
    seats = np.concatenate([np.zeros(0, int), *cloud.members(SEATS).values()])
    for table, own in cloud.members(TABLES).items() if len(seats) else ():
        points = cloud.points[own]
        height = top_height(points, float(floor_under(floors, points[:, 2].min())))
        if height is None:
            continue
        top = points[np.abs(points[:, 2] - height) <= TOP_M]
        near = seats[np.abs(cloud.points[seats, 2] - height) < 1]
        near = near[(outside(top, cloud.points[near]) < 0.5) & (cloud.owners[near] != table)]
        beyond, above = outside(top, cloud.points[near]), cloud.points[near, 2] - height
        if ((beyond < -RIM_M) & (np.abs(above) <= TOP_M)).sum() >= LEAST_MIXED:
            backs = _under(cloud.points[near], (above > 2 * TOP_M) & (beyond > -BACK_M))
            in_table = (beyond < RIM_M) & (above > -APRON_M) & ~backs
            cloud.owners[near[in_table]] = np.where(above[in_table] > TOP_M, SPARE, table)
            off_top = own[(points[:, 2] < height - APRON_M) | (points[:, 2] > height + TOP_M)]
            _vote(cloud, np.concatenate([off_top, near[~in_table]]), table)


def trim_seats(cloud: SegmentedCloud, floors: list[float]) -> None:
    """Drops the specks and the bits of floor that have a seat's label but lie outside it, and would move with it."""
    for own in cloud.members(SEATS).values():
        points = cloud.points[own]
        raised = points[points[:, 2] > floor_under(floors, points[:, 2].min()) + APRON_M]
        if len(raised):
            body = [raised[k] for k in clusters(raised, SPECK * len(raised))] or [raised]
            cloud.owners[own[outside(np.concatenate(body), points) > BACK_M]] = DROPPED


def part_seats(cloud: SegmentedCloud) -> None:
    """Drops the points where a seat meets a table or another seat. Whose they are is unknown, and they hook on."""
    members = cloud.members(SEATS | TABLES)
    every, dropped = np.concatenate([np.zeros(0, int), *members.values()]), []
    for seat, own in ((k, own) for k, own in members.items() if cloud.things[k].kind in SEATS):
        points = cloud.points[own]
        low, high = points.min(axis=0) - MEETING_M, points.max(axis=0) + MEETING_M
        near = every[((cloud.points[every] > low) & (cloud.points[every] < high)).all(axis=1)]
        near = near[cloud.owners[near] != seat]
        others = cloud.points[near]
        meeting = np.isfinite(cKDTree(others).query(points, distance_upper_bound=MEETING_M)[0])
        if meeting.mean() <= MOST_MEETING:
            among_legs = (outside(points, others) < TOP_M) & (others[:, 2] < low[2] + LEGS_M)
            dropped += [own[meeting], near[among_legs]]
    cloud.owners[np.concatenate([np.zeros(0, int), *dropped])] = DROPPED


def _under(points: Float[Array, "n 3"], high: Bool[Array, "n"]) -> Bool[Array, "n"]:
    return np.isfinite(cKDTree(points[high, :2]).query(points[:, :2], distance_upper_bound=RIM_M)[0])


def _vote(cloud: SegmentedCloud, among: Int[Array, "n"], table: int) -> None:
    """What lies in an upright line of mostly the table's points is its leg. The rest goes to the nearest seat."""
    points, of_table = cloud.points[among], cloud.owners[among] == table
    if len(among) > VOTERS and not of_table.all():
        stretched = points * [1, 1, 0.2]
        legs = of_table[cKDTree(stretched).query(stretched, VOTERS)[1]].mean(axis=1) > 0.5
        gaps, nearest = cKDTree(points[~of_table]).query(points)
        owners = cloud.owners[among[~of_table]][nearest]
        cloud.owners[among] = np.where(legs | (gaps > BACK_M), table, owners)
