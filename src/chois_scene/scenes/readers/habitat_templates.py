"""The stages, objects and articulated objects that a Habitat scene names, each in its own frame with y up."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import frame, rigid
from ..labels import label_of
from .habitat_assets import MeshLibrary, PlacedMesh, moved, numbers, scaling
from .habitat_dataset import ARTICULATED, STAGES, TEMPLATE_SUFFIXES, Config, HabitatDataset, reading
from .urdf import read_urdf

NO_STAGE = "the floor is outlined from the navmesh, and there are no walls"


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    label: str
    source_id: str
    """The semantic id, or the name where the data set gives no class."""
    pieces: list[PlacedMesh]
    centre_of_mass: Float[Array, "3"] = field(default_factory=lambda: np.zeros(3))
    mass_kg: float | None = None


class Templates:
    def __init__(self, dataset: HabitatDataset, assets: MeshLibrary) -> None:
        self._dataset, self._assets, self._class_names = dataset, assets, dataset.class_names()
        self._read: dict[tuple[str, str], Template] = {}

    def get(self, section: str, handle: str) -> Template:
        """By its name, with or without a folder and a suffix. What is missing has no pieces, and leaves a warning."""
        name = handle.rpartition("/")[2].removesuffix(TEMPLATE_SUFFIXES[section])
        if (section, name) not in self._read:
            self._read[section, name] = self._template(section, name)
        return self._read[section, name]

    def _template(self, section: str, name: str) -> Template:
        loss = NO_STAGE if section == STAGES else f"every {name} is left out"
        if (path := self._dataset.template(section, name)) is None:
            self._assets.warnings.append(f"The template {name}{TEMPLATE_SUFFIXES[section]} is missing, so {loss}.")
            return Template(name, label_of(name), name, [])
        if section == ARTICULATED:
            return Template(name, label_of(name), name, read_urdf(path, self._assets))
        return self._rigid(name, path, self._dataset.attributes(section, path), loss)

    def _rigid(self, name: str, path: Path, config: Config, loss: str) -> Template:
        with reading(path, "template"):
            scale = vector(config, "scale", [1, 1, 1])
            pieces = self._assets.pieces(path.parent / config["render_asset"], loss)
            pieces = moved(scaling(scale) @ _upright(config), pieces)
            centre = scale * vector(config, "COM", [0, 0, 0]) if "COM" in config or not pieces else _middle(pieces)
            mass = max(float(vector(config, "mass", [0])[0]), 0.0) or None
            if (class_id := config.get("semantic_id")) in self._class_names:
                return Template(name, label_of(self._class_names[class_id]), str(class_id), pieces, centre, mass)
            return Template(name, label_of(name), name, pieces, centre, mass)


def vector(config: Config, key: str, default: list[int]) -> Float[Array, "n"]:
    return numbers(config.get(key, default), len(default), key)


def _upright(config: Config) -> Float[Array, "4 4"]:
    """Turns the mesh's up to y, and its front to -z."""
    up, front = vector(config, "up", [0, 1, 0]), vector(config, "front", [0, 0, -1])
    if not np.cross(front, up).any():
        raise ValueError("`up` and `front` lie along one line")
    return rigid(frame(np.cross(front, up), up).T, np.zeros(3))


def _middle(pieces: list[PlacedMesh]) -> Float[Array, "3"]:
    vertices = np.concatenate([piece.vertices for piece in pieces])
    return (vertices.min(axis=0) + vertices.max(axis=0)) / 2
