"""Reads a ReplicaCAD `*.scene_instance.json`: templates placed on a stage, in metres, y up, as Habitat places them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.parts import area_of, triangles_of
from ...geometry.transforms import Z, from_quaternion, rigid
from ..axes import Z_UP_FROM_Y_UP
from ..scene import Instance, Scene
from .data_folder import DataFolder
from .habitat_assets import MeshLibrary, PlacedMesh, check_size, check_totals, moved, scaling
from .habitat_dataset import ARTICULATED, DATASET_PATTERN, OBJECTS, STAGES, Config, HabitatDataset, read_config, reading
from .habitat_stage import floor_height, split_stage
from .habitat_templates import Template, Templates, vector
from .limits import check_extent, check_surface
from .navmesh import navmesh_beside, navmeshes_beside, read_navmesh
from .navmesh_floor import floor_from

_SECTIONS = {"object_instances": OBJECTS, "articulated_object_instances": ARTICULATED}


@dataclass(frozen=True)
class _Placed:
    name: str
    template: Template
    pieces: list[PlacedMesh]
    """In Habitat's frame."""
    fixed: bool
    pivot: Float[Array, "4 4"]
    """Its entry's translation, rotation and scale."""

    def built(self, world_from_scene: Float[Array, "4 4"]) -> Instance:
        parts = tuple(piece.built() for piece in moved(world_from_scene, self.pieces))
        pivot = world_from_scene @ self.pivot
        label, source_id, mass = self.template.label, self.template.source_id, self.template.mass_kg
        return Instance(self.name, label, parts, source_id, fixed=self.fixed, pivot=pivot, given_mass_kg=mass)


def read_replica_cad(path: Path, confined: bool = True) -> Scene:
    """Reader 1 was not `confined` to the data set's folder."""
    layout, dataset = read_config(path), _dataset(path)
    assets = MeshLibrary(path, DataFolder(dataset.path) if confined else None)
    templates = Templates(dataset, assets)
    with reading(path, "scene instance"):
        stage = templates.get(STAGES, layout["stage_instance"]["template_name"])
        furniture = _furniture(layout, templates, assets)
    check_size(path, assets.counted(stage.pieces) + [piece for one in furniture for piece in one.pieces])

    world_from_scene = _levelled(path, stage)
    instances = [one.built(world_from_scene) for one in furniture if one.pieces]
    shell = [piece.built() for piece in moved(world_from_scene, stage.pieces)]
    building = split_stage(shell, stage.name) if shell else [_floor(path, instances)]
    warnings = tuple(dict.fromkeys(assets.warnings))
    return Scene(str(path), (*building, *instances), world_from_scene, navmesh=navmesh_beside(path), warnings=warnings)


def _dataset(path: Path) -> HabitatDataset:
    if (dataset := HabitatDataset.around(path)) is None:
        raise InputError(
            f"{path} names its furniture by template, and no {DATASET_PATTERN} lies in its folder or just above. "
            "Keep the scene inside its data set."
        )
    return dataset


def _furniture(layout: Config, templates: Templates, assets: MeshLibrary) -> list[_Placed]:
    entries = [(section, entry) for key, section in _SECTIONS.items() for entry in layout.get(key, [])]
    check_totals(assets.source, len(entries))
    placed, counts = [], Counter[str]()
    for section, entry in entries:
        template = templates.get(section, entry["template_name"])
        name = f"{template.name}_{counts[template.name]}"
        counts[template.name] += 1
        pose = _pose(entry) @ rigid(np.eye(3), -_origin(template, entry, layout))
        pieces = moved(pose, assets.counted(template.pieces))
        placed.append(_Placed(name, template, pieces, section == ARTICULATED, _pose(entry)))
        joints = entry.get("initial_joint_pose", [])
        if any(joints.values() if isinstance(joints, dict) else joints):
            assets.warnings.append(f"{name} has its joints at zero: `initial_joint_pose` is not used.")
    return placed


def _pose(entry: Config) -> Float[Array, "4 4"]:
    rotation = from_quaternion(np.roll(vector(entry, "rotation", [1, 0, 0, 0]), -1))
    scale = vector(entry, "uniform_scale", [1]) * vector(entry, "non_uniform_scale", [1, 1, 1])
    if not scale.all():
        raise ValueError(f"{entry['template_name']} has a scale of zero")
    return rigid(rotation, vector(entry, "translation", [0, 0, 0])) @ scaling(scale)


def _origin(template: Template, entry: Config, layout: Config) -> Float[Array, "3"]:
    """The point that the translation places: the centre of mass, unless the entry, or else its scene, says not."""
    points = {"com": template.centre_of_mass, "asset_local": np.zeros(3)}
    said = (source.get("translation_origin", "").lower() for source in (entry, layout))
    return next((points[word] for word in said if word in points), template.centre_of_mass)


def _levelled(path: Path, stage: Template) -> Float[Array, "4 4"]:
    shell = [piece.built() for piece in moved(Z_UP_FROM_Y_UP, stage.pieces)]
    return rigid(np.eye(3), -Z * (floor_height(str(path), shell) if shell else 0.0)) @ Z_UP_FROM_Y_UP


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
