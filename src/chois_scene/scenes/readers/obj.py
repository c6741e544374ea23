"""Prepares an OBJ for trimesh, which mixes material names into object names and miscounts relative indices."""

import re
from collections import Counter
from pathlib import Path

from trimesh.visual.material import PBRMaterial, SimpleMaterial

from ...errors import InputError
from ..colours import linear_from_srgb
from .limits import OBJ_BYTES, check_file

_NAMING = re.compile(r"^([og])(?:[ \t]+(.*))?$", re.MULTILINE)
_LISTS = ("v", "vt", "vn")


def numbered_obj(path: Path) -> tuple[bytes, list[str]]:
    """The file with object k called `k`, and the objects' names. Groups stand in where there are no objects."""
    check_file(path, OBJ_BYTES)
    text = path.read_text("utf-8-sig", "replace").replace("\t", " ")
    _check_complete(path, text)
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
    return (_absolute(text) if re.search(r"\nf [^\n]*-", text) else text).encode(), list(numbers)


def matte(material: SimpleMaterial) -> PBRMaterial:
    """An MTL material as glTF has it. A texture replaces the diffuse colour, as it does in modelling programs."""
    factor = [1.0] * 3 if material.image else linear_from_srgb(material.diffuse[:3])
    return PBRMaterial(
        name=material.name,
        baseColorFactor=[*factor, 1.0],
        baseColorTexture=material.image,
        metallicFactor=0.0,
        roughnessFactor=0.8,
    )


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
