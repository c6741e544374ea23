"""Reads a ReplicaCAD `*.scene_instance.json`: templates placed on a stage, in metres, y up, as Habitat places them."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError
from ..motion.rotations import X, Z, about, frame, from_quaternion, rigid
from .habitat_assets import MOST_PIECES, Assets, Piece, check_size, moved, numbers, scaling
from .habitat_dataset import DATASET_PATTERN, TEMPLATE_SUFFIXES, Config, HabitatDataset, read_config, reading
from .habitat_stage import floor_height, split_stage
from .labels import label_of
from .limits import check_extent, check_surface
from .navmesh import navmesh_beside, navmeshes_beside, read_navmesh
from .navmesh_floor import floor_from
from .scene import Instance, Scene
from .urdf import read_urdf

WORLD_FROM_HABITAT = rigid(about(X, np.pi / 2).round(), np.zeros(3))
FLOOR = "floor"
_SECTIONS = {"object_instances": "objects", "articulated_object_instances": "articulated_objects"}


@dataclass(frozen=True)
class _Placed:
    """An instance that has no parts yet, and the pieces that they will be, in Habitat's frame."""

    instance: Instance
    pieces: list[Piece]


def read_replica_cad(path: Path) -> Scene:
    layout = read_config(path)
    templates = _Templates(path, layout)
    with reading(path, "scene instance"):
        stage_name = _template_name(layout["stage_instance"], "stages")
        stage, furniture = templates.stage(stage_name), templates.furniture()
    check_size(path, stage + [piece for one in furniture for piece in one.pieces])

    shell = [piece.built() for piece in moved(WORLD_FROM_HABITAT, stage)]
    drop = rigid(np.eye(3), -Z * (floor_height(str(path), shell) if shell else 0.0))
    world_from_scene = drop @ WORLD_FROM_HABITAT
    instances = [
        replace(one.instance, parts=tuple(piece.built() for piece in moved(world_from_scene, one.pieces)))
        for one in furniture
        if one.pieces
    ]
    building = split_stage([mesh.apply_transform(drop) for mesh in shell], stage_name) or [_floor(path, instances)]
    return Scene(
        str(path),
        (*building, *instances),
        world_from_scene,
        navmesh=navmesh_beside(path),
        warnings=templates.warnings(),
    )


class _Templates:
    """Places the templates that one scene names."""

    def __init__(self, path: Path, layout: Config) -> None:
        if (dataset := HabitatDataset.around(path)) is None:
            raise InputError(
                f"{path} names its furniture by template, and no {DATASET_PATTERN} lies in its folder or just above. "
                "Keep the scene inside its data set."
            )
        self.layout, self.dataset, self.assets = layout, dataset, Assets(path)
        self.class_names = dataset.class_names()
        self.posed: list[str] = []

    def stage(self, template: str) -> list[Piece]:
        if (path := self._find("stages", template, FLOOR)) is None:
            return []
        with reading(path, "stage config"):
            return self._asset(path, self.dataset.attributes("stages", path), FLOOR)

    def furniture(self) -> list[_Placed]:
        entries = [(section, entry) for key, section in _SECTIONS.items() for entry in self.layout.get(key, [])]
        if len(entries) > MOST_PIECES:
            raise ValueError(f"it has {len(entries)} instances, and the limit is {MOST_PIECES}")
        placed, counts = [], Counter[str]()
        for section, entry in entries:
            template = _template_name(entry, section)
            instance = Instance(f"{template}_{counts[template]}", label_of(template), (), template)
            counts[template] += 1
            if path := self._find(section, template, instance.name):
                place = self._rigid if section == "objects" else self._articulated
                placed.append(place(instance, path, entry))
        return placed

    def warnings(self) -> tuple[str, ...]:
        missing = [f"{asset} is missing: {_loss(users)}." for asset, users in self.assets.missing.items()]
        return (*missing, *(f"{name} is shown shut: its `initial_joint_pose` is not used." for name in self.posed))

    def _rigid(self, instance: Instance, path: Path, entry: Config) -> _Placed:
        """The translation is that of the centre of mass, unless the entry or its scene says `asset_local`."""
        config = self.dataset.attributes("objects", path)
        with reading(path, "object config"):
            pieces = self._asset(path, config, instance.name)
            centre = _centre_of_mass(config, pieces)
            if (class_id := config.get("semantic_id")) in self.class_names:
                instance = replace(instance, label=label_of(self.class_names[class_id]), source_id=str(class_id))
        origins = (source.get("translation_origin", "").lower() for source in (entry, self.layout))
        if next((origin for origin in origins if origin in {"com", "asset_local"}), "com") == "com":
            pieces = moved(rigid(np.eye(3), -centre), pieces)
        return _Placed(instance, moved(_pose(entry), pieces))

    def _articulated(self, instance: Instance, path: Path, entry: Config) -> _Placed:
        pose = entry.get("initial_joint_pose", [])
        if any(pose.values() if isinstance(pose, dict) else pose):
            self.posed.append(instance.name)
        return _Placed(replace(instance, fixed=True), moved(_pose(entry), read_urdf(path, self.assets, instance.name)))

    def _asset(self, path: Path, config: Config, user: str) -> list[Piece]:
        """A template's mesh, turned y up with its front to -z, and scaled."""
        up, front = _entry(config, "up", [0, 1, 0]), _entry(config, "front", [0, 0, -1])
        if not np.cross(front, up).any():
            raise ValueError("`up` and `front` must point in different directions")
        upright = rigid(frame(np.cross(front, up), up).T, np.zeros(3))
        pieces = self.assets.pieces(path.parent / config["render_asset"], user)
        return moved(scaling(_entry(config, "scale", [1, 1, 1])) @ upright, pieces)

    def _find(self, section: str, template: str, user: str) -> Path | None:
        if (path := self.dataset.template(section, template)) is None:
            self.assets.note_missing(f"The template {template}{TEMPLATE_SUFFIXES[section]}", user)
        return path


