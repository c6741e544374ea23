"""The meshes that a Habitat scene places. Each file is read once, and nothing is copied until the total is checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from trimesh import Trimesh

from ..errors import InputError
from ..motion.rotations import transform
from .limits import FILE_BYTES, check_extent, check_surface

MOST_PIECES, MOST_TRIANGLES = 10_000, 3_000_000


@dataclass(frozen=True, eq=False)
class Piece:
    """One use of a mesh."""

    mesh: Trimesh
    matrix: Float[Array, "4 4"]

    @property
    def vertices(self) -> Float[Array, "n 3"]:
        return transform(self.matrix, np.asarray(self.mesh.vertices))

    def built(self) -> Trimesh:
        return self.mesh.copy().apply_transform(self.matrix)


class Assets:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.missing: dict[str, list[str]] = {}
        """The instances that wanted each missing asset."""
        self._read: dict[Path, list[Piece]] = {}
        self._pieces = self._triangles = 0

    def pieces(self, path: Path, user: str) -> list[Piece]:
        """The meshes of a local file, for one more use. None of them if it is missing."""
        if not path.is_file():
            self.note_missing(f"The mesh {path.resolve()}", user)
            return []
        if path not in self._read:
            self._read[path] = _read_pieces(path)
        return self.counted(self._read[path])

    def counted(self, pieces: list[Piece]) -> list[Piece]:
        self._pieces += len(pieces)
        self._triangles += sum(len(piece.mesh.faces) for piece in pieces)
        if self._pieces > MOST_PIECES or self._triangles > MOST_TRIANGLES:
            raise InputError(
                f"{self.source} places more than the limit of {MOST_PIECES} meshes or {MOST_TRIANGLES} triangles. "
                "Keep the instances that you need."
            )
        return pieces

    def note_missing(self, asset: str, user: str) -> None:
        self.missing.setdefault(asset, []).append(user)


def moved(matrix: Float[Array, "4 4"], pieces: Iterable[Piece]) -> list[Piece]:
    return [Piece(piece.mesh, matrix @ piece.matrix) for piece in pieces]


def scaling(factors: Float[Array, "3"]) -> Float[Array, "4 4"]:
    return np.diag([*factors, 1.0])


def numbers(values: ArrayLike, count: int, name: str) -> Float[Array, "count"]:
    """A config's entry, checked."""
    array = np.atleast_1d(np.asarray(values, float))
    if array.shape != (count,) or not np.isfinite(array).all():
        raise ValueError(f"`{name}` is {values!s:.60}, which is not {count} finite number{'s' * (count > 1)}")
    return array


def check_size(source: Path, pieces: Sequence[Piece]) -> None:
    if not pieces:
        return
    vertices = (piece.vertices for piece in pieces)
    check_extent(str(source), np.concatenate([[each.min(axis=0), each.max(axis=0)] for each in vertices]))
    stretches = np.linalg.svd(np.array([piece.matrix[:3, :3] for piece in pieces]), compute_uv=False)
    check_surface(str(source), float(stretches[:, :2].prod(axis=1) @ [piece.mesh.area for piece in pieces]))


def _read_pieces(path: Path) -> list[Piece]:
    if not 0 < (size := path.stat().st_size) <= FILE_BYTES:
        what = f"is over the limit of {FILE_BYTES // 10**6} MB" if size else "is empty"
        raise InputError(f"The mesh {path} {what}.")
    try:
        loaded = trimesh.load_scene(path, process=False)
        placed = [loaded.graph[node] for node in loaded.graph.nodes_geometry]
        meshes = [(loaded.geometry[key], matrix) for matrix, key in placed]
        pieces = [Piece(mesh, matrix) for mesh, matrix in meshes if isinstance(mesh, Trimesh) and len(mesh.triangles)]
    except Exception as error:  # trimesh reports a damaged file with whatever error its parser meets
        raise InputError(f"{path} is not a readable mesh ({type(error).__name__}: {error}).") from error
    if not pieces:
        raise InputError(f"{path} has no triangles.")
    if not all(np.isfinite(piece.vertices).all() for piece in pieces):
        raise InputError(f"{path} has coordinates that are not finite numbers. Export it again without them.")
    return pieces
