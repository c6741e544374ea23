"""Everyday words for furniture that a scene labels otherwise: a low "table" is the coffee table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.shape import thin, tightest_rectangle
from ...geometry.transforms import turn_xy
from ...scenes.catalogue import CATALOGUE
from ...scenes.labels import singular
from ...scenes.room_naming import chairs_at, gap_m
from ...scenes.scene import Instance

MOST_MISFIT, SAME_FIT = 0.3, 0.12
"""In the catalogue's measure: a sum of log ratios."""
LOW_TABLE_M = 0.62
ON_THE_FLOOR_M, BESIDE_M, DOUBLE_BED_M = 0.25, 0.4, 1.25
Test = Callable[[Instance, Sequence[Instance]], bool]


def _always(one: Instance, others: Sequence[Instance]) -> bool:
    return True


def _is_open_fronted(one: Instance, others: Sequence[Instance]) -> bool:
    """Whether it stands on the floor, and one of its four sides is mostly open, with no doors or drawers."""
    if any(other.joint and other.joint.parent == one.name for other in others):
        return False
    points = np.column_stack([turn_xy(one.points[:, :2], -tightest_rectangle(one.points)[0]), one.points[:, 2]])
    points -= points.min(axis=0)
    size, covered = points.max(axis=0), []
    across = int(size[:2].argmin())
    for side in (points[:, across] < size[across] / 4, points[:, across] > 3 * size[across] / 4):
        face = points[side][:, [1 - across, 2]]
        covered.append(len(thin(face, 0.04)) / (size[[1 - across, 2]] / 0.04 + 1).prod())
    return bool(one.bounds[0, 2] < ON_THE_FLOOR_M and min(covered) < 0.6)


def _beside(*kinds: str) -> Test:
    return lambda one, others: any(other.kind in kinds and gap_m(one, other) < BESIDE_M for other in others)


def _beneath(*kinds: str) -> Test:
    def test(one: Instance, others: Sequence[Instance]) -> bool:
        centres = [other.bounds.mean(axis=0) for other in others if other.kind in kinds]
        reach = one.bounds + [[-0.1, -0.1, one.size[2] / 2], [0.1, 0.1, 1.0]]
        return any((centre == centre.clip(*reach)).all() for centre in centres)

    return test


def _is_dined_at(table: Instance, others: Sequence[Instance]) -> bool:
    return chairs_at(table, others) > 1 and not _beneath("monitor", "computer")(table, others)


def _is_worked_at(table: Instance, others: Sequence[Instance]) -> bool:
    return _beneath("monitor", "computer", "laptop")(table, others) or chairs_at(table, others) == 1


def _is_at(is_its_table: Test) -> Test:
    def test(chair: Instance, others: Sequence[Instance]) -> bool:
        tables = filter(is_high_table, others)
        return any(gap_m(chair, table) < BESIDE_M and is_its_table(table, others) for table in tables)

    return test


@dataclass(frozen=True)
class Everyday:
    words: str
    """All that mean it, parted by commas."""
    kinds: tuple[str, ...]
    """What a scene may call it instead."""
    sized_as: str | None
    """Its class in the catalogue."""
    needs: Test = _always
    prefers: Test = _always


