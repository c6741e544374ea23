"""By the usual sizes of classes, splits a cluster that is several things, and joins clusters that are one."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import gaussian_filter1d

from ....geometry.parts import box_of
from ....geometry.shape import thin
from ...catalogue import usual_for
from ...labels import BUILDING, SEATS, kind_of
from ..clusters import groups_of, outside
from .cloud import LEAST_POINTS, SPARE, SegmentedCloud

ANY_LENGTH = BUILDING | {"door", "stair", "railing", "curtain", "radiator", "mirror", "picture", "counter", "shower"}
"""Kinds whose size says nothing of where one ends and the next begins."""
_ANGLES = np.radians(np.arange(0, 180, 5))
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
"""Over half a turn, so the second half is square to the first."""
BIN_M, SPACING_M = 0.02, 0.03
NECK = 0.2
"""A cut is at a neck if it meets under this share of the points that the fuller cuts on either side of it meet."""
FITS, ODD = 0.25, 0.15
"""A piece may miss its class's usual size by the first. A cluster that misses it by the second may be several."""
PACKED = SEATS | {"box"}
"""Kinds that stand flush in rows, and so are cut even where there is no neck."""
STEMMED = {"lamp", "plant"}
"""Kinds of which one cluster over another is the same thing, though each has a usual size."""
MOST_PIECES = 64
ROW_BINS, LEAST_REPEAT = 24, 0.5
"""Each part of a row is measured in this many slices. The parts' likeness must explain this share of the variance."""
JOIN_M, FRAGMENT = 0.45, 0.3
"""Clusters up to the first apart may be one thing, if one of them is too small for its class by the second."""


class Fit(NamedTuple):
    """Sums of the log ratios by which length, depth and height miss the nearest usual size. 0.1 is about 10%."""

    too_small: float
    too_large: float

    @property
    def misfit(self) -> float:
        return self.too_small + self.too_large


def has_usual_size(label: str) -> bool:
    return kind_of(label) not in ANY_LENGTH and bool(usual_for(label))


def _extent_of(points: Float[Array, "n 3"]) -> Float[Array, "3"]:
    """Length, depth and height. Quicker than `Instance.extent`, and right to within a few per cent."""
    sides = np.ptp(DIRECTIONS.T @ points[:, :2].T, axis=1).reshape(2, -1)
    depth, length = sorted(sides[:, sides.prod(axis=0).argmin()])
    return np.array([length, depth, np.ptp(points[:, 2])])


def _fit_of(label: str, points: Float[Array, "n 3"]) -> Fit:
    least, most = _size_ranges(label)
    size = _extent_of(points).clip(0.02)
    small, large = (np.log(ratio.clip(1)).sum(axis=1) for ratio in (least / size, size / most))
    best = (small + large).argmin()
    return Fit(float(small[best]), float(large[best]))


@cache
def _size_ranges(label: str) -> tuple[Float[Array, "classes 3"], Float[Array, "classes 3"]]:
    """The least and the greatest usual size of each class that a label may mean."""
    return np.array([one.least for one in usual_for(label)]), np.array([one.most for one in usual_for(label)])


def split_touching(cloud: SegmentedCloud) -> None:
    """The largest piece keeps the cluster's name."""
    for number, own in _sized_things(cloud).items():
        thing = cloud.things[number]
        pieces = _pieces(thing.label, thing.kind in PACKED, cloud.points[own], MOST_PIECES)
        for piece in sorted(pieces, key=len, reverse=True)[1:]:
            cloud.add(cloud.class_of(number), own[piece])


def join_fragments(cloud: SegmentedCloud, kept: set[int]) -> None:
    """Such as a lamp's shade and its foot, between which the scanner missed the stem. The `kept` lose no points."""
    members = _sized_things(cloud)
    bounds = {k: box_of(cloud.points[own]) for k, own in members.items()}
    fits = {k: _fit_of(cloud.things[k].label, cloud.points[own]) for k, own in members.items()}
    pairs = [pair for pair in combinations(members, 2) if cloud.class_of(pair[0]) == cloud.class_of(pair[1])]
    gaps = {(a, b): np.maximum(bounds[a][0] - bounds[b][1], bounds[b][0] - bounds[a][1])[:2].max() for a, b in pairs}
    heir = {k: k for k in members}
    for pair in sorted((pair for pair in gaps if gaps[pair] <= JOIN_M), key=gaps.__getitem__):
        small, large = sorted((heir[k] for k in pair), key=lambda k: len(members[k]))
        stemmed = cloud.things[large].kind in STEMMED and gaps[pair] < 0
        if (
            small == large
            or small in kept
            or not (stemmed or max(fits[k].too_small for k in (small, large)) >= FRAGMENT)
        ):
            continue
        both = np.concatenate([members[large], members[small]])
        fit = _fit_of(cloud.things[large].label, cloud.points[both])
        if fit.too_large <= fits[large].too_large + ODD and fit.misfit <= max(fits[large].misfit, FITS):
            cloud.owners[both], members[large], fits[large] = large, both, fit
            heir = {k: large if now == small else now for k, now in heir.items()}
    spare = np.flatnonzero(cloud.owners == SPARE)
    for number in sorted(set(heir.values())):
        own, scraps = cloud.points[members[number]], spare[cloud.classes[spare] == cloud.class_of(number)]
        below = (own[:, 2].min() - cloud.points[scraps, 2]).clip(0)
        if fits[number].too_small >= FRAGMENT and len(scraps):  # as are a table's top and a lamp's shade by themselves
            lacking = _size_ranges(cloud.things[number].label)[1][:, 2].max() - np.ptp(own[:, 2])
            under = (outside(own, cloud.points[scraps]) <= BIN_M) & (below > 0) & (below <= lacking)
            cloud.owners[scraps[under]] = number


