"""Loads an OBJ with trimesh, which mixes material names into object names and miscounts relative indices."""

import io
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np
import trimesh

from ...errors import InputError
from .data_folder import DataFolder
from .limits import OBJ_BYTES, check_file
from .mtl import joined_mtl
from .polygons import needs_ears, triangulate
from .resolver import FolderResolver
from .sketchup import lineages, stated_scale

_NAMING = re.compile(r"^([og])(?:[ \t]+(.*))?$", re.MULTILINE)
_POLYGON = re.compile(r"\nf((?: +[-\d/]++){5,}+) *(?=\n|$)")
_LISTS = ("v", "vt", "vn")
_MTL = "\0.mtl"


def load_obj(
    path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]
) -> tuple[trimesh.Scene, list[tuple[str, ...]], float | None]:
    """A scene whose objects are called by number, the lineage of each, and the unit if the file states it."""
    check_file(path, OBJ_BYTES)
    text = path.read_text("utf-8-sig", "replace").replace("\t", " ")
    _check_complete(path, text)
    text, names = _numbered(path, text)
    libraries = [line.strip() for line in re.findall(r"mtllib (.*)", text)]
    mtl, textures = joined_mtl(libraries if refines else libraries[:1], folder)
    text = f"mtllib {_MTL}\n" + (_without_concave(path, text) if refines else text)
    assets = FolderResolver(folder, {_MTL: mtl, **textures})
    loaded = trimesh.load_scene(io.BytesIO(text.encode()), "obj", assets, process=False, split_objects=True)
    if not refines:
        return loaded, [(name,) for name in names], None
    return loaded, lineages(names, kept_names), stated_scale(text)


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
