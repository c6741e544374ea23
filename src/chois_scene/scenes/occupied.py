"""Which centimetres of height are taken in each cell of a plan, as bits. A band of heights is then a mask."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int, Int16, UInt32
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from .grid import Grid
from .scene import STOREY_HEIGHT_M, Instance

Band = tuple[float, float]
"""A range of heights."""
WORD_CM = 32
WORDS = round(100 * STOREY_HEIGHT_M) // WORD_CM + 1


@dataclass(frozen=True, eq=False)
class Imprint:
    """Of one thing: the words that it has bits in, from the lowest up."""

    word: Int[Array, "n"]
    x: Int[Array, "n"]
    y: Int[Array, "n"]
    bits: UInt32[Array, "n"]
    box: tuple[int, int, int, int]
    """The first x and y, and the last."""

    @classmethod
    def of(cls, grid: Grid, points: Float[Array, "n 3"]) -> "Imprint":
        (x, y), (width, depth) = grid.cells(points), grid.shape
        box = int(x.min(initial=width)), int(y.min(initial=depth)), int(x.max(initial=-1)), int(y.max(initial=-1))
        cells, bits = _imprinted(x, y, points, STOREY_HEIGHT_M, WORDS, *box)
        return cls(cells[0], cells[1], cells[2], bits, box)

    def within(self, box: tuple[int, int, int, int]) -> "Imprint | None":
        (x0, y0, x1, y1), own = box, self.box
        if own[0] > x1 or own[1] > y1 or own[2] < x0 or own[3] < y0:
            return None
        rows = np.flatnonzero((self.x >= x0) & (self.x <= x1) & (self.y >= y0) & (self.y <= y1))
        common = max(x0, own[0]), max(y0, own[1]), min(x1, own[2]), min(y1, own[3])
        return Imprint(self.word[rows], self.x[rows], self.y[rows], self.bits[rows], common)


@dataclass(frozen=True, eq=False)
class Occupied:
    """A rectangle of a grid, whose first cell is at `corner` of that. Changes make copies."""

    words: UInt32[Array, "words x y"]
    imprints: Mapping[Any, Imprint]
    """By instance."""
    corner: tuple[int, int] = (0, 0)

    @classmethod
    def of(
        cls, imprints: Mapping[Any, Imprint], shape: tuple[int, int], corner: tuple[int, int] = (0, 0)
    ) -> "Occupied":
        whole = cls(np.zeros((WORDS, *shape), np.uint32), imprints, corner)
        for one in imprints.values():
            whole.words.reshape(-1)[whole._flat(one)] |= one.bits
        return whole

    def cropped(self, x: slice, y: slice) -> "Occupied":
        return Occupied(self.words[:, x, y].copy(), self.imprints, (self.corner[0] + x.start, self.corner[1] + y.start))

    def without(self, instance: Instance | None) -> "Occupied":
        (x, y), (_, width, depth) = self.corner, self.words.shape
        own = self.imprints[instance] if instance and instance in self.imprints else None
        if not (own := own and own.within((x, y, x + width - 1, y + depth - 1))):
            return self
        others = {one: imprint for one, imprint in self.imprints.items() if one is not instance}
        left = Occupied(self.words.copy(), others, self.corner)
        left.words.reshape(-1)[self._flat(own)] = 0
        for one in filter(None, (imprint.within(own.box) for imprint in others.values())):
            left.words.reshape(-1)[self._flat(one)] |= one.bits
        return left

    def cleared(self, cells: Bool[Array, "x y"], below_m: float) -> "Occupied":
        """With nothing in those cells up to a height."""
        words = self.words.copy()
        words.reshape(WORDS, -1)[:, np.flatnonzero(cells)] &= ~_masks((0.0, int(100 * below_m) / 100))[:, None]
        return replace(self, words=words)

    def mask(self, band: Band) -> Bool[Array, "x y"]:
        return _has_any(self.words, _masks(band))

    def _flat(self, imprint: Imprint) -> Int[Array, "n"]:
        _, width, depth = self.words.shape
        return (imprint.word * np.intp(width) + imprint.x - self.corner[0]) * depth + imprint.y - self.corner[1]


def highest_is_of(chosen: Mapping[Imprint, bool], shape: tuple[int, int], up_to_m: float) -> Bool[Array, "x y"]:
    """The cells in which the highest thing up to a height, which is in the first word, is one that is `chosen`."""
    mask = _masks((0.0, up_to_m))[0]
    tops, found = np.ones(shape, np.int8), np.zeros(shape, bool)
    for one, is_chosen in chosen.items():
        count = np.searchsorted(one.word, 1)
        x, y, top = one.x[:count], one.y[:count], np.frexp(one.bits[:count] & mask)[1]
        higher = top >= tops[x, y]
        tops[x[higher], y[higher]], found[x[higher], y[higher]] = top[higher], is_chosen
    return found


@lru_cache(maxsize=1024)
def _masks(band: Band) -> UInt32[Array, "words"]:
    """A band's bits."""
    low, high = max(round(100 * band[0]), 0), min(round(100 * band[1]) + 1, WORDS * WORD_CM)
    bits = (1 << high) - (1 << low) if high > low else 0
    return np.array([(bits >> word * WORD_CM) % (1 << WORD_CM) for word in range(WORDS)], np.uint32)


@kernel
def _has_any(words: UInt32[Array, "words x y"], bits: UInt32[Array, "words"]) -> Bool[Array, "x y"]:
    found = np.zeros(words.shape[1:], np.bool_)
    for word in range(len(words)):
        for x in range(len(found) if bits[word] else 0):
            own, taken, wanted = found[x], words[word, x], bits[word]
            for y in range(len(own)):
                own[y] |= np.uint32(taken[y] & wanted) != 0
    return found


@kernel
def _imprinted(
    x: Int[Array, "n"],
    y: Int[Array, "n"],
    points: Float[Array, "n 3"],
    top_m: float,
    most_words: int,
    x0: int,
    y0: int,
    x1: int,
    y1: int,
) -> tuple[Int16[Array, "3 m"], UInt32[Array, "m"]]:
    """The word, x and y of each word that has any bit, and its bits."""
    words, count = np.zeros((most_words, max(x1 + 1 - x0, 0), max(y1 + 1 - y0, 0)), np.uint32), 0
    for k in range(len(points)):
        height = np.rint(100 * min(points[k, 2], top_m))
        if height >= 0:
            cell = int(height) // WORD_CM, x[k] - x0, y[k] - y0
            count += words[cell] == 0
            words[cell] |= 1 << int(height) % WORD_CM
    cells, bits, count = np.empty((3, count), np.int16), np.empty(count, np.uint32), 0
    for word in range(most_words):
        for u in range(words.shape[1]):
            for v in range(words.shape[2]):
                if words[word, u, v]:
                    cells[0, count], cells[1, count], cells[2, count], bits[count] = (
                        word,
                        u + x0,
                        v + y0,
                        words[word, u, v],
                    )
                    count += 1
    return cells, bits
