"""Whole runs through the command line, each judged from its files by the independent checker.

python benchmarks/runs.py ../shared OUT [--only TEXT]
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from tables import print_table

from chois_scene import load_run

BASIC = [
    '"pull the lamp near the shelf"',
    '"put the box on the table"',
    '"carry the chair next to the sofa" --scene homes/2-bedroom-apartment.glb',
    '"push the box near the sofa" --add box --scene replica/apartment_0/semantic_cloud.ply',
]
RUNS = [
    *(f"{arguments} --seed {seed}" for arguments in BASIC for seed in (0, 1, 2)),
    '"pull the floor uplight near the bookcase" --scene homes/4-bedroom-house.glb',
    '"put the box under the table"',
    '"push the box between the sofa and the shelf"',
    '"move the lamp in front of the shelf"',
    '"move the bin behind the coffee table"',
    '"pull the lamp to the left of the shelf"',
    '"carry the stool to the right of the shelf"',
    '"turn the chair to face the counter"',
    '"walk to the bed" --start 6,2',
    '"push the box" --goal 3.5,2',
    '"carry the chair near the sofa" --scene replica_cad/configs/scenes/apt_0.scene_instance.json --planner navmesh',
    '"pull the chair near the sofa" --add furniture/zup_m/BlendSwap-CC-0_oakChair.ply',
    '"push the suitcase near the shelf" --add furniture/obj/suitcase.obj',
    '"carry the lamp near the shelf" --add furniture/kenney/lampRoundFloor.glb,height=1.6',
]


def judged(shared: Path, arguments: list[str], folder: Path) -> list[str]:
    scenes, began = shared / "data" / "scenes", time.perf_counter()
    command = [sys.executable, "-m", "chois_scene", "run", *arguments, "--out", str(folder), "--overwrite"]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=scenes, stdout=subprocess.DEVNULL).pid, 0)
    row = [
        str(os.waitstatus_to_exitcode(status)),
        f"{time.perf_counter() - began:.0f}",
        f"{usage.ru_maxrss / 1024:.0f}",
    ]
    if not folder.exists():
        return [*row, "", "", ""]
    home = [f"--scene={scenes / word}" for word in arguments if word.startswith("homes/")]
    for level in ("draft", "final"):
        check = [sys.executable, str(shared / "tools" / "check_run.py"), str(folder), "--level", level, *home]
        result = subprocess.run(check, capture_output=True, text=True)
        row.append("pass" if result.returncode == 0 else " ".join(re.findall(r"SHORT (\w+)", result.stdout)) or "error")
    moved = load_run(folder).record["metrics"]["after_cleanup"]
    return [*row, f"{moved['body_moved_cm']:.1f} / {moved['object_moved_cm']:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", default="", help="only the runs whose arguments hold this pattern")
    args = parser.parse_args()
    rows = [
        [f"`{line}`", *judged(args.shared.absolute(), shlex.split(line), args.out.absolute() / f"{number:02}")]
        for number, line in enumerate(RUNS)
        if re.search(args.only, line)
    ]
    print_table(["run", "exit", "s", "MB", "draft", "final", "clean-up moved body / object, cm"], rows)


if __name__ == "__main__":
    main()
