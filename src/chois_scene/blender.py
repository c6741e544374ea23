"""Finds Blender, and runs a script in it."""

import os
import shutil
import subprocess
from pathlib import Path

from .errors import InputError, MissingExtraError, how_it_ended
from .paths import user_path

SETTING = "CHOIS_SCENE_BLENDER"


def find_blender(job: str, otherwise: str) -> str:
    """The words are for the error: what Blender is needed for, and how to do without it."""
    given = os.environ.get(SETTING)
    if found := shutil.which(user_path(given or "blender")):
        return str(Path(found).absolute())
    lack = f"{SETTING} is {given!r}, which is no program" if given else "there is no `blender` on the PATH"
    raise MissingExtraError(
        f"Blender {job}, and {lack}. Install Blender 3.4 or later and give its path in {SETTING}, or {otherwise}."
    )


def blender_command(blender: str, script: Path) -> tuple[list[str], dict[str, str]]:
    """With the environment to run it in."""
    command = [blender, "--background", "--factory-startup", "--python-exit-code", "1", "--python", str(script), "--"]
    # A Linux distribution's Blender takes the first Python on the PATH for its own, even a virtual environment's.
    return command, os.environ | {"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])}


def run_blender(blender: str, script: Path, *arguments: object) -> None:
    command, environment = blender_command(blender, script)
    try:
        ended = subprocess.run([*command, *map(str, arguments)], env=environment, capture_output=True, input=b"")
    except OSError as error:
        raise InputError(f"Cannot start {blender}: {error.strerror}.") from error
    if ended.returncode:
        lines = (ended.stdout + ended.stderr).decode(errors="replace").strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in reversed(lines) if "Error: " in line[1:]), lines[-1])
        if ended.returncode < 0:
            raise InputError(f"{blender} failed: {how_it_ended(ended.returncode)}.")
        raise InputError(f"{blender} failed with exit code {ended.returncode}: {cause}")
