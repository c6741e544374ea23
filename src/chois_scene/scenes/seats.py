"""Where a person can sit, found from an instance's geometry."""

import numpy as np

SEAT_HEIGHTS_M = 0.27, 0.74
"""For someone of the usual height. From a higher seat the feet would not reach the floor."""
_DEPTHS = np.array([[0.27, 0.24, 0.42], [0.43, 0.28, 0.43], [0.52, 0.21, 0.36], [0.62, 0.12, 0.29], [0.74, 0.05, 0.21]])


def sitting_depths(surface_m: float) -> tuple[float, float]:
    """How far behind the seat's edge, and behind the ankles, someone of the usual height has the pelvis at most.

    On a high seat the thighs slope, so they perch on its edge.
    """
    edge_m, ankles_m = (float(np.interp(surface_m, _DEPTHS[:, 0], column)) for column in _DEPTHS.T[1:])
    return edge_m, ankles_m
