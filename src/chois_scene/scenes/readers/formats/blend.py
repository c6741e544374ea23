"""Reads a .blend file through Blender."""

from pathlib import Path

from ....blender import blender_command, find_blender
from ....errors import InputError
from ..data_folder import DataFolder
from ..isolation import run_watched
from ..limits import COUNTS, check_count
from .decoded import DecodedScene, Material, Polygons

SCRIPT = Path(__file__).with_name("in_blender.py")


def decode_blend(path: Path, folder: DataFolder) -> DecodedScene:
    command, environment = blender_command(find_blender("reads .blend files", "export a .glb"), SCRIPT)
    limits = {what: COUNTS[what] for what in ("nodes", "vertices", "faces")}
    found = run_watched(path, command, environment, (str(folder.anchor), limits))
    for what, count in found["counts"].items():
        check_count(str(path), count, what)
    for library in map(Path, found["libraries"]):
        if not (folder.holds(library) and library.is_file()):
            raise InputError(
                f"{path} links to {library.name}, which is not in its folder. "
                "In Blender, choose File > External Data > Pack Linked Libraries, or export a .glb."
            )
    decoded, numbers = DecodedScene(str(path), "z", found["scale"]), dict[object, int]()
    for links, mesh, materials in found["things"]:
        parent = None
        for key, name, matrix in links:
            if key not in numbers:
                numbers[key] = decoded.place(name, parent, matrix)
            parent = numbers[key]
        decoded.placements[numbers[links[-1][0]]].meshes.append(
            (Polygons(*mesh), [Material(*look) for look in materials])
        )
    return decoded
