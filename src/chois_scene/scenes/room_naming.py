"""What each area of a storey is: what its file calls it, or else what its furniture or its shape suggests."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .catalogue import likeliest
from .room_division import LEAST_ROOM_M2, Areas, masks_of, neighbours, numbered, share_along, spread, walk_from
from .room_grid import Mask, RoomGrid, Storey
from .room_words import ANY_ROOM, room_in_name, room_kind
from .scene import Instance, RoomMark

SIGNS: dict[str, dict[str, float]] = {
    "bathroom": {"toilet": 3, "bath": 3, "shower": 3, "stall": 2, "bidet": 3, "sink": 1, "washer": 0.5, "towel": 0.5},
    "kitchen": {"cooker": 3, "dishwasher": 2, "fridge": 1.5, "hood": 1.5, "microwave": 1, "counter": 1, "sink": 0.5},
    "bedroom": {"bed": 5, "crib": 5, "cot": 5, "mattress": 3, "nightstand": 1, "wardrobe": 1},
    "living room": {"sofa": 3, "tv": 1, "coffee table": 1, "armchair": 1, "fireplace": 1, "piano": 1},
    "garage": {"car": 5, "workbench": 1},
    "office": {"desk": 2, "monitor": 1, "computer": 1, "office chair": 1, "printer": 1},
    "dining room": {"dining set": 2},
    "laundry room": {"washer": 2, "washing machine": 2, "dryer": 2},
}
"""How much each kind of thing says for a kind of room. A kind counts once, however many there are of it."""
ENOUGH = 2
DECISIVE = {sign for weights in SIGNS.values() for sign, weight in weights.items() if weight > ENOUGH}
"""Without one of these, furniture that is not between walls is on a balcony."""
FITTED_REACH_M = {"kitchen": 1.4, "bathroom": 0.9}
"""In an open plan, these rooms take in this much floor before a row of their fittings."""
LIVED_IN = ("bedroom", "living room")
LEAST_SIGN_M = 0.3
"""A scan has scraps of wrongly labelled points, which are smaller than this."""
BY_WALL_M, CHAIR_AT_TABLE_M = 0.4, 0.4
AT_WALL_M = 0.15
"""Measured from this near, the parapets of a narrow balcony do not pass for the walls at their ends."""
LEAST_ENCLOSED, LARGEST_BALCONY_M2 = 0.6, 12.0


@dataclass(frozen=True, eq=False)
class Named:
    area: Mask
    words: str
    """With the number that the file gives it, if any: "bedroom 2"."""
    named_by: str
    uses: tuple[str, ...] = ()
    """Every kind of room that its furniture suggests."""


def name_areas(storey: Storey, areas: Areas, marks: Sequence[RoomMark], reader: int) -> list[Named]:
    """An open plan is divided further, among its marks or round its kitchen. `marks` are in the world frame."""
    signs = {one: _sign(one, storey.things) for one in storey.things}
    parts = [part for area in masks_of(areas) for part in _zones(storey, area, marks, signs)]
    areas, named = numbered(storey.grid, parts), []
    enclosed = [share_along(storey.grid, part, storey.enclosing, BY_WALL_M) >= LEAST_ENCLOSED for part in parts]
    for part, things, indoors in zip(parts, _things_in(storey, parts), enclosed):
        uses = _uses([signs[one] for one in things])
        if reader >= 3 and sum(enclosed) > 1 and len(neighbours(storey.grid, areas, part)) <= 1:  # a dead end
            indoors = indoors and share_along(storey.grid, part, storey.enclosing, AT_WALL_M) >= LEAST_ENCLOSED
        if words := next(_file_names(storey, areas, part, things, marks), None):
            named.append(Named(part, words, "file", uses))
        elif uses and (indoors or not any(enclosed) or DECISIVE.intersection(signs[one] for one in things)):
            named.append(Named(part, uses[0], "contents", uses))
        elif any(enclosed) and not indoors:
            small = storey.grid.area_m2(part) <= LARGEST_BALCONY_M2
            named.append(Named(part, "balcony" if small else "terrace", "shape"))
        else:
            leads_on = len(neighbours(storey.grid, areas, part)) > 1 or any(one.kind == "stair" for one in things)
            named.append(Named(part, "hall" if leads_on else ANY_ROOM, "shape"))
    return named


def _sign(thing: Instance, others: Sequence[Instance]) -> str:
    """The word under which `SIGNS` may have a thing."""
    if thing.size.max() < LEAST_SIGN_M:
        return ""
    if thing.label.endswith(("desk", "washing machine", "office chair")):
        return next(word for word in ("desk", "washing machine", "office chair") if thing.label.endswith(word))
    if thing.kind in ("table", "chair") and (usual := likeliest(thing.label, thing.extent)):
        if usual.label in ("dining table", "desk") and chairs_at(thing, others) > 2:
            return "dining set"
        return usual.label if usual.label in ("coffee table", "armchair") else ""
    if thing.kind in ("bed", "sofa") and thing.extent[1] < 2 * LEAST_SIGN_M:
        return ""
    return thing.kind


def chairs_at(table: Instance, others: Sequence[Instance]) -> int:
    seats = (one for one in others if one.kind in ("chair", "stool", "bench"))
    return sum(gap_m(table, one) < CHAIR_AT_TABLE_M for one in seats)


def gap_m(first: Instance, second: Instance) -> float:
    """Between bounding boxes."""
    gaps = np.maximum(first.bounds[0] - second.bounds[1], second.bounds[0] - first.bounds[1])
    return float(np.linalg.norm(gaps.clip(0)))


def _uses(signs: Sequence[str]) -> tuple[str, ...]:
    """The kinds of room that some things suggest, the likeliest first."""
    scores = {kind: sum(weights.get(sign, 0) for sign in set(signs)) for kind, weights in SIGNS.items()}
    if scores["bedroom"] > ENOUGH and "bed" in signs:  # a bedroom may have a sofa and a tv, and not the other way
        scores["living room"] = min(scores["living room"], scores["bedroom"])
    return tuple(kind for kind in sorted(scores, key=lambda kind: -scores[kind]) if scores[kind] >= ENOUGH)


def _things_in(storey: Storey, areas: Sequence[Mask]) -> list[list[Instance]]:
    centres = np.reshape([one.bounds.mean(axis=0) for one in storey.things], (-1, 3))
    gaps = np.array([storey.grid.distance_to(area)[storey.grid.cells(centres)] for area in areas])
    nearest = np.where(gaps.min(axis=0) <= BY_WALL_M, gaps.argmin(axis=0), -1)
    return [[one for one, own in zip(storey.things, nearest) if own == k] for k in range(len(areas))]


def _zones(storey: Storey, area: Mask, marks: Sequence[RoomMark], signs: dict[Instance, str]) -> list[Mask]:
    grid, seeds = storey.grid, defaultdict(list)
    for mark in marks:
        if area[grid.cells(mark.position)] and room_in_name(mark.name, short=True):
            seeds[mark.name].append(mark.position)
    if len(seeds) > 1:
        return masks_of(spread(numbered(grid, [grid.mask(np.array(own)) for own in seeds.values()]), area))

    things = [one for one in storey.things if area[grid.cells(one.bounds.mean(axis=0))]]
    uses = [use for use in _uses([signs[one] for one in things]) if use in (*FITTED_REACH_M, *LIVED_IN)]
    if len(uses) < 2 or set(uses).isdisjoint(FITTED_REACH_M):
        return [area]

    def walk_m(use: str) -> np.ndarray:
        own = [one for one in things if SIGNS[use].get(signs[one], 0) >= 1 and signs[one] != "sink"]
        covered = grid.mask(np.concatenate([np.zeros((0, 3)), *(one.points for one in own)]))
        return grid.pitch_m * walk_from(covered, area)[0]

    walks, zones = {use: walk_m(use) for use in uses}, []
    for use in (use for use in uses if use in FITTED_REACH_M):
        rivals = np.min([walk for other, walk in walks.items() if other != use], axis=0)
        reached = _round_fittings(grid, walks[use], FITTED_REACH_M[use]) & (walks[use] < rivals)
        zones += sorted(grid.pieces(area & reached, LEAST_ROOM_M2), key=grid.area_m2)[-1:]
    rest = grid.pieces(area & (numbered(grid, zones) == 0), 4 * LEAST_ROOM_M2)
    return masks_of(spread(numbered(grid, [*zones, *rest]), area)) if zones else [area]


def _round_fittings(grid: RoomGrid, walk_m: np.ndarray, reach_m: float) -> Mask:
    """The rectangle round the largest group of fittings, widened where they leave no floor between them."""
    group = max(grid.pieces(walk_m <= reach_m, 0.0), key=grid.area_m2, default=None)
    found = np.zeros(grid.shape, bool)
    if group is not None:
        sides = []
        for cells in np.nonzero(group & (walk_m == 0)):
            margin = round((reach_m if np.ptp(cells) * grid.pitch_m < reach_m else BY_WALL_M) / grid.pitch_m)
            sides.append(slice(max(cells.min() - margin, 0), cells.max() + margin + 1))
        found[tuple(sides)] = True
    return found


def _file_names(
    storey: Storey, areas: Areas, area: Mask, things: Sequence[Instance], marks: Sequence[RoomMark]
) -> Iterator[str | None]:
    """From a mark in it, from a floor that lies mostly in it, and from a group that holds most of its things."""
    grid = storey.grid
    names = [(mark.name, True) for mark in marks if area[grid.cells(mark.position)]]
    for floor, points in storey.floors.items():
        if area[grid.cells(points)].sum() > np.count_nonzero(areas[grid.cells(points)]) / 2:
            names += [(floor.name, True), *((group, False) for group in floor.groups[:1] if _alone(floor, storey))]
    here, everywhere = (Counter(group for one in some for group in set(one.groups)) for some in (things, storey.things))
    groups = sorted(here, key=lambda group: (-here[group], group))
    names += [(group, False) for group in groups if here[group] > max(len(things) / 2, 0.75 * everywhere[group])]
    return (words for name, short in names if (words := room_in_name(name, short)) and room_kind(words))


def _alone(floor: Instance, storey: Storey) -> bool:
    """Whether no other floor is in its group."""
    return not any(floor.groups[0] in other.groups for other in storey.floors if other is not floor)
