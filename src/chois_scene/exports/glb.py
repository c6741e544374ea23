"""`.glb`: a run as one glTF animation."""

from pathlib import Path

from ..pipeline.replay import Replay
from ..progress import Report
from ..runs.export_options import ExportOptions
from ..runs.gltf import animation_glb


def write_glb(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    path.write_bytes(animation_glb(replay.scene, replay.body, replay.tracks))
