"""How long captured people take over a lift, and how much of the training set is captured motion.

    python benchmarks/lifts.py ../shared/data [--clips 200]

The first table is what `planning/tempo.py` draws its durations about.
"""

import argparse
from pathlib import Path

import numpy as np
from tables import print_table

from chois_scene.body.body import bundled_body
from chois_scene.body.skeleton import FPS
from chois_scene.data.captures import read_captures
from chois_scene.data.corpus import Corpus
from chois_scene.data.hindsight import dips
from chois_scene.data.retarget import retarget
from chois_scene.data.takes import CapturedTake, stoop_m

STILL_M_S, STANDING_M, AT_THE_BOTTOM_M, LITTLE_EDITED_M = 0.2, 0.02, 0.02, 0.1


def durations(take: CapturedTake) -> list[list[float]]:
    """For each bend to the floor, in seconds. Those of walking are NaN where the person does not walk."""
    stoop, rows = stoop_m(take.poses), []
    walks = np.linalg.norm(np.gradient(take.path[:, :2], axis=0), axis=1) * FPS > STILL_M_S
    for down, low, up in dips(take):
        bottom = np.flatnonzero(stoop[down : up + 1] > stoop[low] - AT_THE_BOTTOM_M)[[0, -1]] + down
        bent = np.flatnonzero(stoop < np.percentile(stoop, 30) + 2 * STANDING_M)
        first, last = bent[bent < down].max(initial=0), bent[bent > up].min(initial=len(take))
        before, after = np.flatnonzero(walks[first:low]) + first, np.flatnonzero(walks[low : last + 1]) + low
        arrives, leaves = before[-1] if len(before) else np.nan, after[0] if len(after) else np.nan
        rows.append(
            [bottom[0] - first, bottom[1] - bottom[0], last - bottom[1], bottom[0] - arrives, leaves - bottom[1]]
        )
    return (np.array(rows) / FPS).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--clips", type=int, default=200)
    args = parser.parse_args()
    takes = [take for one in read_captures(args.captures) if (take := retarget(one, bundled_body().skeleton))]
    table = np.array([row for take in takes if take.activity == "lifting" for row in durations(take)])
    names = "going down", "at the bottom", "coming up", "from the last walking to the bottom", "from there to walking"
    cells = (" / ".join(f"{x:.2f}" for x in np.nanpercentile(column, [10, 50, 90])) for column in table.T)
    print_table(
        [f"{len(table)} captured lifts", "10th / 50th / 90th percentile, s"], list(map(list, zip(names, cells)))
    )
    corpus = Corpus(takes)
    clips = (corpus.clip(0, index) for index in range(args.clips))
    edits = np.concatenate([np.broadcast_to(clip.trunk_edit_m, len(clip.timeline)) for clip in clips])
    share = np.mean(edits < LITTLE_EDITED_M)
    print(f"Of {len(edits)} frames, {share:.0%} have the shoulders within 10 cm of the capture's.")


if __name__ == "__main__":
    main()
