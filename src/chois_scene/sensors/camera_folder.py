"""One camera's folder, written frame by frame, so that it can be resumed and needs no more memory for a longer run."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from PIL import Image

from ..paths import replacing
from ..rendering.threads import on_threads
from . import coco
from .camera_track import FORMAT, CameraTrack
from .images import Sensor
from .stage import Stage

CAMERA, ANNOTATIONS, JOURNAL = "camera.json", "annotations.json", "annotations.journal"
"""The journal has a line of annotations for each finished frame, until all are joined."""
IMAGES = ("rgb", "depth", "instance")
FARTHEST_MM = 2**16 - 1


def is_finished(folder: Path) -> bool:
    return (folder / ANNOTATIONS).is_file()


def write_camera(folder: Path, stage: Stage, track: CameraTrack) -> Iterator[int]:
    """Yields how many frames are done, as it goes on from those that an earlier try finished."""
    for name in IMAGES:
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / CAMERA).write_text(json.dumps(track.to_json()), "ascii")
    sensor = Sensor(stage, track)

    def write_frame(index: int) -> str:
        images = sensor.images(index)
        depth_mm = np.rint(1000 * images.depth)
        depth_mm = np.where(depth_mm <= FARTHEST_MM, depth_mm, 0).astype(np.uint16)
        for name, pixels in zip(IMAGES, (images.colour, depth_mm, images.ids)):
            Image.fromarray(pixels).save(folder / _file(name, track.frames[index]), compress_level=1)
        return json.dumps(list(coco.annotations(images, stage, track, index)), separators=(",", ":"))

    with (folder / JOURNAL).open("a+b") as journal:
        journal.seek(0)
        whole = [len(line) for line in journal if line.endswith(b"\n")]
        journal.truncate(sum(whole))
        left = range(len(whole), len(track.frames))
        lines = chain(map(write_frame, left[:1]), on_threads(write_frame, [(index,) for index in left[1:]]))
        for index, line in zip(left, lines):
            journal.write(f"{line}\n".encode())
            journal.flush()
            yield index + 1
    _join(folder, stage, track)


def _file(kind: str, frame: int) -> str:
    return f"{kind}/{frame:06d}.png"


def _join(folder: Path, stage: Stage, track: CameraTrack) -> None:
    width, height = track.size
    images = [{"id": k, "file_name": _file("rgb", k), "width": width, "height": height} for k in track.frames.tolist()]
    head: dict[str, Any] = {"info": {"format": FORMAT}, "images": images}
    head["categories"] = coco.categories(stage.kinds.values())
    with (
        replacing(folder / ANNOTATIONS) as path,
        path.open("w", encoding="ascii") as file,
        (folder / JOURNAL).open(encoding="ascii") as journal,
    ):
        file.write(json.dumps(head).removesuffix("}") + ', "annotations": [')
        _write_joined(file, filter(None, (line.strip()[1:-1] for line in journal)))
        file.write("]}\n")
    (folder / JOURNAL).unlink()


def _write_joined(file: TextIO, pieces: Iterable[str]) -> None:
    for number, piece in enumerate(pieces):
        file.write(f",\n{piece}" if number else piece)
