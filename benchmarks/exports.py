"""What each export of a run costs, through the command line, from its start to its end.

    python benchmarks/exports.py [RUN] [--only .mp4]

Without a run, it makes the headline's. CPU time includes ffmpeg's and Blender's. Without Blender, `.fbx` is left out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

import chois_scene

SUFFIXES = (".mp4", ".gif", ".png", ".glb", ".bvh", ".fbx")


def cost(run: Path, file: Path) -> list[str]:
    began, command = time.perf_counter(), [sys.executable, "-m", "chois_scene", "export", str(run), str(file)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        return []
    figures = time.perf_counter() - began, usage.ru_utime + usage.ru_stime, file.stat().st_size / 1e6
    return [f"`{file.suffix}`", *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", choices=SUFFIXES, default=SUFFIXES)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = given.run or chois_scene.run("pull the lamp near the shelf", out=Path(scratch, "run")).folder
        rows = [cost(run, Path(scratch, f"take{suffix}")) for suffix in given.only]
    print_table(["format", "s", "CPU s", "MB"], [row for row in rows if row])


if __name__ == "__main__":
    main()
