"""Loads an OBJ with trimesh, which mixes material names into object names and miscounts relative indices."""

import io
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..axes import metres_per
from .data_folder import DataFolder
from .limits import OBJ_BYTES, check_file
from .model_file import ModelFile, UniqueNames
from .mtl import joined_mtl
from .polygons import needs_ears, triangulate
from .trimesh_nodes import FolderResolver, trimesh_nodes

_NAMING = re.compile(r"^([og])(?:[ \t]+(.*))?$", re.MULTILINE)
_POLYGON = re.compile(r"\nf((?: +[-\d/]++){5,}+) *(?=\n|$)")
_LISTS = ("v", "vt", "vn")
_MTL = "\0.mtl"
_SKETCHUP_UNIT = re.compile(r"(?im)^# *File units *= *((?:centi|milli)?meters|inches|feet)\b")
_SKETCHUP_PATH = re.compile(r"Mesh\d+(?: +\S+)* +Model")
HEADER_CHARACTERS = 2_000


def read_obj(path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]) -> ModelFile:
    check_file(path, OBJ_BYTES)
    text = path.read_text("utf-8-sig", "replace").replace("\t", " ")
    _check_complete(path, text)
    text, names = _numbered(path, text)
    libraries = [line.strip() for line in re.findall(r"mtllib (.*)", text)]
    mtl, textures = joined_mtl(libraries if refines else libraries[:1], folder)
    text = f"mtllib {_MTL}\n" + (_without_concave(path, text) if refines else text)
    assets = FolderResolver(folder, {_MTL: mtl, **textures})
    lineages = _lineages(names, kept_names) if refines else [(name,) for name in names]
    nodes = trimesh_nodes(io.BytesIO(text.encode()), "obj", assets, lineages, split_objects=True)
    return ModelFile(nodes, [], scale=_stated_scale(text) if refines else None)


def _numbered(path: Path, text: str) -> tuple[str, list[str]]:
    """The file with object k called `k`, and the objects' names. Groups stand in where there are no objects."""
    statements = _NAMING.findall(text)
    objects, groups = ([name for word, name in statements if word == keyword] for keyword in "og")
    keyword = "o" if len(objects) > 1 or (objects and len({*groups}) < 2) else "g"
    numbers, repeats = {path.stem: 0}, Counter[str]()

    def number(statement: re.Match[str]) -> str:
        if statement[1] != keyword:
            return ""
        name = stem = (statement[2] or "").strip() or path.stem
        while keyword == "o" and repeats[stem] and name in numbers:  # a group may be taken up again, an object not
            name = f"{stem}.{repeats[stem]:03}"
            repeats[stem] += name in numbers
        repeats[stem] += 1
        return f"o {numbers.setdefault(name, len(numbers))}"

    text = "o 0\n" + _NAMING.sub(number, text)
    return _absolute(text) if re.search(r"\nf [^\n]*-", text) else text, list(numbers)


def _check_complete(path: Path, text: str) -> None:
    if "\0" in text or not re.search(r"^v ", text, re.MULTILINE):
        raise InputError(f"{path} is not an OBJ file, whatever its name says: it has no vertices written as text.")
    keyword, *values = text.rstrip().rpartition("\n")[2].split()
    broken_face = keyword == "f" and (len(values) < 3 or len({value.count("/") for value in values}) > 1)
    if "\nf " not in text or broken_face or (keyword in _LISTS and not text.endswith("\n")):
        raise InputError(f"{path} is cut off: it ends before its faces do. Export or download it again.")


def _absolute(text: str) -> str:
    """With each negative index, which counts back from its own line, made an index from the start."""
    counts, lines = dict.fromkeys(_LISTS, 0), text.split("\n")
    for number, line in enumerate(lines):
        keyword, _, rest = line.partition(" ")
        if keyword in counts:
            counts[keyword] += 1
        elif keyword == "f":
            corners = (zip(corner.split("/"), counts.values()) for corner in rest.split())
            fixed = ("/".join(str(int(k) + n + 1) if "-" in k else k for k, n in corner) for corner in corners)
            lines[number] = " ".join(["f", *fixed])
    return "\n".join(lines)


def _without_concave(path: Path, text: str) -> str:
    """With triangles for each face of five or more corners that trimesh's fan would overfill."""
    pieces = _POLYGON.split(text)
    polygons = [piece.split() for piece in pieces[1::2]]
    if not polygons:
        return text
    lines, words = re.findall(r"\n *v (.*)", text), np.array([word for polygon in polygons for word in polygon], object)
    corners = np.array([lines[int(word.partition("/")[0]) - 1].split()[:3] for word in words], float)
    sizes = np.array([len(polygon) for polygon in polygons])
    concave = needs_ears(corners, sizes)
    if not concave.any():
        return text
    faces, owners = triangulate(str(path), corners, sizes)
    for k, own in enumerate(np.split(faces, np.flatnonzero(np.diff(owners)) + 1)):
        pieces[2 * k + 1] = "".join(f"\nf {' '.join(face)}" for face in (words[own] if concave[k] else [polygons[k]]))
    return "".join(pieces)


def _stated_scale(text: str) -> float | None:
    """From the comment that SketchUp writes."""
    unit = _SKETCHUP_UNIT.search(text[:HEADER_CHARACTERS])
    return metres_per(unit[1]) if unit else None


def _lineages(names: list[str], kept_names: Collection[str]) -> list[tuple[str, ...]]:
    """For each name, the mesh and its groups, nearest first, which SketchUp writes as `g Mesh5 Legs1 Chair1 Model`.

    A group with only one mesh in it is that mesh.
    """
    paths = {
        name: tuple(name.split()[:-1]) for name in names if _SKETCHUP_PATH.fullmatch(name) and name not in kept_names
    }
    meshes_in = Counter(path[depth:] for path in paths.values() for depth in range(1, len(path)))
    unique, named = UniqueNames(name for name in names if name not in paths), dict[tuple[str, ...], str]()

    def lineage(path: tuple[str, ...]) -> tuple[str, ...]:
        path = path[1:] if meshes_in[path[1:]] == 1 else path
        for depth in range(len(path)):
            if path[depth:] not in named:
                named[path[depth:]] = unique.take(path[depth])
        return tuple(named[path[depth:]] for depth in range(len(path)))

    return [lineage(paths[name]) if name in paths else (name,) for name in names]
