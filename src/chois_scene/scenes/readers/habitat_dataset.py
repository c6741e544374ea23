"""Where a Habitat data set such as ReplicaCAD keeps its files, as its `*.scene_dataset_config.json` says."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from glob import glob
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from .data_folder import absolute
from .limits import checked_bytes, refusing

SCENE_SUFFIX = ".scene_instance.json"
DATASET_PATTERN = "*.scene_dataset_config.json"
STAGES, OBJECTS, ARTICULATED = "stages", "objects", "articulated_objects"
TEMPLATE_SUFFIXES = {STAGES: ".stage_config.json", OBJECTS: ".object_config.json", ARTICULATED: ".urdf"}
FOLDERS_UP = 4
"""The data set's config lies in a scene's folder, or one of the few above it."""
CONFIG_BYTES = 10_000_000

Config = dict[str, Any]


@dataclass(frozen=True)
class HabitatDataset:
    path: Path
    config: Config
    _templates: dict[str, dict[str, Path]] = field(default_factory=dict)

    @classmethod
    def around(cls, scene_path: Path) -> "HabitatDataset | None":
        folders = [
            folder for place in (absolute(scene_path), scene_path.resolve()) for folder in place.parents[:FOLDERS_UP]
        ]
        path = next((found for folder in folders for found in sorted(folder.glob(DATASET_PATTERN))), None)
        return None if path is None else cls(path, read_config(path))

    def template(self, section: str, name: str) -> Path | None:
        """The file of a stage, an object or an articulated object, if the data set has it."""
        if section not in self._templates:
            suffix = TEMPLATE_SUFFIXES[section]
            self._templates[section] = {path.name.removesuffix(suffix): path for path in self._files(section, suffix)}
        return self._templates[section].get(name)

    def attributes(self, section: str, template: Path) -> Config:
        """A template's config, over the data set's defaults."""
        with reading(self.path, "data set config"):
            return {**self.config[section].get("default_attributes", {}), **read_config(template)}

    def class_names(self) -> dict[int, str]:
        """By semantic id."""
        with reading(self.path, "data set config"):
            listed = self.config.get("semantic_scene_descriptor_instances", {}).values()
            lexicons = [path for name in listed if (path := self.path.parent / name).is_file()]
        names: dict[int, str] = {}
        for lexicon in lexicons:
            with reading(lexicon, "list of classes"):
                names |= {int(entry["id"]): str(entry["name"]) for entry in read_config(lexicon)["classes"]}
        return names

    def navmesh_places(self, scene_path: Path) -> list[Path]:
        """The navmesh under the scene's name comes first: the one that a scene asks for is often its bare stage's."""
        with reading(scene_path, "scene instance"):
            asked = read_config(scene_path).get("navmesh_instance", "")
            names = [name for name in (scene_name(scene_path), asked, asked.removesuffix("_navmesh")) if name]
        with reading(self.path, "data set config"):
            listed = self.config.get("navmesh_instances", {})
            return [self.path.parent / listed.get(name, f"navmeshes/{name}.navmesh") for name in names]

    def _files(self, section: str, suffix: str) -> list[Path]:
        with reading(self.path, "data set config"):
            patterns = [one for group in self.config.get(section, {}).get("paths", {}).values() for one in group]
            root = self.path.parent
            places = [root / one for pattern in patterns for one in glob(pattern, root_dir=root)]  # noqa: PTH207
            files = [file for place in places for file in (place.iterdir() if place.is_dir() else [place])]
            return sorted(file for file in files if file.name.endswith(suffix) and file.is_file())


def scene_name(scene_path: Path) -> str:
    return scene_path.name[: -len(SCENE_SUFFIX)]


def read_config(path: Path) -> Config:
    with reading(path, "JSON config"):
        config = json.loads(checked_bytes(path, CONFIG_BYTES))
        if not isinstance(config, dict):
            raise ValueError("it does not hold one object")
        return config


def reading(path: Path, what: str) -> AbstractContextManager[None]:
    """Turns a missing or malformed entry into an error that names the file."""
    return refusing(f"{path} is not a readable {what}", OSError, ParseError)
