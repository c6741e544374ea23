"""`--character FILE`: a rigged GLB, glTF, VRM or FBX. A run names the file, and opens it again to draw its person."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..blender import find_blender, run_blender
from ..body import skeleton as sk
from ..body.body import Body, CharacterFile, Shaping
from ..body.smplx_body import CHARACTER_SUFFIXES, SAME_BONES_M, body_again, found_again
from ..core.steps import HEIGHTS_M
from ..errors import DAMAGE, InputError
from ..paths import PathLike, user_path
from ..scenes.readers.gltf.whole import opened
from ..scenes.readers.limits import check_file
from .bone_names import read_table
from .character import Character

SCRIPT = Path(__file__).with_name("fbx_in_blender.py")
STRETCH = 0.12
"""A character that is this share shorter or taller than anyone can be is still planned for, as the nearest who can."""


def chosen_character(file: PathLike, bones: PathLike | None, height_m: float | None) -> CharacterFile:
    """With `height_m`, it is scaled to be that tall."""
    path, table = user_path(file).absolute(), tuple(sorted(read_table(user_path(bones)).items())) if bones else ()
    body = character_in(path, table).body
    tall = float(body.vertices[:, 1].max())
    scale = height_m / tall if height_m else 1.0
    planned_m = round(float(np.clip(scale * body.skeleton.height_m, *HEIGHTS_M)), 3)
    if abs(scale * body.skeleton.height_m / planned_m - 1) > STRETCH:
        raise InputError(
            f"The character {path} is {scale * tall:.3g} m tall, with the shoulders of a person of "
            f"{scale * body.skeleton.height_m:.3g} m, and a person can be {HEIGHTS_M[0]} to {HEIGHTS_M[1]}. "
            "Scale it with --height."
        )
    x, y, z = (scale * body.skeleton.offsets[sk.PELVIS]).tolist()
    return CharacterFile(str(path), (), "neutral", planned_m, (x, y, z), table, scale)


def own_body(shaping: Shaping, skeleton: sk.Skeleton | None = None) -> Body:
    """The user's character or SMPL-X body. Raises `InputError` if its file has gone, or has another `skeleton`."""
    if not isinstance(shaping, CharacterFile):
        return body_again(shaping, skeleton)
    body = _scaled(character_of(shaping), shaping)
    if skeleton and np.abs(body.skeleton.offsets - skeleton.offsets).max() > SAME_BONES_M:
        raise InputError(f"{shaping.file} is not the character that the run used: its bones differ. Put that one back.")
    return body


def character_of(named: CharacterFile) -> Character:
    return character_in(found_again(Path(named.file), "character"), named.bones)


@lru_cache(maxsize=4)
def _scaled(character: Character, named: CharacterFile) -> Body:
    body = character.body.resized(named.scale * character.body.skeleton.height_m)
    return replace(body, skeleton=replace(body.skeleton, height_m=named.height_m), shaping=named)


def character_in(path: Path, table: tuple[tuple[str, str], ...]) -> Character:
    if path.suffix.lower() not in CHARACTER_SUFFIXES or not path.is_file():
        what = "is not a file of a known kind" if path.exists() else "does not exist"
        raise InputError(f"The character {path} {what}. Give a rigged {', '.join(CHARACTER_SUFFIXES)} file.")
    check_file(path)
    return _read(path, table, (path.stat().st_mtime_ns, path.stat().st_size))


@lru_cache(maxsize=4)
def _read(path: Path, table: tuple[tuple[str, str], ...], _version: object) -> Character:
    try:
        if path.suffix.lower() != ".fbx":
            return Character.of(opened(path), dict(table))
        with TemporaryDirectory() as folder:
            run_blender(
                find_blender("reads an .fbx character", "give a .glb"), SCRIPT, path, glb := Path(folder, "rig.glb")
            )
            return Character.of(opened(glb), dict(table))
    except InputError as error:
        raise InputError(f"The character {path} cannot be used: {str(error).rstrip('.')}.") from error
    except DAMAGE as error:
        raise InputError(f"The character {path} is damaged ({type(error).__name__}: {error}).") from error
