"""Turns a lattice's staircase into a curve that a person would walk, and that keeps its distance."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Float32
from numpy import ndarray as Array
from scipy.interpolate import BSpline
from scipy.optimize import minimize

from ...core.grasps import Gait
from ...geometry.compiled import kernel
from ...geometry.transforms import smooth
from ...scenes.grid import CELL_M
from ...scenes.space import Space
from .footprints import Footprint
from .pacing import Stances, at_times, seconds_along

KNOT_S, SAMPLE_S = 0.7, 0.1
BENDING, TOUCHING, CROWDING, PINNING = 0.6, 2500.0, 12.0, 4000.0
"""Weights, relative to that of the time taken."""
SPARE_M, COMFORT_M = 0.035, 0.2
"""With less room than the first a path pays for touching, and with less than the second for crowding."""
AMPLE_M = COMFORT_M + np.sqrt(2) * CELL_M
"""A disc with this much room at a corner of its cell costs nothing."""
TURN_RADIUS_M = 0.35
"""Makes turning comparable with moving, in the bending term."""
SIDESTEP_SHARE = 0.85
"""Stepping sideways is weighed as if it were this much slower, so people face their way but step through a turn."""
ITERATIONS, TOLERANCE = 80, 1e-4
"""The search ends once a step gains less than this share of the cost."""
USUAL_STIFFNESS = 5.0
"""About what crowding adds to the cost's curvature, at each sample."""


def smooth_path(
    path: Stances, space: Space, footprint: Footprint, gait: Gait, pinned: int = 1, passed: Sequence[int] = ()
) -> Stances:
    """A spline with the same ends.

    It keeps to the first `pinned` stances, which are known to be free however tight, and passes those at `passed`.
    """
    path = np.column_stack([path[:, :2], np.unwrap(path[:, 2])])
    times = seconds_along(path, gait)
    if times[-1] < KNOT_S:
        return path[[0, -1]]
    samples = np.linspace(0, times[-1], 1 + round(times[-1] / SAMPLE_S))
    knots = np.linspace(0, times[-1], 1 + int(np.ceil(times[-1] / KNOT_S)))
    basis = BSpline.design_matrix(samples, np.pad(knots, 3, mode="edge"), 3).toarray()
    ends = basis[:, [0, -1]] @ path[[0, -1]]
    held = np.isin(np.arange(len(samples)), np.searchsorted(samples, times[list(passed)]))[:, None]
    inner = _whitened(basis[:, 1:-1], held[:, 0] | (samples <= times[pinned - 1]))
    rough = at_times(path, times, samples)
    guess = np.linalg.lstsq(inner, smooth(rough - ends, 1.0))[0]
    pins, crowding = rough[samples <= times[pinned - 1]], Crowding(space, footprint)

    def objective(controls: Array) -> tuple[float, Array]:
        curve = ends + inner @ controls.reshape(-1, 3)
        value, gradient = path_energy(curve, pins, crowding, gait)
        pull = PINNING * held * (curve - rough) * [1, 1, TURN_RADIUS_M**2]
        return value + float(np.sum(pull * (curve - rough))), (inner.T @ (gradient + 2 * pull)).ravel()

    best = minimize(
        objective, guess.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS, "ftol": TOLERANCE}
    )
    return ends + inner @ best.x.reshape(-1, 3)


def _whitened(basis: Float[Array, "samples n"], pinned: Bool[Array, "samples"]) -> Float[Array, "samples n"]:
    """A basis of the same splines in which the cost curves about alike in every direction, so that few steps do."""
    speeds, bends = np.diff(basis, axis=0) / SAMPLE_S, np.diff(basis, 2, axis=0) / SAMPLE_S**2
    curvature = (
        speeds.T @ speeds + BENDING / 2 * bends.T @ bends + basis.T * (USUAL_STIFFNESS + PINNING * pinned) @ basis
    )
    return np.linalg.solve(np.linalg.cholesky(curvature), basis.T).T


def path_energy(
    path: Stances, pins: Stances, crowding: "Crowding", gait: Gait
) -> tuple[float, Float[Array, "points 3"]]:
    """The cost of a path sampled evenly in time, and its gradient."""
    limits = gait.forward, gait.backward, SIDESTEP_SHARE * gait.sideways, np.radians(gait.turn_rate)
    (value, gradient), (crowded, slope) = _effort(path, pins, *limits), crowding(path[len(pins) :])
    gradient[len(pins) :] += slope
    return value + crowded, gradient


