"""One run's sensor data: its header, ids and labels, and a folder for each camera."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, check_format, damage_reported
from ..io.destination import explained
from ..io.exports.labels import labels_of
from ..io.runs.replay import load_replay
from ..io.runs.stored import TRACKS, write_json
from ..io.runs.stored_scene import SceneKey
from ..paths import PathLike, replacing
from ..progress import Report
from ..scenes.scene import Scene
from .camera_choice import CameraChoice
from .camera_folder import is_finished, write_camera
from .camera_track import FORMAT
from .stage import Stage

HEADER, INSTANCES, LABELS = "render.json", "instances.json", "labels.json"


@dataclass(frozen=True)
class RenderConfig:
    cameras: tuple[CameraChoice, ...]
    size: tuple[int, int] | None
    every: int
    scene: PathLike | None
    overwrite: bool

    def to_json(self) -> dict[str, Any]:
        cameras = [camera.to_json() for camera in self.cameras]
        return {"format": FORMAT, "cameras": cameras, "size": self.size and list(self.size), "every": self.every}


def render_run(run: Path, out: Path, config: RenderConfig, read: Callable[[SceneKey], Scene], report: Report) -> None:
    """Goes on with whatever the same command left in `out`."""
    replay, folders = load_replay(run, config.scene, read), [out / f"cam{k}" for k in range(len(config.cameras))]
    header = config.to_json() | {"motion_sha256": hashlib.sha256((run / TRACKS).read_bytes()).hexdigest()}
    resumed = resumes(out, header, config.overwrite)
    if resumed and all(map(is_finished, folders)):
        return
    report("Reading the scene", 0, 1)
    stage = Stage.of(replay)
    tracks = [camera.track(stage, replay, config.size, config.every) for camera in config.cameras]
    with explained(out):
        if not resumed:
            for old in (path for path in out.glob("cam*") if path.name[3:].isdecimal()):
                shutil.rmtree(old)
            write_header(out, header)
        write_json(out / INSTANCES, dict(stage.ids))
        write_json(out / LABELS, labels_of(replay))
        for folder, track in zip(folders, tracks):
            for done in () if is_finished(folder) else write_camera(folder, stage, track):
                report(f"Rendering {folder.name}", done, len(track.frames))


def resumes(out: Path, header: dict[str, Any], overwrite: bool) -> bool:
    """Whether `out` holds work on the same. Raises `InputError` if it holds anything that may not be replaced."""
    with explained(out):
        if not (out / HEADER).is_file():
            if out.exists() and any(path.name != f"{HEADER}.partial" for path in out.iterdir()):
                raise InputError(f"{out} already exists, with other files and no {HEADER}. Choose another --out.")
            return False
    if overwrite:
        return False
    with damage_reported(f"{out / HEADER} is damaged", "Add --overwrite to render again."):
        stored = json.loads((out / HEADER).read_bytes())
        check_format(out / HEADER, stored["format"], FORMAT)
    if changed := [key for key in header | stored if header.get(key) != stored.get(key)]:
        what = "another run" if "motion_sha256" in changed else f"other settings ({', '.join(changed)})"
        raise InputError(f"{out} was rendered from {what}. Choose another --out, or add --overwrite to replace it.")
    return True


def write_header(out: Path, header: dict[str, Any]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with replacing(out / HEADER) as path:
        write_json(path, header)
