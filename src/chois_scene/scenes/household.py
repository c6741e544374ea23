"""Generated small things. Each stands on z = 0 about the origin, in metres."""

from collections.abc import Callable

from trimesh import Trimesh

from .furniture import CARDBOARD, STEEL, WHITE, Sizes, block, turned

WALL_M = 0.005


def _vessel(foot: float, radius: float, height: float) -> Trimesh:
    return turned([(foot, 0), (radius, height), (radius - WALL_M, height), (foot - WALL_M, WALL_M)], WHITE)


def _slab(length: float, width: float, height: float, size: Sizes) -> list[Trimesh]:
    return [block((-length / 2, length / 2), (-width / 2, width / 2), (0, height), size.fabric())]


def cup(size: Sizes) -> list[Trimesh]:
    radius = size(0.04, 0.03, 0.055)
    return [_vessel(0.85 * radius, radius, size(0.1, 0.075, 0.14))]


def bottle(size: Sizes) -> list[Trimesh]:
    radius, height = size(0.038, 0.025, 0.05), size(0.28, 0.14, 0.36)
    return [turned([(radius, 0), (radius, 0.65 * height), (0.014, 0.8 * height), (0.014, height)], size.fabric())]


def bowl(size: Sizes) -> list[Trimesh]:
    radius = size(0.09, 0.07, 0.17)
    return [_vessel(0.55 * radius, radius, radius * size(0.85, 0.7, 1.0))]


def plate(size: Sizes) -> list[Trimesh]:
    radius = size(0.12, 0.09, 0.15)
    return [_vessel(0.6 * radius, radius, size(0.025, 0.015, 0.04))]


def pan(size: Sizes) -> list[Trimesh]:
    radius, height = size(0.11, 0.08, 0.13), size(0.07, 0.06, 0.11)
    handle = block((radius - WALL_M, radius + size(0.18, 0.15, 0.2)), (-0.012, 0.012), (height - 0.015, height), STEEL)
    return [_vessel(0.9 * radius, radius, height), handle]


def basket(size: Sizes) -> list[Trimesh]:
    radius = size(0.17, 0.12, 0.2)
    return [_vessel(0.9 * radius, radius, size(0.18, 0.12, 0.3))]


def carton(size: Sizes) -> list[Trimesh]:
    x, y = size(0.12, 0.08, 0.2), size(0.16, 0.09, 0.23)
    return [block((-x, x), (-y, y), (0, size(0.15, 0.09, 0.3)), CARDBOARD)]


SMALL_THINGS: dict[str, Callable[[Sizes], list[Trimesh]]] = {
    "cup": cup,
    "bottle": bottle,
    "bowl": bowl,
    "plate": plate,
    "pan": pan,
    "basket": basket,
    "box": carton,
    "book": lambda size: _slab(size(0.21, 0.15, 0.27), size(0.14, 0.1, 0.19), size(0.03, 0.015, 0.05), size),
    "folder": lambda size: _slab(size(0.16, 0.11, 0.24), size(0.035, 0.02, 0.07), size(0.23, 0.16, 0.3), size),
    "remote": lambda size: _slab(size(0.17, 0.1, 0.22), size(0.045, 0.03, 0.07), size(0.018, 0.01, 0.03), size),
    "umbrella": lambda size: [turned([(0.01, 0), (0.04, 0.55), (0.012, 0.6), (0.015, size(0.9, 0.7, 1.0))], STEEL)],
}