def _sized_things(cloud: SegmentedCloud) -> dict[int, Int[Array, "members"]]:
    free = {k: own for k, own in cloud.members().items() if k not in cloud.whole}
    return {k: own for k, own in free.items() if has_usual_size(cloud.things[k].label)}


def _pieces(label: str, packed: bool, points: Float[Array, "n 3"], most: int) -> list[Int[Array, "members"]]:
    """Cut after cut, which all stand only if every piece then has a usual size."""
    whole, even = [np.arange(len(points))], thin(points, SPACING_M)
    misfit = _fit_of(label, even).misfit
    if most < 2 or len(points) < 2 * LEAST_POINTS or (misfit < ODD and not packed):
        return whole
    if packed and misfit >= ODD and (row := _row(label, points, even)):
        return row
    for direction, place, at_neck in _cuts(even, _size_ranges(label)[0][:, 1].min()):
        side: Bool[Array, "n"] = points[:, :2] @ direction < place
        halves = [np.flatnonzero(side), np.flatnonzero(~side)]
        if not (at_neck or (packed and misfit >= ODD)) or min(map(len, halves)) < LEAST_POINTS:
            continue
        if max(_fit_of(label, points[half]).too_small for half in halves) > (2 * FITS if at_neck else FITS):
            continue
        pieces = [half[piece] for half in halves for piece in _pieces(label, packed, points[half], most // 2)]
        worst = max(_fit_of(label, points[piece]).misfit for piece in pieces)
        return pieces if (worst <= FITS and (at_neck or worst < misfit - ODD / 2)) or worst < misfit / 2 else whole
    return whole


def _row(label: str, points: Float[Array, "n 3"], even: Float[Array, "m 3"]) -> list[Int[Array, "members"]]:
    """The equal parts of a row of like things, if the density along it repeats at a width that they may have."""
    sides = np.ptp(DIRECTIONS.T @ even[:, :2].T, axis=1).reshape(2, -1)
    turn = sides.prod(axis=0).argmin()
    direction = DIRECTIONS.reshape(2, 2, -1)[:, sides[:, turn].argmax(), turn]
    along, (least, most) = even[:, :2] @ direction, _size_ranges(label)
    length, repeats = np.ptp(along), {}
    for count in range(max(2, int(length / most[:, 0].max())), int(1.1 * length / least[:, 1].min()) + 1):
        counts = np.histogram(along, count * ROW_BINS)[0].astype(float)
        density = gaussian_filter1d(counts, SPACING_M * len(counts) / length).reshape(count, ROW_BINS)
        repeats[count] = 1 - (density.var(axis=0, ddof=1).mean() + 1e-9) / (density.var(ddof=1) + 1e-9)
    if max(repeats.values(), default=0) < LEAST_REPEAT:
        return []
    count = max(repeats, key=repeats.__getitem__)
    parts = groups_of(((points[:, :2] @ direction - along.min()) * count / length).astype(int).clip(0, count - 1))
    return parts if max(_fit_of(label, points[part]).misfit for part in parts) <= FITS else []


def _cuts(points: Float[Array, "n 3"], narrowest_m: float) -> list[tuple[Float[Array, "2"], float, bool]]:
    """For each direction, the upright cut that meets fewest points for those beside it. The cleanest come first."""
    cuts, margin = [], max(int(0.8 * narrowest_m / BIN_M), 2)
    for direction, along in zip(DIRECTIONS.T, DIRECTIONS.T @ points[:, :2].T):
        counts = np.convolve(np.bincount(((along - along.min()) / BIN_M).astype(int)), [1, 1])
        if len(counts) > 2 * margin:
            before, after = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
            shares = (counts / np.minimum(before, after))[margin:-margin]
            place = along.min() + BIN_M * (margin + shares.argmin())
            cuts.append((shares.min(), direction, place))
    return [(direction, place, share < NECK) for share, direction, place in sorted(cuts, key=lambda cut: cut[0])[:6]]
