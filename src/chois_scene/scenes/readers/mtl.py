"""An OBJ's material files. trimesh reads only the first, and takes a texture's options for a part of its name."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import trimesh
from trimesh.util import decode_text
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial, SimpleMaterial

from ..colours import linear_from_srgb, matte
from .data_folder import DataFolder
from .limits import OBJ_BYTES, checked_bytes

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(?P<name>[ost]|mm)(?P<numbers>(?:\s+{_NUMBER}(?=\s)){{1,3}})"
    r"|(?:blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+\S+)\s+"
)
_TEXTURE = re.compile(r"^[ \t]*map_Kd[ \t]+(.*\S)", re.MULTILINE | re.IGNORECASE)


def joined_mtl(statements: list[str], folder: DataFolder) -> tuple[bytes, dict[str, bytes]]:
    """One material file for all that the `mtllib` statements name, and its textures by the names that it uses."""
    texts, textures = [], {}
    for path in dict.fromkeys(path for line in dict.fromkeys(statements) for path in _libraries(line, folder)):

        def rewritten(statement: re.Match[str], beside: Path = path.parent) -> str:
            name, options = _options(statement[1])
            try:
                picture = folder.find(name, beside)
            except FileNotFoundError:
                return ""
            if str(picture) not in textures:
                textures[str(picture)] = checked_bytes(picture)
            return "\n".join([f"map_Kd {picture}", *(f"map_{key} {value}" for key, value in options.items())])

        texts.append(_TEXTURE.sub(rewritten, decode_text(checked_bytes(path, OBJ_BYTES))))
    return "\n".join(texts).encode(errors="replace"), textures


def make_matte(loaded: trimesh.Scene) -> None:
    """Converts MTL materials to glTF's, and applies their textures' scale and offset to the texture coordinates."""
    converted: dict[int, tuple[SimpleMaterial, PBRMaterial]] = {}
    for geometry in loaded.geometry.values():
        visual = getattr(geometry, "visual", None)
        if isinstance(visual, TextureVisuals) and isinstance(old := visual.material, SimpleMaterial):
            if id(old) not in converted:
                converted[id(old)] = old, matte(old.name, linear_from_srgb(old.diffuse[:3]), _alpha(old), old.image)
            visual.material = converted[id(old)][1]
            if visual.uv is not None and old.kwargs.keys() & {"map_s", "map_o"}:
                visual.uv = visual.uv[:, :2] * _pair(old, "map_s", 1.0) + _pair(old, "map_o", 0.0)


def _libraries(statement: str, folder: DataFolder) -> list[Path]:
    """A statement names several files, or one with spaces in its name."""
    names = statement.split()
    found = []
    for name in names if all(name.lower().endswith(".mtl") for name in names) else [statement]:
        with suppress(FileNotFoundError):
            found.append(folder.find(name))
    return found


def _options(statement: str) -> tuple[str, dict[str, str]]:
    options = {}
    while option := _OPTION.match(statement):
        if option["name"] in ("s", "o"):
            options[option["name"]] = option["numbers"]
        statement = statement[option.end() :]
    return statement.strip('"'), options


def _pair(material: SimpleMaterial, key: str, default: float) -> np.ndarray:
    return np.array([*material.kwargs.get(key, ()), default, default][:2], float)


def _alpha(material: SimpleMaterial) -> float:
    """`d` is the opacity. `Tr` is its opposite, but some programs write `Tr 1` for what is opaque."""
    with suppress(ValueError):
        if "d" in material.kwargs:
            return float(material.kwargs["d"][-1])
        return 1 - float(material.kwargs.get("tr", [0])[-1]) or 1.0
    return 1.0