_CUPBOARDS = ("cabinet", "chest", "unit")
_SMALL_THINGS = (
    "remote control, remote, tv remote, clicker",
    "cup, mug, teacup, coffee cup, coffee mug",
    "cushion, pillow, throw pillow",
    "pan, frying pan, saucepan, skillet",
    "plate, dish",
    "flowers, bouquet, vase of flowers",
    "handbag, purse",
    "chopping board, cutting board",
    "picture, painting, photo, photograph, picture frame",
    "monitor, computer screen",
)
_EVERYDAY = (
    Everyday("coffee table, cocktail table, couch table, sofa table, tea table", ("table",), "coffee table"),
    Everyday("side table, end table, occasional table, lamp table", ("table", "nightstand"), "side table"),
    Everyday("dining table, dinner table, dining room table", ("table",), "dining table", prefers=_is_dined_at),
    Everyday("desk, writing desk, computer desk, work table, worktable", ("table",), "desk", prefers=_is_worked_at),
    Everyday(
        "nightstand, bedside table, night stand, night table, bedside cabinet",
        ("table", *_CUPBOARDS),
        "nightstand",
        _beside("bed"),
    ),
    Everyday(
        "tv stand, tvstand, tv unit, tv cabinet, tv table, tv bench, tv console, media console, media unit, "
        "television stand, entertainment center, entertainment centre",
        ("table", "shelf", "bench", "stand", *_CUPBOARDS),
        None,
        _beneath("tv"),
    ),
    Everyday(
        "shelf, shelves, bookcase, bookshelf, bookshelves, book shelf, book case, shelving, shelving unit, shelf unit",
        _CUPBOARDS,
        "bookcase",
        _is_open_fronted,
    ),
    Everyday("wardrobe, closet, armoire", _CUPBOARDS, "wardrobe"),
    Everyday("chest of drawers, dresser, drawers", _CUPBOARDS, "chest of drawers"),
    Everyday("armchair, arm chair, easy chair, lounge chair", ("chair", "sofa"), "armchair"),
    Everyday("dining chair, dinner chair", ("chair",), "chair", prefers=_is_at(_is_dined_at)),
    Everyday("desk chair, office chair, computer chair", ("chair",), None, _is_at(_is_worked_at)),
    Everyday("bar stool, barstool", ("stool", "chair"), None, lambda one, _: one.kind == "stool" and one.size[2] > 0.6),
    Everyday("corner sofa, sectional, corner couch", ("sofa",), "corner sofa"),
    Everyday("double bed, queen bed, king bed", ("bed",), "bed", lambda one, _: one.extent[1] >= DOUBLE_BED_M),
    Everyday("single bed, twin bed", ("bed",), "bed", lambda one, _: one.extent[1] < DOUBLE_BED_M),
    Everyday("bunk bed, loft bed", ("bed",), "bunk bed"),
    Everyday("floor lamp, standing lamp, standard lamp, floor uplight", ("lamp",), "floor lamp"),
    Everyday(
        "table lamp, desk lamp, work lamp, reading lamp",
        ("lamp",),
        "table lamp",
        lambda one, others: any(_beneath("lamp")(other, [one]) for other in others if other.kind != "lamp"),
    ),
    Everyday("bedside lamp, night lamp", ("lamp",), "table lamp", _beside("nightstand", "bed")),
    *(Everyday(words, (), None) for words in _SMALL_THINGS),
)


def singular_words(text: str) -> tuple[str, ...]:
    return tuple(map(singular, text.split()))


_BY_WORD = {singular_words(words): entry for entry in _EVERYDAY for words in entry.words.split(",")}


def everyday_matches(words: str, instances: Sequence[Instance]) -> list[list[Instance]]:
    """Those that are labelled with another word for it, or else those of its size and shape, in one group."""
    entry = _BY_WORD.get(singular_words(words))
    if entry is None:
        return []
    if labelled := [one for one in instances if _meant_by(one.label) is entry]:
        return [labelled]
    misfits = {one: _misfit(entry, one) for one in instances if one.kind in entry.kinds}
    fitting = [one for one, misfit in misfits.items() if misfit <= MOST_MISFIT and entry.needs(one, instances)]
    fitting = [one for one in fitting if not _meant_by(one.label)] or fitting
    fitting = [one for one in fitting if entry.prefers(one, instances)] or fitting
    best = min((misfits[one] for one in fitting), default=0.0)
    return [[one for one in fitting if misfits[one] <= best + SAME_FIT]] if fitting else []


def is_other_word_for(words: str, label: str) -> bool:
    entry = _BY_WORD.get(singular_words(words))
    return entry is not None and _meant_by(label) is entry


def is_high_table(one: Instance) -> bool:
    """One to sit at, unlike a coffee table. Judged by the height of its top, since a scan may lack its legs."""
    return one.kind == "table" and bool(one.bounds[1, 2] >= LOW_TABLE_M)


def _meant_by(label: str) -> Everyday | None:
    words = singular_words(label)
    return next((_BY_WORD[words[k:]] for k in range(len(words)) if words[k:] in _BY_WORD), None)


def _misfit(entry: Everyday, one: Instance) -> float:
    if entry.sized_as is None:
        return 0.0
    height = one.bounds[1, 2] if one.scanned and one.kind != "lamp" else one.size[2]
    return float(CATALOGUE[entry.sized_as].misfit(np.append(one.extent[:2], height)))
