"""The person's mesh in the frames of a stored run."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...body.skin import skin_of
from ...errors import InputError
from ...paths import PathLike
from .replay import load_replay
from .stored import Run


def posed_mesh(
    run: PathLike | Run, frames: int | slice | Sequence[int] = slice(None), *, person: int = 0
) -> tuple[Float[Array, "*frames vertices 3"], Int[Array, "faces 3"]]:
    """That person's vertices in the world frame, with no axis of frames if one number is given; and the faces."""
    replay = load_replay(run.folder if isinstance(run, Run) else run)
    if person not in range(len(replay.people)):
        raise InputError(f"The run's people have the numbers 0 to {len(replay.others)}, and not {person!r}.")
    replay = replay.people[int(person)]
    try:
        chosen = np.arange(len(replay.poses))[frames if isinstance(frames, slice) else np.asarray(frames)]
    except IndexError as error:
        raise InputError(f"The run has the frames 0 to {len(replay.poses) - 1}: {error}.") from error
    body = replay.body
    vertices = skin_of(body, np.arange(len(body.vertices))).vertices(replay.poses[chosen.ravel()], slice(None))
    return vertices.reshape(*chosen.shape, len(body.vertices), 3), body.faces.copy()
