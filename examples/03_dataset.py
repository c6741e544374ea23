"""A batch's clean runs as a PyTorch data set of windows, split by scene.

chois-scene populate apartment:1 apartment:2 apartment:3 --count 30 --out data
python examples/03_dataset.py data
"""

import json
import sys
from pathlib import Path

import torch
from torch.utils.data import DataLoader, Dataset

import chois_scene

FRAMES = 120


class Windows(Dataset):
    """Each item is 4 s of one run: the joints, the pose of the object in hand (or zeros), and the sentence."""

    def __init__(self, batch: Path, jobs: list[dict]) -> None:
        self.windows = []
        for job in jobs:
            frames = len(chois_scene.load_run(batch / job["folder"]).motion.joints)
            self.windows += [(batch / job["folder"], first) for first in range(0, frames - FRAMES + 1, FRAMES)]

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int) -> dict:
        folder, first = self.windows[index]
        run, frames = chois_scene.load_run(folder), slice(first, first + FRAMES)
        held, poses = (torch.as_tensor(track[frames]) for track in (run.motion.held_object, run.motion.object_poses))
        in_hand = torch.zeros(FRAMES, 4, 4)
        in_hand[held >= 0] = poses[held >= 0, held[held >= 0]]
        joints = torch.as_tensor(run.motion.joints[frames])
        return {"joints": joints, "object": in_hand, "text": run.record["instruction"]}


def split(batch: Path) -> tuple[Windows, Windows]:
    """Every fifth scene is held out, so that no room is in both parts."""
    jobs = [json.loads(line) for line in (batch / "index.jsonl").read_text().splitlines()]
    clean = sorted((job for job in jobs if job["outcome"] == "passed"), key=lambda job: job["job"])
    held_out = sorted({job["scene"] for job in clean})[1::5]
    train, test = ([job for job in clean if (job["scene"] in held_out) == side] for side in (False, True))
    return Windows(batch, train), Windows(batch, test)


if __name__ == "__main__":
    train, test = split(Path(sys.argv[1]))
    print(f"{len(train)} windows to train on, {len(test)} held out")
    windows = next(iter(DataLoader(train, batch_size=8, shuffle=True)))
    print(windows["joints"].shape, windows["object"].shape, windows["text"][0])
