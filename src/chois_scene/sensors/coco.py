"""A frame's masks and keypoints as COCO annotations."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from jaxtyping import Float, Int, UInt16
from numpy import ndarray as Array

from ..geometry.transforms import transform
from ..scenes.scene import PERSON
from . import keypoints
from .camera_track import CameraTrack
from .images import Images
from .stage import MOST_IDS, Stage

OUTSIDE, HIDDEN, VISIBLE = 0, 1, 2


def category_id(kind: str) -> int:
    """The same in every scene, so that the files of many runs can be joined. A person is 1, as in COCO."""
    return 1 if kind == PERSON else 1000 + zlib.crc32(kind.encode(errors="replace")) % 10**8


def categories(kinds: Iterable[str]) -> list[dict[str, Any]]:
    person = {"keypoints": keypoints.NAMES, "skeleton": keypoints.LIMBS}
    return [
        {"id": category_id(kind), "name": kind, **(person if kind == PERSON else {})}
        for kind in sorted(set(kinds), key=category_id)
    ]


def annotations(images: Images, stage: Stage, track: CameraTrack, index: int) -> Iterator[dict[str, Any]]:
    """One for each instance that shows."""
    frame = int(track.frames[index])
    for number, mask in _masks(images.ids):
        own = {"id": frame * (MOST_IDS + 1) + number, "image_id": frame, "instance_id": number, "iscrowd": 0}
        own |= {"category_id": category_id(stage.kinds[number]), "num_keypoints": 0, **mask}
        if actor := stage.actors.get(number):
            seen = transform(np.linalg.inv(track.world_from_camera[index]), actor.keypoints[frame])
            own |= _keypoints(seen, track, images, number)
        yield own


def _masks(ids: UInt16[Array, "rows columns"]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each id's box, area and run-length code, from one pass down the columns."""
    height, flat = len(ids), ids.T.ravel()
    changes = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [flat.size]])
    values = flat[changes[:-1]]
    for number in np.unique(values[values > 0]).tolist():
        starts, stops = changes[:-1][values == number], changes[1:][values == number]
        (left, top), (right, bottom) = np.divmod(starts, height), np.divmod(stops - 1, height)
        top, bottom = (0, height - 1) if (left < right).any() else (top.min(), bottom.max())
        box = np.array([left[0], top, right[-1] - left[0] + 1, bottom - top + 1]).tolist()
        counts = np.trim_zeros(np.diff(np.column_stack([starts, stops]).ravel(), prepend=0, append=flat.size), "b")
        code = {"size": list(ids.shape), "counts": _compressed(counts)}
        yield number, {"bbox": box, "area": int((stops - starts).sum()), "segmentation": code}


def _compressed(counts: Int[Array, "runs"]) -> str:
    """COCO's text: from the fourth, each count less the one before last, in signed groups of five bits, low first."""
    values = np.concatenate([counts[:3], counts[3:] - counts[1:-2]])[:, None] >> 5 * np.arange(6)
    more = (values >= 16) | (values < -16)
    used = np.column_stack([np.ones(len(more), bool), more[:, :-1]])
    return (48 + (values & 31) + 32 * more)[used].astype(np.uint8).tobytes().decode()


def _keypoints(seen: Float[Array, "17 3"], track: CameraTrack, images: Images, number: int) -> dict[str, Any]:
    """`seen` is in the camera's axes."""
    pixels = (seen @ track.K.T)[:, :2] / seen[:, 2:].clip(1e-6)
    inside = (seen[:, 2] > 0) & ((pixels > -0.5) & (pixels < np.subtract(track.size, 0.5))).all(axis=1)
    columns, rows = np.rint(pixels * inside[:, None]).astype(int).T
    in_front_m = seen[:, 2] - images.depth[rows, columns]
    visible = in_front_m < np.where(images.ids[rows, columns] == number, keypoints.FLESH_M, 0.0)
    flags = np.where(inside, np.where(visible, VISIBLE, HIDDEN), OUTSIDE).tolist()
    places = ((pixels + 0.5) * inside[:, None]).round(2).tolist()  # COCO counts from a pixel's corner
    return {
        "keypoints": [value for place, flag in zip(places, flags) for value in (*place, flag)],
        "num_keypoints": int(inside.sum()),
        "keypoints_3d": seen.round(4).tolist(),
    }
