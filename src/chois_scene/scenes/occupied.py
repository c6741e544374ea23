"""Which centimetres of height are taken in each cell of a plan, as bits. A band of heights is then a mask."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int, UInt32
from numpy import ndarray as Array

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
        heights = np.rint(100 * points[:, 2].clip(-1, STOREY_HEIGHT_M)).astype(int)
        (x, y), (width, depth) = grid.cells(points), grid.shape
        keys = np.sort((((heights // WORD_CM * width + x) * depth + y) * WORD_CM + heights % WORD_CM)[heights >= 0])
        firsts = np.flatnonzero(np.diff(keys // WORD_CM, prepend=-1))
        bits = np.bitwise_or.reduceat(1 << keys % WORD_CM, firsts).astype(np.uint32)
        word, x, y = (one.astype(np.int16) for one in np.unravel_index(keys[firsts] // WORD_CM, (WORDS, width, depth)))
        box = x.min(initial=width), y.min(initial=depth), x.max(initial=-1), y.max(initial=-1)
        return cls(word, x, y, bits, (int(box[0]), int(box[1]), int(box[2]), int(box[3])))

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
        return Occupied(self.words[:, x, y], self.imprints, (self.corner[0] + x.start, self.corner[1] + y.start))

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
        for word, bits in _masks((0.0, int(100 * below_m) / 100)):
            words[word, cells] &= ~bits
        return replace(self, words=words)

    def mask(self, band: Band) -> Bool[Array, "x y"]:
        own = [self.words[word] & bits if ~bits else self.words[word] for word, bits in _masks(band)]
        return reduce(np.bitwise_or, own) != 0 if own else np.zeros(self.words.shape[1:], bool)

    def _flat(self, imprint: Imprint) -> Int[Array, "n"]:
        _, width, depth = self.words.shape
        return (imprint.word * np.intp(width) + imprint.x - self.corner[0]) * depth + imprint.y - self.corner[1]


def highest_is_of(chosen: Mapping[Imprint, bool], shape: tuple[int, int], up_to_m: float) -> Bool[Array, "x y"]:
    """The cells in which the highest thing up to a height, which is in the first word, is one that is `chosen`."""
    ((_, mask),) = _masks((0.0, up_to_m))
    tops, found = np.ones(shape, np.int8), np.zeros(shape, bool)
    for one, is_chosen in chosen.items():
        count = np.searchsorted(one.word, 1)
        x, y, top = one.x[:count], one.y[:count], np.frexp(one.bits[:count] & mask)[1]
        higher = top >= tops[x, y]
        tops[x[higher], y[higher]], found[x[higher], y[higher]] = top[higher], is_chosen
    return found


@lru_cache(maxsize=1024)
def _masks(band: Band) -> list[tuple[int, np.uint32]]:
    """The words that a band reaches into, each with its bits."""
    low, high = max(round(100 * band[0]), 0), min(round(100 * band[1]) + 1, WORDS * WORD_CM)
    bits = (1 << high) - (1 << low) if high > low else 0
    return [(word, np.uint32(own)) for word in range(WORDS) if (own := (bits >> word * WORD_CM) % (1 << WORD_CM))]
