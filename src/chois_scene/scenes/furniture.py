"""Generated furniture. Each piece stands on z = 0 about the origin, in metres, with its front towards +x."""

from collections.abc import Callable

import numpy as np
import trimesh
from trimesh import Trimesh

from .colours import painted

Colour = tuple[int, int, int]
OAK, WALNUT, WHITE, STEEL = (196, 154, 106), (122, 84, 58), (236, 234, 228), (72, 74, 80)
CARDBOARD, TAPE, LINEN = (190, 144, 92), (222, 196, 150), (250, 232, 184)
FABRICS = [(96, 128, 120), (176, 96, 76), (104, 112, 148), (204, 168, 88), (140, 136, 132)]


class Sizes:
    """Draws dimensions: the usual ones, or with a generator any in their ranges."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng = rng

    def __call__(self, usual: float, least: float, most: float) -> float:
        return usual if self._rng is None else float(self._rng.uniform(least, most))

    def fabric(self) -> Colour:
        return FABRICS[int(self(0, 0, len(FABRICS)))]


def block(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float], colour: Colour) -> Trimesh:
    return painted(trimesh.creation.box(bounds=np.sort([x, y, z], axis=1).T), colour)


def turned(profile: list[tuple[float, float]], colour: Colour) -> Trimesh:
    """A solid of revolution from (radius, height) pairs, bottom first."""
    closed = [(0.0, profile[0][1]), *profile, (0.0, profile[-1][1])]
    return painted(trimesh.creation.revolve(closed, sections=24), colour)


def _span(size: float, centre: float = 0.0) -> tuple[float, float]:
    return centre - size / 2, centre + size / 2


def _legs(depth: float, width: float, height: float, side: float, colour: Colour) -> list[Trimesh]:
    return [
        block(_span(side, sx * (depth - side) / 2), _span(side, sy * (width - side) / 2), (0, height), colour)
        for sx in (-1, 1)
        for sy in (-1, 1)
    ]


def lamp(size: Sizes) -> list[Trimesh]:
    height, base, pole = size(1.6, 1.2, 1.85), size(0.14, 0.1, 0.2), size(0.015, 0.01, 0.025)
    rim, top, shade = size(0.17, 0.05, 0.22), size(0.11, 0.08, 0.18), size(0.25, 0.1, 0.3)
    return [
        turned([(base, 0), (base, 0.02), (pole, 0.04), (pole, height - shade)], STEEL),
        turned([(rim, height - shade), (top, height)], LINEN),
    ]


def box(size: Sizes) -> list[Trimesh]:
    depth, width, height = size(0.34, 0.18, 0.6), size(0.42, 0.2, 0.7), size(0.38, 0.16, 0.7)
    return [
        block(_span(depth), _span(width), (0, height), CARDBOARD),
        block(_span(0.05), _span(width + 0.002), (height - 0.06, height + 0.001), TAPE),
    ]


def chair(size: Sizes) -> list[Trimesh]:
    depth, width, seat, top = (
        size(0.42, 0.38, 0.55),
        size(0.42, 0.36, 0.58),
        size(0.45, 0.4, 0.5),
        size(0.9, 0.72, 1.15),
    )
    back = (-depth / 2, -depth / 2 + 0.035)
    return [
        *_legs(depth, width, seat - 0.04, 0.035, OAK),
        block(_span(depth), _span(width), (seat - 0.04, seat), size.fabric()),
        *(block(back, _span(0.035, sy * (width - 0.035) / 2), (seat, top), OAK) for sy in (-1, 1)),
        block(back, _span(width - 0.07), (top - size(0.18, 0.08, 0.25), top), OAK),
    ]


def stool(size: Sizes) -> list[Trimesh]:
    radius, height = size(0.17, 0.14, 0.22), size(0.46, 0.35, 0.78)
    seat = turned([(radius, height - 0.04), (radius, height)], size.fabric())
    return [*_legs(1.3 * radius, 1.3 * radius, height - 0.04, 0.03, OAK), seat]


def table(size: Sizes) -> list[Trimesh]:
    return _table(size(0.85, 0.6, 1.0), size(1.4, 0.8, 1.6), size(0.74, 0.7, 0.78), OAK)


def coffee_table(size: Sizes) -> list[Trimesh]:
    return _table(size(0.5, 0.35, 0.6), size(0.9, 0.4, 1.1), size(0.42, 0.36, 0.62), WALNUT)


def _table(depth: float, width: float, height: float, colour: Colour) -> list[Trimesh]:
    top = block(_span(depth), _span(width), (height - 0.035, height), colour)
    return [*_legs(depth - 0.06, width - 0.06, height - 0.035, 0.05, colour), top]


def bin_(size: Sizes) -> list[Trimesh]:
    radius, height = size(0.16, 0.11, 0.29), size(0.5, 0.28, 0.85)
    foot = radius * size(0.85, 0.75, 1.0)
    return [turned([(foot, 0), (radius, height), (radius - 0.01, height), (foot - 0.01, 0.01)], (128, 140, 148))]


def shelf(size: Sizes) -> list[Trimesh]:
    depth, width, height = size(0.32, 0.28, 0.4), size(1.0, 0.6, 1.2), size(1.8, 1.5, 2.0)
    levels = np.linspace(0.06, height - 0.025, 6)
    parts = [block(_span(depth), _span(0.025, sy * (width - 0.025) / 2), (0, height), WALNUT) for sy in (-1, 1)]
    parts.append(block((-depth / 2, -depth / 2 + 0.012), _span(width - 0.05), (0, height), WALNUT))
    parts += [block(_span(depth - 0.01), _span(width - 0.05), (z, z + 0.025), WALNUT) for z in levels]
    for row, z in enumerate(levels[:-1] + 0.025):
        for book in range(4 + 3 * (row % 3)):
            y = (-1) ** row * (width / 2 - 0.05 - 0.04 * book)
            top = z + 0.17 + 0.02 * ((row + 2 * book) % 3)
            parts.append(block(_span(0.17), _span(0.036, y), (z, top), FABRICS[(row + book) % len(FABRICS)]))
    return parts


def sofa(size: Sizes) -> list[Trimesh]:
    depth, width, colour = size(0.88, 0.8, 0.95), size(2.0, 1.6, 2.2), size.fabric()
    back, inner = -depth / 2 + 0.2, width - 0.36
    return [
        *_legs(depth - 0.06, width - 0.06, 0.08, 0.06, WALNUT),
        block((back, depth / 2), _span(inner), (0.08, 0.3), colour),
        block((-depth / 2, back), _span(inner), (0.08, 0.84), colour),
        *(block(_span(depth), _span(0.18, sy * (width - 0.18) / 2), (0.08, 0.62), colour) for sy in (-1, 1)),
        *(block((back, depth / 2), _span(inner / 2 - 0.02, sy * inner / 4), (0.3, 0.45), colour) for sy in (-1, 1)),
    ]


def bed(size: Sizes) -> list[Trimesh]:
    width = size(1.5, 1.2, 1.6)
    return [
        block((-1.0, 1.02), _span(width + 0.04), (0, 0.28), OAK),
        block((-1.04, -1.0), _span(width + 0.04), (0, 0.95), OAK),
        block((-1.0, -0.4), _span(width), (0.28, 0.48), WHITE),
        block((-0.4, 1.0), _span(width + 0.02), (0.28, 0.51), size.fabric()),
        *(block((-0.96, -0.62), _span(0.38 * width, sy * width / 4), (0.48, 0.58), WHITE) for sy in (-1, 1)),
    ]


def cupboard(depth: float, width: float, height: float, colour: Colour) -> list[Trimesh]:
    doors = max(1, round(width / 0.55))
    parts = [block((-depth / 2, depth / 2 - 0.02), _span(width), (0, height), colour)]
    for y in (np.arange(doors) + 0.5) * width / doors - width / 2:
        grip = min(height - 0.12, 1.05)
        parts.append(
            block((depth / 2 - 0.02, depth / 2), _span(width / doors - 0.02, y), (0.08, height - 0.03), colour)
        )
        parts.append(block((depth / 2, depth / 2 + 0.015), _span(0.12, y), (grip, grip + 0.02), STEEL))
    return parts


def counter(size: Sizes) -> list[Trimesh]:
    width = size(2.2, 1.6, 2.3)
    return [*cupboard(0.58, width, 0.87, WHITE), block((-0.29, 0.32), _span(width), (0.87, 0.9), STEEL)]


def tv(size: Sizes) -> list[Trimesh]:
    width = size(1.0, 0.8, 1.1)
    return [
        block(_span(0.18), _span(0.35), (0, 0.02), STEEL),
        block(_span(0.03), _span(0.08), (0.02, 0.08), STEEL),
        block(_span(0.04), _span(width), (0.08, 0.08 + 0.57 * width), (28, 30, 36)),
    ]


def plant(size: Sizes) -> list[Trimesh]:
    radius, height = size(0.16, 0.13, 0.19), size(1.1, 0.8, 1.3)
    crown = [(0.02, 0.6), (0.2, 0.68), (0.24, 0.8), (0.16, 0.94), (0.03, 1.0)]
    return [
        turned([(0.75 * radius, 0), (radius, 0.32)], (182, 104, 76)),
        turned([(0.015, 0.32), (0.015, 0.6 * height)], WALNUT),
        turned([(r, share * height) for r, share in crown], (78, 132, 76)),
    ]


FURNITURE: dict[str, Callable[[Sizes], list[Trimesh]]] = {
    "lamp": lamp,
    "box": box,
    "chair": chair,
    "stool": stool,
    "table": table,
    "coffee_table": coffee_table,
    "bin": bin_,
    "shelf": shelf,
    "sofa": sofa,
    "bed": bed,
    "counter": counter,
    "fridge": lambda size: cupboard(0.62, 0.62, size(1.8, 1.6, 1.9), (206, 210, 214)),
    "wardrobe": lambda size: cupboard(0.58, size(1.2, 1.0, 1.5), 2.0, WHITE),
    "nightstand": lambda size: cupboard(0.38, 0.42, size(0.5, 0.45, 0.58), WALNUT),
    "sideboard": lambda size: cupboard(0.4, size(1.4, 1.2, 1.6), 0.5, WHITE),
    "tv": tv,
    "plant": plant,
}
