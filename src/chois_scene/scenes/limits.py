"""How large a scene may be. Checked before any work that grows with size."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError

FILE_BYTES = 1_000_000_000
SIDE_M = 60.0
SURFACE_M2 = 8_000.0


def check_extent(source: str, vertices: Float[Array, "n 3"]) -> None:
    if not np.isfinite(vertices).all():
        raise InputError(f"{source} has coordinates that are not finite numbers. Export it again without them.")
    side = np.ptp(vertices, axis=0).max()
    if side > SIDE_M:
        raise InputError(
            f"{source} is {side:.0f} m across, and the limit is {SIDE_M:.0f} m. "
            "If it is in centimetres, export it in metres; if not, export the part that you need."
        )


def check_surface(source: str, area_m2: float) -> None:
    if area_m2 > SURFACE_M2:
        raise InputError(
            f"{source} has {area_m2:.0f} m2 of surface, and the limit is {SURFACE_M2:.0f} m2. "
            "Export the part that you need."
        )
