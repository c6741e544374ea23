"""Refusals of files that are malformed or too large. Sizes are checked before any work that grows with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError

FILE_BYTES = 1_000_000_000
OBJ_BYTES = 200_000_000
"""Text takes many times its size in memory to parse."""
COUNTS = {
    "vertices": 10_000_000,
    "faces": 12_000_000,
    "nodes": 20_000,
    "levels of nodes": 200,
    "corners of one concave polygon": 5_000,
    "RoomPlan elements": 2_000,
    "openings in one wall": 30,
    "bytes of decoded data": 600_000_000,
}
SIDE_M = 60.0
SURFACE_M2 = 8_000.0
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError)


@contextmanager
def refusing(message: str, *others: type[Exception], advice: str = "") -> Iterator[None]:
    """Turns an error that a malformed file causes, or one of `others`, into the message, with that cause."""
    try:
        yield
    except MALFORMED + others as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{message} ({cause}). {advice}".rstrip()) from error


def check_file(path: Path, most_bytes: int = FILE_BYTES) -> None:
    if not path.is_file():
        raise InputError(f"{path} {'is a folder, not a file' if path.is_dir() else 'does not exist'}.")
    if not path.stat().st_size:
        raise InputError(f"{path} is empty. Export or download it again.")
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path} is over the limit of {most_bytes // 10**6} MB. Export the part that you need.")


def checked_bytes(path: Path, most_bytes: int = FILE_BYTES) -> bytes:
    check_file(path, most_bytes)
    return path.read_bytes()


def check_count(source: str, count: int, what: str) -> None:
    if count > COUNTS[what]:
        raise InputError(
            f"{source} claims {count:,} {what}, and the limit is {COUNTS[what]:,}. "
            "If it is not damaged, thin it out or export the part that you need."
        )


def check_rows(path: Path, offset: int, claimed: int) -> None:
    """Refuses a text file that has fewer lines after its header than that claims."""
    with path.open("rb") as file:
        file.seek(offset)
        if sum(not line.isspace() for line in file) < claimed:
            raise cut_off(path, f"{claimed:,} rows")


def cut_off(path: Path, claimed: str) -> InputError:
    return InputError(f"{path} is cut off before the end of its {claimed}. Export or download it again.")


def check_finite(source: str, vertices: Float[Array, "n 3"]) -> None:
    if not np.isfinite(vertices).all():
        raise InputError(
            f"{source} has coordinates that are not finite numbers (NaN or infinity). Export it again without them."
        )


def check_extent(source: str, vertices: Float[Array, "n 3"]) -> None:
    check_finite(source, vertices)
    side = np.ptp(vertices, axis=0).max()
    if side > SIDE_M:
        raise InputError(
            f"{source} is {round(side):.6g} m across, and the limit is {SIDE_M:.0f} m. "
            "If it is in other units, give --unit; if not, export the part that you need, or --ignore far nodes."
        )


def check_surface(source: str, area_m2: float) -> None:
    if area_m2 > SURFACE_M2:
        raise InputError(
            f"{source} has {area_m2:.0f} m2 of surface, and the limit is {SURFACE_M2:.0f} m2. "
            "Export the part that you need."
        )
