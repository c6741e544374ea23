"""How fast `render` writes all three images of a run at 640x480, and in how much memory.

python benchmarks/rendering.py RUN
"""

import argparse
import resource
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from tables import print_table

import chois_scene


def measured(run: Path, camera: str) -> list[str]:
    moments, began = [], perf_counter()
    with TemporaryDirectory() as out:
        chois_scene.render(run, out, camera=camera, progress=lambda *_: moments.append(perf_counter()))
    first, last, frames = moments[1], moments[-1], len(moments) - 1
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [camera, str(frames), f"{first - began:.1f}", f"{(frames - 1) / (last - first):.1f}", f"{peak_mb:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    heading = ["camera", "frames", "seconds to the first", "frames a second", "peak memory so far, MB"]
    print_table(heading, [measured(run, camera) for camera in ("fixed", "follow", "ego")])
