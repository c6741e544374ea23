import json
import shutil

import numpy as np
import pytest

from chois_scene.io.runs.index import DISCARDED, INDEX, Entry, append_entry

STEPS = [{"action": "pull", "object": "lamp", "relation": "near", "landmarks": ["shelf"]}]


@pytest.fixture(scope="session")
def copy_run(headline_run):
    """Copies the headline run, with keys of its record and arrays of its motion replaced. None removes one."""

    def copy(folder, record=(), sampled=False, **arrays):
        left_out = ["*.glb", "*.png"] if sampled else ["*.glb", "*.png", "sampled.npz"]
        shutil.copytree(headline_run.folder, folder, ignore=shutil.ignore_patterns(*left_out))
        changed = headline_run.record | dict(record)
        (folder / "run.json").write_text(json.dumps({key: one for key, one in changed.items() if one is not None}))
        tracks = {"format": 1} | vars(headline_run.motion) | arrays
        np.savez(folder / "motion.npz", **{name: array for name, array in tracks.items() if array is not None})
        return folder

    return copy


@pytest.fixture(scope="session")
def write_batch():
    """Each job is a task's key, an outcome, and perhaps other fields of its entry, as is each discarded draw."""

    def write(folder, jobs, count=None, discarded=()):
        folder.mkdir(exist_ok=True)
        (folder / INDEX).touch()
        header = {"format": 1, "command": "populate" if discarded else "batch", "options": {"cleanup": True}}
        header |= {"seed": 7, "count": count or len(jobs), "versions": {"model": "weights-1"}}
        (folder / "batch.json").write_text(json.dumps(header))
        for number, (task, outcome, *more) in enumerate([*jobs, *(("", "impossible", one) for one in discarded)]):
            fields = {"instruction": "pull it", "scene": "apartment", "steps": STEPS, "folder": f"runs/{number}"}
            entry = Entry(str(number), seed=0, task=task, outcome=outcome, seconds=2.0, **fields | dict(*more))
            append_entry(folder, entry, INDEX if number < len(jobs) else DISCARDED)
        return folder

    return write
