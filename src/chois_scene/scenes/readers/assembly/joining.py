"""Which touching pieces make one thing.

Separate meshes are joined only where one would not stand without the other, since a chair may touch its table and a
vase stands on it. The parts of one mesh are joined unless each stands by itself.
"""

from collections import Counter, defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ....geometry.parts import box_of
from ....geometry.shape import thin
from ..clusters import grouped
from .pieces import PANEL_M, TOUCH_M, MeshPiece, Neighbours, boxes_touching, contacts

FLUSH_M = 0.05
SEAT_M = 0.6
"""Only what is no higher than this has a back or arms on it. On higher things stand screens and books."""
PLATE_M = (0.6, 0.1)
"""The most length and height of the foot of a lamp or a table."""
BULKY_M, NARROW_M = 0.25, 0.2
LEAST_TOP_M = 0.3
STRAY_M = 0.12
"""A part of a mesh that touches nothing belongs to a thing that is this near."""


def joined(pieces: list[MeshPiece]) -> list[list[MeshPiece]]:
    """The pieces, grouped into things."""
    near = _neighbours(pieces)
    things, held = DisjointSet(pieces), set[MeshPiece]()
    for piece, others in near.items():
        for other in others:
            if _is_leg_of(piece, other) or _is_back_of(other, piece):
                _join(things, piece, other)
                held |= {piece, other}
    loose = {piece for piece in near if piece not in held and _is_loose(piece, near)}
    for piece in (piece for piece in pieces if piece in loose):
        touched = [other for other, _ in near[piece].most_common()]
        firm = [other for other in touched if other not in loose and (other in held or not piece.on_floor)]
        for other in (*(other for other in touched if other in loose), *firm[:1]):
            _join(things, piece, other)
    _join_within_meshes(things, [piece for piece in pieces if piece.faces is not None], near)
    return list(grouped(pieces, things.__getitem__).values())


def _neighbours(pieces: list[MeshPiece]) -> Neighbours:
    """Surfaces are sampled only where boxes touch and a join is possible, since that is slow."""
    pairs = [(pieces[first], pieces[second]) for first, second in boxes_touching(pieces)]
    wanted = {piece for pair in pairs if any(map(_may_join, pair, pair[::-1])) for piece in pair}
    return contacts([piece for piece in pieces if piece in wanted])


def _may_join(piece: MeshPiece, other: MeshPiece) -> bool:
    return piece.faces is not None or not piece.on_floor or (other.on_floor and piece.topples)


def _join(things: DisjointSet, first: MeshPiece, second: MeshPiece) -> None:
    """Unless that would put two classes in one thing."""
    if not things.connected(first, second):
        pieces = (*things.subset(first), *things.subset(second))
        if len({piece.source.kind for piece in pieces if piece.named}) <= 1:
            things.merge(first, second)


def _is_leg_of(lower: MeshPiece, upper: MeshPiece) -> bool:
    """Whether the lower ends in or under the upper, which it bears on a small part of its outline."""
    if not lower.bottom < upper.bottom - TOUCH_M / 2 or not upper.bottom - TOUCH_M <= lower.top <= upper.top + TOUCH_M:
        return False
    head = lower.points[lower.points[:, 2] >= min(upper.bottom, lower.top) - TOUCH_M]
    borne_m2 = len(thin(head[:, :2], TOUCH_M)) * TOUCH_M**2
    return bool(upper.covers(head, FLUSH_M).all() and (lower.is_stick or borne_m2 < 0.5 * upper.extent[:2].prod()))


def _is_back_of(upper: MeshPiece, lower: MeshPiece) -> bool:
    """Whether the upper is a back, an arm or a post at the edge of a seat, or a pole on its foot."""
    if not lower.top - FLUSH_M <= upper.bottom <= lower.top + TOUCH_M or upper.top < lower.top + FLUSH_M:
        return False
    if lower.on_floor and lower.extent[0] <= PLATE_M[0] and lower.extent[2] <= PLATE_M[1]:
        return upper.is_stick
    outline = box_of(lower.aligned(upper.points[upper.points[:, 2] < upper.bottom + FLUSH_M]))
    flush = np.abs(outline - lower.rectangle) <= FLUSH_M
    shares = np.ptp(outline, axis=0) / np.ptp(lower.rectangle, axis=0).clip(1e-6)
    along_edge = any(flush[:, axis].any() and shares[axis] <= 0.4 and shares[1 - axis] >= 0.7 for axis in (0, 1))
    cornered = flush.any(axis=0).all()
    return lower.top - lower.floor <= SEAT_M and bool(cornered and (along_edge or upper.is_stick))


def _is_loose(piece: MeshPiece, near: Neighbours) -> bool:
    """Whether it would fall by itself. A bulky thing in the air hangs on a wall."""
    if piece.on_floor:
        return piece.topples
    return piece.extent[1:].min() <= BULKY_M and not any(_rests_on(piece, other) for other in near[piece])


def _rests_on(upper: MeshPiece, lower: MeshPiece) -> bool:
    if lower.topples or lower.bottom >= upper.bottom:
        return False
    beneath = lower.points[np.abs(lower.points[:, 2] - upper.bottom) <= 1.5 * TOUCH_M]
    return bool(upper.covers(beneath, 0.0 if upper.extent[1] <= PANEL_M else -TOUCH_M).any())


def _join_within_meshes(things: DisjointSet, pieces: list[MeshPiece], near: Neighbours) -> None:
    """Until each thing stands on the floor, or on top of another, or is out of reach of every other."""
    by_box = defaultdict(list)
    for first, second in boxes_touching(pieces, STRAY_M):
        if pieces[first].source is pieces[second].source:
            by_box[pieces[first]].append(pieces[second])
            by_box[pieces[second]].append(pieces[first])
    for touching in (True, False):
        count = 0
        while count != things.n_subsets:
            count = things.n_subsets
            groups = grouped(pieces, things.__getitem__)
            boxes = {own: box_of(np.concatenate([piece.bounds for piece in group])) for own, group in groups.items()}
            choices = []
            for own, group in groups.items():
                shared = Counter[MeshPiece]()
                for piece in group:
                    for other, cells in (near.get(piece, Counter()) if touching else Counter(by_box[piece])).items():
                        if things[other] is not own and things[other] in boxes:
                            shared[things[other]] += cells
                for other, _ in shared.most_common(1):
                    if _belongs(group[0], boxes[own], boxes[other], touching):
                        choices.append((own, other))
            for own, other in choices:
                _join(things, own, other)


def _belongs(piece: MeshPiece, own: np.ndarray, other: np.ndarray, touching: bool) -> bool:
    """For a group of a mesh's parts, given by one of them and its box, beside another group."""
    sides, others = own[1] - own[0], other[1] - other[0]
    if own[0, 2] >= piece.floor + FLUSH_M:
        on_top = own[0, 2] >= other[1, 2] - TOUCH_M and other[1, 2] >= piece.floor + LEAST_TOP_M
        return piece.named or not (on_top and sides[:2].prod() < 0.5 * others[:2].prod() and sides[2] > FLUSH_M)
    overlap = (np.minimum(own[1], other[1]) - np.maximum(own[0], other[0]))[:2].clip(0).prod()
    slight = sides[:2].min() <= NARROW_M or sides[2] <= PLATE_M[1]
    return bool(slight or (touching and overlap >= 0.7 * sides[:2].prod()))
