"""Reads a ReplicaCAD `*.scene_instance.json`: templates placed on a stage, in metres, y up, as Habitat places them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.parts import area_of, box_of, triangles_of
from ...geometry.transforms import Z, frame, from_quaternion, rigid
from ..axes import Z_UP_FROM_Y_UP
from ..labels import label_of
from ..scene import Instance, Scene
from .data_folder import DataFolder
from .habitat_assets import MeshLibrary, PlacedMesh, built, check_size, check_totals, moved, numbers, scaling
from .habitat_dataset import (
    ARTICULATED,
    DATASET_PATTERN,
    OBJECTS,
    STAGES,
    TEMPLATE_SUFFIXES,
    Config,
    HabitatDataset,
    read_config,
    reading,
)
from .habitat_stage import floor_from, floor_height, split_stage
from .limits import check_extent, check_surface
from .navmesh import navmeshes_beside, read_navmesh
from .urdf import MovingLink, read_urdf
from .urdf_links import labelled_by_place, with_links

NO_STAGE = "the floor is outlined from the navmesh, and there are no walls"
_SECTIONS = {"object_instances": OBJECTS, "articulated_object_instances": ARTICULATED}


@dataclass(frozen=True, eq=False)
class Template:
    """A stage, an object or an articulated object, in its own frame with y up."""

    thing: Instance
    """Without its parts. Its `source_id` is the semantic id, or the name where the data set gives no class."""
    pieces: list[PlacedMesh]
    centre_of_mass: Float[Array, "3"] = field(default_factory=lambda: np.zeros(3))
    links: Sequence[MovingLink] = ()


class Templates:
    def __init__(self, dataset: HabitatDataset, assets: MeshLibrary) -> None:
        self._dataset, self._assets, self._class_names = dataset, assets, dataset.class_names()
        self._read = cache(self._template)

    def get(self, section: str, handle: str) -> Template:
        """By its name, with or without a folder and a suffix. What is missing has no pieces, and leaves a warning."""
        return self._read(section, handle.rpartition("/")[2].removesuffix(TEMPLATE_SUFFIXES[section]))

    def _template(self, section: str, name: str) -> Template:
        loss = NO_STAGE if section == STAGES else f"every {name} is left out"
        thing = Instance(name, label_of(name), (), name)
        if (path := self._dataset.template(section, name)) is None:
            self._assets.warnings.append(f"The template {name}{TEMPLATE_SUFFIXES[section]} is missing, so {loss}.")
            return Template(thing, [])
        if section == ARTICULATED:
            pieces, links = read_urdf(path, self._assets)
            return Template(thing, pieces, links=links)
        config = self._dataset.attributes(section, path)
        with reading(path, "template"):
            scale = _vector(config, "scale", [1, 1, 1])
            pieces = self._assets.pieces(path.parent / config["render_asset"], loss)
            pieces = moved(scaling(scale) @ _upright(config), pieces)
            centre = scale * _vector(config, "COM", [0, 0, 0]) if "COM" in config or not pieces else _middle(pieces)
            mass = max(float(_vector(config, "mass", [0])[0]), 0.0) or None
            if (class_id := config.get("semantic_id")) in self._class_names:
                thing = replace(thing, label=label_of(self._class_names[class_id]), source_id=str(class_id))
            return Template(replace(thing, given_mass_kg=mass), pieces, centre)


def _vector(config: Config, key: str, default: list[int]) -> Float[Array, "n"]:
    return numbers(config.get(key, default), len(default), key)


def _upright(config: Config) -> Float[Array, "4 4"]:
    """Turns the mesh's up to y, and its front to -z."""
    up, front = _vector(config, "up", [0, 1, 0]), _vector(config, "front", [0, 0, -1])
    if not np.cross(front, up).any():
        raise ValueError("`up` and `front` lie along one line")
    return rigid(frame(np.cross(front, up), up).T, np.zeros(3))


def _middle(pieces: list[PlacedMesh]) -> Float[Array, "3"]:
    return box_of(np.concatenate([piece.vertices for piece in pieces])).mean(axis=0)