def _template_name(entry: Config, section: str) -> str:
    return entry["template_name"].rpartition("/")[2].removesuffix(TEMPLATE_SUFFIXES[section])


def _entry(config: Config, key: str, default: list[int]) -> Float[Array, "n"]:
    return numbers(config.get(key, default), len(default), key)


def _pose(entry: Config) -> Float[Array, "4 4"]:
    rotation = from_quaternion(np.roll(_entry(entry, "rotation", [1, 0, 0, 0]), -1))
    scale = _entry(entry, "uniform_scale", [1]) * _entry(entry, "non_uniform_scale", [1, 1, 1])
    if not scale.all():
        raise ValueError(f"{entry['template_name']} has a scale of zero")
    return rigid(rotation, _entry(entry, "translation", [0, 0, 0])) @ scaling(scale)


def _centre_of_mass(config: Config, pieces: list[Piece]) -> Float[Array, "3"]:
    """The config's, or else the middle of the mesh's box."""
    if "COM" in config or not pieces:
        return _entry(config, "COM", [0, 0, 0]) * _entry(config, "scale", [1, 1, 1])
    vertices = np.concatenate([piece.vertices for piece in pieces])
    return (vertices.min(axis=0) + vertices.max(axis=0)) / 2


def _loss(users: list[str]) -> str:
    if FLOOR in users:
        return "the floor is outlined from the navmesh, and there are no walls"
    return f"the scene lacks it for {', '.join(dict.fromkeys(users))}"


def _floor(path: Path, furniture: list[Instance]) -> Instance:
    navmeshes = [read_navmesh(file).transformed(WORLD_FROM_HABITAT).on_floor() for file in navmeshes_beside(path)]
    if not any(len(navmesh.corners) for navmesh in navmeshes):
        raise InputError(
            f"{path} has no floor: its stage mesh is missing, and no navmesh at y = 0 lies beside it. "
            "Add the data set's `stages` folder, or its `navmeshes` folder."
        )
    corners = [navmesh.corners.reshape(-1, 3) for navmesh in navmeshes] + [one.bounds for one in furniture]
    check_extent(str(path), np.concatenate(corners))
    floor = floor_from(navmeshes, furniture)
    check_surface(str(path), floor.area + sum(getattr(part, "area", 0) for one in furniture for part in one.parts))
    return Instance(FLOOR, FLOOR, (floor,), fixed=True)
