"""How soon a typed instruction plays in the viewer, in the server's processor time on one thread.

    python benchmarks/directing.py [--scene FILE] [INSTRUCTION]...

Each is the first of a new process, and comes once that has warmed up, as it has by the time that a sentence is typed.
The time runs from Enter until the take is handed to the page. No browser is open, so drawing is not counted.
"""

import argparse
import os
import time
from collections.abc import Sequence
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tables import print_table

from chois_scene.process import tune_process

INSTRUCTIONS = "pull the lamp near the shelf", "put the box on the table", "sit on the sofa", "walk to the bed"


def seconds(scene: str, instruction: str) -> tuple[float, float, float]:
    """Of the take, of warming up, and until it plays."""
    os.environ["OMP_NUM_THREADS"] = "1"
    tune_process()  # as the command does
    from chois_scene.options import GenerationConfig, Options
    from chois_scene.paper.model.loading import load_model
    from chois_scene.pipeline.session import Session
    from chois_scene.scenes.loading import load_scene
    from chois_scene.viewer.instruction_panel import InstructionPanel
    from chois_scene.viewer.player import Player
    from chois_scene.viewer.server import ANY_PORT, serving

    with TemporaryDirectory() as scratch, serving(ANY_PORT) as server:
        session = Session(load_scene(scene), Options(), GenerationConfig(), load_model(None, None), Path(scratch))
        began, player = time.process_time(), Player(server)
        panel = InstructionPanel(player, session, Path(scratch))
        panel._queue._closed = True  # so that its thread ends once it has warmed up
        panel._queue._worker.join()
        warm = time.process_time()
        panel._direct(instruction, None)
        return len(session.replays[-1].poses) / 30, warm - began, time.process_time() - warm


def each_anew(scene: str, instructions: Sequence[str]) -> list[tuple[float, float, float]]:
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return pool.starmap(seconds, [(scene, one) for one in instructions], chunksize=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("instructions", nargs="*", default=INSTRUCTIONS)
    parser.add_argument("--scene", default="apartment")
    args = parser.parse_args()
    measured = zip(args.instructions, each_anew(args.scene, args.instructions))
    rows = [[instruction, *(f"{one:.1f}" for one in figures)] for instruction, figures in measured]
    print_table(["instruction", "take, s", "warming up, s", "until it plays, s"], rows)
