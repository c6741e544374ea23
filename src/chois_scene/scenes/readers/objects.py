"""Reads one object from a mesh file, to be put in a scene."""

from pathlib import Path

import numpy as np
from trimesh import Trimesh

from ...errors import InputError
from ...geometry.parts import Part, bounds_of, placed
from ...geometry.transforms import rigid
from ..axes import UNITS_M, upright
from ..scene import READER
from .nodes import conventional_up, read_nodes

LARGEST_M = 4.0
"""An object that would be longer than this is not in metres."""
FLAT = 1e-6


def read_object(
    path: Path, up: str | None = None, height_m: float | None = None, reader: int = READER
) -> tuple[Part, ...]:
    """The file's meshes with their materials: in metres, z up, standing on z = 0 and centred on x = y = 0."""
    file = read_nodes(path, reader)
    turn = upright(up or file.up or conventional_up(path), file.scale or 1.0)
    parts = [placed(part, turn) for node in file.nodes for part in node.parts if isinstance(part, Trimesh)]
    if not parts:
        raise InputError(f"{path} has points but no faces. An object needs a surface: export it as a mesh.")
    low, high = bounds_of(parts)
    scale = _scale(path, high - low, height_m)
    base = np.append((low + high)[:2] / 2, low[2])
    return tuple(placed(part, rigid(scale * np.eye(3), -scale * base)) for part in parts)


def _scale(path: Path, size: np.ndarray, height_m: float | None) -> float:
    if size[2] <= FLAT * size.max():
        raise InputError(f"{path} has no height. If it lies on its side, give its up axis, as in up=y or up=z.")
    if height_m is None:
        scales = [UNITS_M[unit] for unit in ("m", "cm", "mm")]
        advice = "Give its height in metres, as in height=0.9."
    else:
        scales, advice = [height_m / size[2]], "Check its height, and its up axis (up=y or up=z)."
    for scale in scales:
        if 0 < scale * size.max() <= LARGEST_M:
            return float(scale)
    raise InputError(f"{path} would be {scales[-1] * size.max():.1f} m long; the limit is {LARGEST_M:g} m. {advice}")
