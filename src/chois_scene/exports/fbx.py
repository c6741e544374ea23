"""`.fbx`: the glTF animation, converted by Blender."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from ..paths import user_path
from ..pipeline.replay import Replay
from ..progress import Report
from ..runs.export_options import ExportOptions
from .glb import glb_of

SCRIPT = Path(__file__).with_name("in_blender.py")
SETTING = "CHOIS_SCENE_BLENDER"


def write_fbx(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    blender = find_blender()
    with TemporaryDirectory() as folder:
        (glb := Path(folder, "take.glb")).write_bytes(glb_of(replay, options, t_pose=True))
        progress("Converting in Blender", 0, 1)
        run_blender(blender, SCRIPT, glb, path.absolute(), int(options.fps or replay.tracks.fps))
    if not path.is_file():
        raise InputError(f"{blender} wrote no .fbx. Set {SETTING} to Blender's own program.")


def find_blender() -> str:
    given = os.environ.get(SETTING)
    if found := shutil.which(user_path(given or "blender")):
        return found
    lack = f"{SETTING} is {given!r}, which is no program" if given else "there is no `blender` on the PATH"
    raise InputError(
        f"Blender writes .fbx files, and {lack}. Install Blender 3.4 or later and give its path in {SETTING}, "
        "or export a .glb or a .bvh."
    )


def run_blender(blender: str, script: Path, *arguments: object) -> None:
    command = [blender, "--background", "--factory-startup", "--python-exit-code", "1", "--python", str(script), "--"]
    # A Linux distribution's Blender takes the first Python on the PATH for its own, even a virtual environment's.
    environment = os.environ | {"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])}
    try:
        ended = subprocess.run([*command, *map(str, arguments)], env=environment, capture_output=True, input=b"")
    except OSError as error:
        raise InputError(f"Cannot start {blender}: {error.strerror}.") from error
    if ended.returncode:
        lines = (ended.stdout + ended.stderr).decode(errors="replace").strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in reversed(lines) if "Error: " in line[1:]), lines[-1])
        raise InputError(f"{blender} failed with exit code {ended.returncode}: {cause}")
