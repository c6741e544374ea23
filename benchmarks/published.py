"""The speed baseline: one window of the published network and its 1,000 steps, with its guidance.

    python benchmarks/published.py [--threads 2] [--repeats 3]

The weights and the caption's features are random, which changes nothing of the time.
"""

import argparse
import statistics
import time

import torch
from tables import print_table

from chois_scene.body.body import bundled_body
from chois_scene.interaction.sampling import PAPER_TERMS
from chois_scene.paper.model.bps import basis_point_set
from chois_scene.paper.model.diffusion import STEPS, sample_window
from chois_scene.paper.model.guidance import Guidance
from chois_scene.paper.model.layout import CHANNELS
from chois_scene.paper.model.network import Network, NetworkConfig, Told
from chois_scene.paper.task import PAPER_JOINTS, TASK_FRAMES

VERTICES = 20_000


def window_seconds() -> float:
    torch.manual_seed(0)
    network, vertices = Network(NetworkConfig()).eval(), torch.rand(VERTICES, 3) - 0.5
    motion, text = torch.zeros(1, TASK_FRAMES, CHANNELS), torch.randn(1, network.config.text_width)
    offsets, began = torch.tensor(bundled_body().skeleton.offsets[PAPER_JOINTS]).float(), time.perf_counter()
    told = Told(motion, torch.ones(1, TASK_FRAMES, dtype=torch.bool), basis_point_set(vertices)[None], text)
    guide = Guidance(network.scale, offsets, vertices, PAPER_TERMS)
    sample_window(network, told, motion[0, :0], torch.Generator(), STEPS, guide, lambda: None)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    seconds = statistics.median(window_seconds() for _ in range(args.repeats))
    print_table(
        ["threads", "s a window", "frames a second"],
        [[str(args.threads), f"{seconds:.1f}", f"{TASK_FRAMES / seconds:.2f}"]],
    )


if __name__ == "__main__":
    main()
