"""A folder of paired data: `data.json`, `clips/*.npz` and `objects/*.ply`. `docs/paper.md` describes it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..core.steps import HEIGHTS_M
from ..errors import InputError, check_format, damage_reported, prefixed
from ..io.runs.stored import write_json
from .paired_clips import Clip, Prop

FORMAT = 1
HEADER = "data.json"
SPLITS = ("subjects", "fifth", "none")
TEST_SUBJECTS = ("sub16_", "sub17_")
SHAPES = {
    "pelvis": (None, 3),
    "rotations": (None, 22, 4),
    "rest_offsets": (24, 3),
    "object_poses": (None, 4, 4),
    "contacts": (None, 4),
    "trans2joint": (3,),
}
"""None stands for the number of frames."""
LARGEST_OBJECT_M = 5.0


@dataclass(frozen=True)
class PairedData:
    folder: Path
    training: list[str]
    held_out: list[str]

    @classmethod
    def read(cls, folder: Path) -> "PairedData":
        with damage_reported(f"{folder / HEADER} is not plain JSON with `format` and a list `held_out`"):
            header = json.loads((folder / HEADER).read_bytes())
            check_format(folder, int(header["format"]), FORMAT, "data")
            listed = dict.fromkeys(name.removesuffix(".npz") for name in [*header["held_out"]])
        names = [path.stem for path in files_in(folder / "clips", ".npz")]
        if missing := sorted(listed.keys() - names):
            raise InputError(f"{folder / HEADER} holds out {missing[0]!r}, but there is no such file in clips/.")
        return cls(folder, [name for name in names if name not in listed], list(listed))

    def clips(self, names: Sequence[str], fewest_frames: int = 0) -> list[Clip]:
        @cache
        def prop(name: str) -> Prop:
            return read_prop(name, self.folder / "objects" / f"{name}.ply")

        clips = (_read_clip(self.folder / "clips" / f"{name}.npz", prop) for name in names)
        return [clip for clip in clips if len(clip) >= fewest_frames]

    @property
    def digest(self) -> str:
        """Of the training clips and the objects."""
        digest = hashlib.sha256()
        clips = (self.folder / "clips" / f"{name}.npz" for name in self.training)
        for path in (*clips, *files_in(self.folder / "objects", ".ply")):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]


def is_paired(folder: Path) -> bool:
    return os.path.isfile(folder / HEADER) and os.path.isdir(folder / "clips")  # noqa: PTH112, PTH113 (they raise nothing)


def files_in(folder: Path, suffix: str) -> list[Path]:
    """By name, and without the hidden ones that copying from a Mac leaves."""
    return sorted(folder.glob(f"[!.]*{suffix}"))


def held_out(names: Sequence[str], split: str | None) -> list[str]:
    """By default the paper's test subjects, or every fifth clip where they are not there."""
    subjects = [name for name in names if name.startswith(TEST_SUBJECTS)]
    if split == "subjects" and not subjects:
        raise InputError("No clip is of the paper's test subjects, 16 and 17. Use --hold-out fifth.")
    fifth = sorted(names)[4::5]
    return {"subjects": subjects, "fifth": fifth, "none": [], None: subjects or fifth}[split]


def write_data(folder: Path, clips: Iterable[Clip], split: str | None) -> dict[str, Any]:
    """Returns what was written, in numbers."""
    names, props = [], dict[str, Prop]()
    for name in ("clips", "objects"):
        (folder / name).mkdir()
    for clip in clips:
        with prefixed(f"The clip {clip.name}"):
            check_clip(clip)
        arrays = {one.name: value for one in fields(Clip)[2:] if (value := getattr(clip, one.name)) is not None}
        arrays |= {name: arrays[name].astype(np.float32) for name in SHAPES.keys() & arrays.keys()}
        np.savez(folder / "clips" / f"{clip.name}.npz", allow_pickle=False, object=clip.prop.name, **arrays)
        names.append(clip.name)
        props[clip.prop.name] = clip.prop
    if not names:
        raise InputError("There is no clip with a caption and a rigid object to import.")
    for name, prop in props.items():
        prop.part.export(folder / "objects" / f"{name}.ply")
    tested = held_out(names, split)
    write_json(folder / HEADER, {"format": FORMAT, "held_out": tested})
    return {"clips": len(names), "held_out": len(tested), "objects": len(props)}


def read_prop(name: str, path: Path) -> Prop:
    if not path.is_file():
        raise InputError(f"There is no file {path} for the object {name!r}.")
    try:
        part = trimesh.load(path, process=False, force="mesh" if path.suffix == ".obj" else None)
    except Exception as error:  # each of trimesh's readers fails in its own way
        raise InputError(f"{path} cannot be read as a mesh ({type(error).__name__}: {error}).") from error
    if not isinstance(part, trimesh.Trimesh | trimesh.PointCloud) or not len(part.vertices):
        raise InputError(f"{path} has no vertices.")
    bare = trimesh.Trimesh(part.vertices, part.faces, process=False) if isinstance(part, trimesh.Trimesh) else part
    return Prop(name, bare)


def check_clip(clip: Clip) -> None:
    for name, shape in SHAPES.items():
        array, wanted = getattr(clip, name), tuple(size or len(np.atleast_1d(clip.pelvis)) for size in shape)
        if array is not None and (array.shape != wanted or array.dtype.kind not in "biuf" or not array.size):
            raise InputError(f"`{name}` has the shape {array.shape}, and should be numbers of the shape {wanted}.")
        if array is not None and not np.isfinite(array).all():
            raise InputError(f"`{name}` has values that are not finite.")
    turns = clip.object_poses[:, :3, :3]
    if np.abs(np.linalg.norm(clip.rotations, axis=2) - 1).max() > 0.01:
        raise InputError("`rotations` are not unit quaternions.")
    if np.abs(clip.object_poses[:, 3] - [0, 0, 0, 1]).max() > 1e-4:
        raise InputError("The last row of `object_poses` is not 0, 0, 0, 1. Are the matrices transposed?")
    if np.abs(turns @ turns.mT - np.eye(3)).max() > 0.01 or np.linalg.det(turns).min() < 0:
        raise InputError("`object_poses` scale or mirror the object. Put its scale into its mesh.")
    if not 0.5 * HEIGHTS_M[0] < (height := clip.skeleton.height_m) < 1.3 * HEIGHTS_M[1]:
        raise InputError(f"`rest_offsets` give a person of {height:.3g} m. They should be in metres, with y up.")
    if abs(clip.skeleton.toe_height_m) > 0.5:
        raise InputError("The person does not begin on the floor. The world should be in metres, with z up from it.")
    if not np.ptp(clip.prop.part.vertices, axis=0).max() < LARGEST_OBJECT_M:
        raise InputError(f"The object {clip.prop.name!r} is over {LARGEST_OBJECT_M:g} m long. It should be in metres.")


def _read_clip(path: Path, prop: Callable[[str], Prop]) -> Clip:
    with prefixed(str(path)):
        with damage_reported("it is not a clip as docs/paper.md describes"):
            with np.load(path) as stored:
                arrays = {one.name: stored[one.name] for one in fields(Clip)[2:] if one.name in stored}
                name = str(stored["object"].astype(str).item())
            texts = {key: arrays[key].astype(str).item() for key in ("caption", "tokens", "gender") if key in arrays}
            clip = Clip(path.stem, prop(name), **arrays | texts)
        check_clip(clip)
    return clip