def read_replica_cad(path: Path, confined: bool = True, jointed: bool = True) -> Scene:
    """Reader 1 was not `confined` to the data set's folder. Before reader 3, no furniture was `jointed`."""
    layout, dataset = read_config(path), HabitatDataset.around(path)
    if dataset is None:
        raise InputError(
            f"{path} names its furniture by template, and no {DATASET_PATTERN} lies in its folder or just above. "
            "Keep the scene inside its data set."
        )
    assets = MeshLibrary(path, DataFolder(dataset.path) if confined else None)
    templates = Templates(dataset, assets)
    with reading(path, "scene instance"):
        stage = templates.get(STAGES, layout["stage_instance"]["template_name"])
        furniture = _furniture(layout, templates, assets, jointed)
    check_size(path, assets.counted(stage.pieces) + [piece for pieces in furniture.values() for piece in pieces])

    height = floor_height(str(path), built(Z_UP_FROM_Y_UP, stage.pieces)) if stage.pieces else 0.0
    world_from_scene = rigid(np.eye(3), -Z * height) @ Z_UP_FROM_Y_UP
    instances = [
        replace(one.transformed(world_from_scene), parts=built(world_from_scene, pieces))
        for one, pieces in furniture.items()
        if pieces
    ]
    instances = labelled_by_place(instances)
    shell = built(world_from_scene, stage.pieces)
    building = split_stage(shell, stage.thing.name) if shell else [_floor(path, instances)]
    warnings = tuple(dict.fromkeys(assets.warnings))
    return Scene(str(path), (*building, *instances), world_from_scene, warnings=warnings)


def _furniture(
    layout: Config, templates: Templates, assets: MeshLibrary, jointed: bool
) -> dict[Instance, list[PlacedMesh]]:
    """Each thing without its parts, and the pieces that become those. Both are in Habitat's frame."""
    entries = [(section, entry) for key, section in _SECTIONS.items() for entry in layout.get(key, [])]
    check_totals(assets.source, len(entries))
    placed, counts = dict[Instance, list[PlacedMesh]](), Counter[str]()
    for section, entry in entries:
        template = templates.get(section, entry["template_name"])
        name = f"{template.thing.name}_{counts[template.thing.name]}"
        counts[template.thing.name] += 1
        pose = _pose(entry) @ rigid(np.eye(3), -_origin(template, entry, layout))
        thing = replace(template.thing, name=name, fixed=section == ARTICULATED, pivot=_pose(entry))
        placed |= with_links(thing, assets.counted(template.pieces), template.links if jointed else (), pose)
        joints = entry.get("initial_joint_pose", [])
        if any(joints.values() if isinstance(joints, dict) else joints):
            assets.warnings.append(f"{name} has its joints at zero: `initial_joint_pose` is not used.")
    return placed


def _pose(entry: Config) -> Float[Array, "4 4"]:
    rotation = from_quaternion(np.roll(_vector(entry, "rotation", [1, 0, 0, 0]), -1))
    scale = _vector(entry, "uniform_scale", [1]) * _vector(entry, "non_uniform_scale", [1, 1, 1])
    if not scale.all():
        raise ValueError(f"{entry['template_name']} has a scale of zero")
    return rigid(rotation, _vector(entry, "translation", [0, 0, 0])) @ scaling(scale)


def _origin(template: Template, entry: Config, layout: Config) -> Float[Array, "3"]:
    """The point that the translation places: the centre of mass, unless the entry, or else its scene, says not."""
    points = {"com": template.centre_of_mass, "asset_local": np.zeros(3)}
    said = (source.get("translation_origin", "").lower() for source in (entry, layout))
    return next((points[word] for word in said if word in points), template.centre_of_mass)


def _floor(path: Path, furniture: list[Instance]) -> Instance:
    navmeshes = [read_navmesh(file).transformed(Z_UP_FROM_Y_UP).on_floor() for file in navmeshes_beside(path)]
    if not any(len(navmesh.corners) for navmesh in navmeshes):
        raise InputError(
            f"{path} has no floor: its stage mesh is missing, and it has no navmesh at y = 0. "
            "Add the data set's `stages` folder, or its `navmeshes` folder."
        )
    corners = [navmesh.corners.reshape(-1, 3) for navmesh in navmeshes] + [one.bounds for one in furniture]
    check_extent(str(path), np.concatenate(corners))
    areas = area_of(triangles_of(part for one in furniture for part in one.parts))
    check_surface(str(path), areas.sum() + max(one.areas.sum() for one in navmeshes))
    return Instance("floor", "floor", (floor_from(navmeshes, furniture),), fixed=True)
