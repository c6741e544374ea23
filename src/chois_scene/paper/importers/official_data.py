"""The FullBodyManipulation data as clips: CHOIS's `processed_data`, or OMOMO's own."""

import json
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...geometry.transforms import from_rotvec, orthonormalise, rigid, to_quaternion_track
from ..paired_clips import Clip, Prop
from ..paired_folder import files_in, read_prop
from .sources import CHOIS_DATA, OMOMO, Sources, laid_out_as

TOKENS = "omomo_text_anno_txt_data"
SEQUENCES = tuple(f"{part}_diffusion_manip_seq_joints24.p" for part in ("train", "test"))
CAPTIONS, CAPTIONS_ZIP = "omomo_text_anno_json_data", "omomo_text_anno.zip"
IN_TWO_PARTS = ("mop", "vacuum")
"""Left out, as in the paper."""


def read_official(sources: Sources) -> Iterator[Clip]:
    geometry = sources.find("rest_object_geo")
    origin = CHOIS_DATA if geometry else OMOMO
    files, captions = [sources.need(name, origin) for name in SEQUENCES], _captions(sources)
    scans = geometry or sources.need("captured_objects", origin)
    labels, tokens = map(sources.find, ("contact_labels_w_semantics_npy_files", TOKENS))
    props = dict[str, tuple[Prop, Array]]()
    for file in files:
        sequences = sources.unpickled(file)
        with laid_out_as(file, "a file of FullBodyManipulation's sequences"):
            for entry in sequences.values():
                name = Path(entry["seq_name"]).name
                if (kind := name.split("_")[1]) in IN_TWO_PARTS or name not in captions:
                    continue
                if kind not in props:
                    props[kind] = _at_rest(kind, scans) if geometry else _as_scanned(kind, scans, entry)
                yield _clip(name, entry, *props[kind], captions[name], _contacts(labels, name), tokens_of(tokens, name))


def _captions(sources: Sources) -> dict[str, str]:
    zipped = None if sources.find(CAPTIONS) else sources.find(CAPTIONS_ZIP)
    place = zipped or sources.need(CAPTIONS, f"{CHOIS_DATA}, and as {CAPTIONS_ZIP} in OMOMO's repository")
    with laid_out_as(place, "the captions"):
        if zipped is None:
            texts = [path.read_bytes() for path in files_in(place, ".json")]
        elif not zipfile.is_zipfile(zipped):
            raise ValueError("it is not a whole zip file.")
        else:
            with zipfile.ZipFile(zipped) as archive:
                texts = [archive.read(name) for name in archive.namelist() if Path(name).match("[!.]*.json")]
        return {name: str(caption) for text in texts for name, caption in json.loads(text).items()}


def _at_rest(kind: str, folder: Path) -> tuple[Prop, Array]:
    """The object, and how its scan is turned in it."""
    prop = read_prop(kind, folder / f"{kind}.ply")
    with laid_out_as(folder / f"{kind}.json", f"an object's rest pose from {CHOIS_DATA}"):
        return prop, np.reshape(json.loads((folder / f"{kind}.json").read_bytes())["rest_pose_ori_obj_rot"], (3, 3))


def _as_scanned(kind: str, folder: Path, entry: dict[str, Any]) -> tuple[Prop, Array]:
    """At the scale of its first sequence."""
    scan = read_prop(kind, folder / f"{kind}_cleaned_simplified.obj").part
    scan.vertices = np.median(entry["obj_scale"]) * (scan.vertices - scan.vertices.mean(axis=0))
    return Prop(kind, scan), np.eye(3)


def _clip(
    name: str, entry: dict[str, Any], prop: Prop, rest: Array, caption: str, contacts: Array | None, tokens: str | None
) -> Clip:
    array = cache(lambda key: np.asarray(entry[key], float))
    frames, shift = len(array("trans")), array("trans2joint").reshape(3)
    rotvecs = np.hstack([array("root_orient"), array("pose_body").reshape(frames, -1)])
    turns = orthonormalise(array("obj_rot") @ rest.T)
    return Clip(
        name,
        prop,
        caption,
        pelvis=array("trans") - shift,
        rotations=to_quaternion_track(from_rotvec(rotvecs.reshape(frames, sk.BODY_JOINTS, 3))),
        rest_offsets=array("rest_offsets").reshape(-1, 3),
        object_poses=rigid(turns, array("obj_com_pos") - turns @ np.mean(prop.part.vertices, axis=0)),
        contacts=contacts,
        tokens=tokens,
        betas=array("betas").ravel(),
        gender=np.asarray(entry["gender"]).astype(str).item(),
        trans2joint=shift,
    )


def _contacts(folder: Path | None, name: str) -> Array | None:
    return np.load(path) if folder and (path := folder / f"{name}.npy").exists() else None


def tokens_of(folder: Path | None, name: str) -> str | None:
    return path.read_text("utf-8").split("#")[1] if folder and (path := folder / f"{name}.txt").exists() else None