@kernel
def _effort(
    path: Float[Array, "n 3"], pins: Float[Array, "m 3"], forward: float, backward: float, sideways: float, turn: float
) -> tuple[float, Float[Array, "n 3"]]:
    """Squared speed, bending, and straying from the pins.

    Speed in each direction counts as a share of the gait's, which turns the person to face the way they go.
    """
    value, gradient = 0.0, np.zeros(path.shape)
    for k in range(1, len(path)):
        heading = (path[k, 2] + path[k - 1, 2]) / 2
        cos, sin = np.cos(heading) / SAMPLE_S, np.sin(heading) / SAMPLE_S
        x, y, turning = path[k, 0] - path[k - 1, 0], path[k, 1] - path[k - 1, 1], path[k, 2] - path[k - 1, 2]
        ahead, left = cos * x + sin * y, cos * y - sin * x
        by_ahead, by_left = 2 * ahead / (forward if ahead >= 0 else backward) ** 2, 2 * left / sideways**2
        by_turning, by_heading = 2 * turning / (turn * SAMPLE_S) ** 2, by_ahead * left - by_left * ahead
        value += (by_ahead * ahead + by_left * left + by_turning * turning) / 2
        for end, sign in ((k, 1.0), (k - 1, -1.0)):
            gradient[end, 0] += sign * (cos * by_ahead - sin * by_left)
            gradient[end, 1] += sign * (sin * by_ahead + cos * by_left)
            gradient[end, 2] += sign * by_turning + by_heading / 2
    for axis in range(3):
        weight = BENDING * (TURN_RADIUS_M**2 if axis == 2 else 1.0) / SAMPLE_S**4
        for k in range(1, len(path) - 1):
            bend = path[k - 1, axis] - 2 * path[k, axis] + path[k + 1, axis]
            value += weight * bend**2
            for other in range(k - 1, k + 2):
                gradient[other, axis] += (-4 if other == k else 2) * weight * bend
        for k in range(len(pins)):
            value += PINNING * (path[k, axis] - pins[k, axis]) ** 2
            gradient[k, axis] += 2 * PINNING * (path[k, axis] - pins[k, axis])
    return value, gradient


class Crowding:
    """The cost of coming near things, and its gradient."""

    def __init__(self, space: Space, footprint: Footprint) -> None:
        self._origin, self._layers = (
            space.grid.origin,
            [(one, one.clearance(space, AMPLE_M)) for one in footprint.layers],
        )

    def __call__(self, path: Stances) -> tuple[float, Array]:
        cos, sin = np.cos(path[:, 2]), np.sin(path[:, 2])
        values, gradients = zip(
            *(
                _crowding(path, cos, sin, one.centres, one.radius_m, field, self._origin, CELL_M)
                for one, field in self._layers
            )
        )
        return sum(values), sum(gradients[1:], gradients[0])


@kernel
def _crowding(
    path: Float[Array, "n 3"],
    cos: Float[Array, "n"],
    sin: Float[Array, "n"],
    centres: Float[Array, "discs 2"],
    radius_m: float,
    field: Float32[Array, "x y"],
    origin: Float[Array, "2"],
    cell_m: float,
) -> tuple[float, Float[Array, "n 3"]]:
    """Of one layer of discs, in a field that is interpolated bilinearly."""
    value, gradient, share = 0.0, np.zeros(path.shape), 1 / np.sqrt(len(centres))
    for k in range(len(path)):
        for disc in range(len(centres)):
            arm_x = cos[k] * centres[disc, 0] - sin[k] * centres[disc, 1]
            arm_y = sin[k] * centres[disc, 0] + cos[k] * centres[disc, 1]
            u, v = (path[k, 0] + arm_x - origin[0]) * (1 / cell_m), (path[k, 1] + arm_y - origin[1]) * (1 / cell_m)
            u, v = min(u, len(field) - 1.001) if u > 0 else 0.0, min(v, field.shape[1] - 1.001) if v > 0 else 0.0
            x, y = int(u), int(v)
            corner = field[x, y]
            if corner >= radius_m + COMFORT_M + 1.5 * cell_m:
                continue
            along_x, along_y = field[x + 1, y] - corner, field[x, y + 1] - corner
            twist = field[x + 1, y + 1] - corner - along_x - along_y
            slope_x, slope_y = along_x + (v - y) * twist, along_y + (u - x) * twist
            room_m = corner + (u - x) * slope_x + (v - y) * along_y - radius_m
            touching, crowded = max(SPARE_M - room_m, 0.0), max(COMFORT_M - room_m, 0.0)
            value += share * (TOUCHING * touching**2 + CROWDING * crowded**2)
            push = -2 * share * (TOUCHING * touching + CROWDING * crowded) / cell_m
            gradient[k, 0] += push * slope_x
            gradient[k, 1] += push * slope_y
            gradient[k, 2] += push * (arm_x * slope_y - arm_y * slope_x)
    return value, gradient
