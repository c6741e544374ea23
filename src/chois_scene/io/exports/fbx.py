"""`.fbx`: the glTF animation, converted by Blender."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ...blender import SETTING, find_blender, run_blender
from ...errors import InputError
from ...progress import Report
from ..runs.replay import Replay
from .glb import glb_of
from .options import ExportOptions

SCRIPT = Path(__file__).with_name("in_blender.py")


def write_fbx(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    blender = find_blender("writes .fbx files", "export a .glb or a .bvh")
    with TemporaryDirectory() as folder:
        (glb := Path(folder, "take.glb")).write_bytes(glb_of(replay, options, t_pose=True))
        progress("Converting in Blender", 0, 1)
        run_blender(blender, SCRIPT, glb, path.absolute(), int(options.fps or replay.tracks.fps))
    if not path.is_file():
        raise InputError(f"{blender} wrote no .fbx. Set {SETTING} to Blender's own program.")
