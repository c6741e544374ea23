"""How a run grows from 5 steps to 50, and whether its motion drifts: one round of five steps is repeated.

python benchmarks/errands.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tables import print_table

from chois_scene import load_run

ROUND = (
    "carry the box to the sofa, pull the lamp to the shelf, put the box on the table, pull the lamp to the tv, "
    "walk to the bed"
)
ROUNDS = (1, 2, 5, 10)
MEASURES = ("foot_slip_cm_s", "jerk_m_s3", "hand_gap_cm", "waypoint_error_cm")


def main() -> None:
    rows, before = [], None
    with tempfile.TemporaryDirectory() as scratch:
        for rounds in ROUNDS:
            out, steps = Path(scratch) / str(rounds), 5 * rounds
            command = [sys.executable, "-m", "chois_scene", "run", ". ".join([ROUND] * rounds), "--out", out, "--json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                record = json.load(process.stdout)
                usage = os.wait4(process.pid, 0)[2]
            seconds, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
            more = "" if before is None else f"{(peak_mb - before[1]) / (steps - before[0]):.1f}"
            length = (record["steps"][-1]["first_frame"] + record["steps"][-1]["frames"]) / 30
            figures = f"{length:.0f}", f"{seconds / steps:.1f}", f"{peak_mb:.0f}", more
            rows.append([str(steps), *figures, str(record["takes"]), str(record["passed"])])
            before = steps, peak_mb
        print_table(["steps", "motion, s", "CPU s a step", "peak MB", "more MB a step", "takes", "passed"], rows)

        motion, by_step, rows = load_run(out).motion, record["metrics"]["by_step"], []
        for first in range(0, steps, 10):
            sampled = [step["after_sampling"] for step in by_step[first : first + 10]]
            means = [np.mean([step[name] for step in sampled if name in step]) for name in MEASURES]
            walking = (motion.step // 10 == first // 10) & (motion.phase == 0)
            pelvis_cm = 100 * motion.joints[walking, 0, 2].mean()
            rows.append([f"{first + 1} to {first + 10}", *(f"{figure:.2f}" for figure in (*means, pelvis_cm))])
        print_table(["steps, before clean-up", *(f"`{name}`" for name in MEASURES), "pelvis height, cm"], rows)


if __name__ == "__main__":
    main()
