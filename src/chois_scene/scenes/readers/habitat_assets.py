"""The meshes that a Habitat scene places. Each file is read once, and nothing is copied until the total is checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from trimesh import Trimesh

from ...errors import InputError
from ...geometry.parts import box_of, placed
from ...geometry.transforms import transform
from .data_folder import DataFolder
from .limits import check_extent, check_surface
from .nodes import read_nodes

MOST_PIECES, MOST_TRIANGLES = 10_000, 3_000_000
LARGEST_NUMBER = 1e9


@dataclass(frozen=True, eq=False)
class PlacedMesh:
    """One use of a mesh."""

    mesh: Trimesh
    matrix: Float[Array, "4 4"]

    @property
    def vertices(self) -> Float[Array, "n 3"]:
        return transform(self.matrix, np.asarray(self.mesh.vertices))


class MeshLibrary:
    def __init__(self, source: Path, folder: DataFolder | None = None) -> None:
        """No mesh outside the data set's `folder` is opened."""
        self.source, self._folder = source, folder
        self.warnings: list[str] = []
        self._read: dict[Path, list[PlacedMesh]] = {}
        self._pieces = self._triangles = 0

    def pieces(self, path: Path, loss: str) -> list[PlacedMesh]:
        """The meshes of a local file. If it is missing there are none, and a warning ends with what is lost."""
        if not path.is_file():
            self.warnings.append(f"The mesh {path.resolve()} is missing, so {loss}.")
            return []
        if self._folder and not self._folder.holds(path):
            self.warnings.append(f"The mesh {path} is outside its data set's folder, so {loss}.")
            return []
        if path not in self._read:
            file = read_nodes(path)
            meshes = [part for node in file.nodes for part in node.parts if isinstance(part, Trimesh)]
            if not meshes:
                raise InputError(f"{path} has points but no faces. Export it as a mesh.")
            self._read[path] = [PlacedMesh(mesh, np.eye(4)) for mesh in meshes]
            self.warnings += file.warnings
        return self._read[path]

    def counted(self, pieces: list[PlacedMesh]) -> list[PlacedMesh]:
        """The pieces, once they are added to the scene's total."""
        self._pieces += len(pieces)
        self._triangles += sum(len(piece.mesh.faces) for piece in pieces)
        check_totals(self.source, self._pieces, self._triangles)
        return pieces


def check_totals(source: Path, pieces: int, triangles: int = 0) -> None:
    for count, most, what in ((pieces, MOST_PIECES, "parts"), (triangles, MOST_TRIANGLES, "triangles")):
        if count > most:
            raise InputError(f"{source} places more than the limit of {most:,} {what}. Keep only what you need.")


def moved(matrix: Float[Array, "4 4"], pieces: Iterable[PlacedMesh]) -> list[PlacedMesh]:
    return [PlacedMesh(piece.mesh, matrix @ piece.matrix) for piece in pieces]


def built(matrix: Float[Array, "4 4"], pieces: Iterable[PlacedMesh]) -> tuple[Trimesh, ...]:
    return tuple(cast(Trimesh, placed(piece.mesh, matrix @ piece.matrix)) for piece in pieces)


def scaling(factors: Float[Array, "3"]) -> Float[Array, "4 4"]:
    return np.diag([*factors, 1.0])


def numbers(values: ArrayLike, count: int, name: str) -> Float[Array, "count"]:
    """A config's entry, checked."""
    array = np.atleast_1d(np.asarray(values, float))
    if array.shape != (count,) or not np.isfinite(array).all():
        wanted = f"{count} finite numbers" if count > 1 else "1 finite number"
        raise ValueError(f"`{name}` is {values!s:.60}, which is not {wanted}")
    if np.abs(array).max() > LARGEST_NUMBER:
        raise ValueError(f"`{name}` is {values!s:.60}, and the limit is {LARGEST_NUMBER:g}")
    return array


def check_size(source: Path, pieces: Sequence[PlacedMesh]) -> None:
    if not pieces:
        return
    check_extent(str(source), np.concatenate([box_of(piece.vertices) for piece in pieces]))
    stretches = np.linalg.svd(np.array([piece.matrix[:3, :3] for piece in pieces]), compute_uv=False)
    check_surface(str(source), float(stretches[:, :2].prod(axis=1) @ [piece.mesh.area for piece in pieces]))
