import json
import shutil

import numpy as np
import pytest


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
