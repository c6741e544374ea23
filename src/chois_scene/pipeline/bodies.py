"""Who performs: the bundled body at the plan's height, or the user's SMPL-X body, whose height the plan gets."""

from ..body.body import Shaping
from ..body.smplx_body import Betas, load_body
from ..core.steps import HEIGHTS_M
from ..errors import InputError
from ..paths import PathLike

SAME_HEIGHT_M = 0.02
"""A plan for someone this much taller or shorter still fits."""


def chosen_body(file: PathLike | None, betas: Betas | None, height: object = None) -> Shaping | None:
    """What `--body` and `--betas` ask for, read and checked. None is the bundled body."""
    if file is None:
        if betas is not None:
            raise InputError("--betas shapes an SMPL-X body. Give its file with --body, or use --height instead.")
        return None
    if height is not None:
        raise InputError("An SMPL-X body has its own height. Leave out --height, and shape it with --betas.")
    shaping, (low, high) = load_body(file, betas).shaping, HEIGHTS_M
    assert shaping
    if not low <= shaping.height_m <= high:
        remedy = "Choose other --betas." if shaping.betas else "The model must be in metres, with y up."
        raise InputError(f"This body is {shaping.height_m:g} m tall, and a person can be {low} to {high}. {remedy}")
    return shaping


def check_height(shaping: Shaping | None, planned_m: float) -> None:
    if shaping and abs(shaping.height_m - planned_m) > SAME_HEIGHT_M:
        raise InputError(
            f"The plan is for a person of {planned_m:g} m, and the SMPL-X body is {shaping.height_m:g} m tall. "
            "Run the task from a table with no `height`, so that it is planned for this body."
        )
