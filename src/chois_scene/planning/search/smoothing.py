"""Turns a lattice's staircase into a curve that a person would walk, and that keeps its distance."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.interpolate import BSpline
from scipy.optimize import minimize

from ...core.grasps import Gait
from ...geometry.transforms import X, smooth, turn_xy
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
    astray = path[: len(pins)] - pins
    crowded, slope = crowding(path[len(pins) :])
    kept = PINNING * float(np.sum(astray**2)) + crowded, np.vstack([2 * PINNING * astray, slope])
    terms = (_effort(path, gait), _bending(path), kept)
    return sum(value for value, _ in terms), np.sum([gradient for _, gradient in terms], axis=0)


def _effort(path: Stances, gait: Gait) -> tuple[float, Array]:
    """Squared speed, in each direction as a share of the gait's: it turns the person to face the way they go."""
    heading = (path[1:, 2] + path[:-1, 2]) / 2
    local = turn_xy(np.diff(path, axis=0), -heading) / SAMPLE_S
    along = np.where(local[:, 0] >= 0, gait.forward, gait.backward)
    limits = along[:, None] * X + [0, SIDESTEP_SHARE * gait.sideways, np.radians(gait.turn_rate)]
    slope = 2 * local / limits**2
    by_move = turn_xy(slope, heading) / SAMPLE_S
    by_heading = np.outer(slope[:, 0] * local[:, 1] - slope[:, 1] * local[:, 0], [0, 0, 0.5])
    gradient = np.zeros_like(path)
    gradient[1:] += by_heading + by_move
    gradient[:-1] += by_heading - by_move
    return float(np.sum((local / limits) ** 2)), gradient


def _bending(path: Stances) -> tuple[float, Array]:
    weights = BENDING * np.array([1, 1, TURN_RADIUS_M**2]) / SAMPLE_S**4
    bend = np.diff(path, 2, axis=0)
    slope = np.zeros((len(path) + 2, 3))
    slope[2:-2] = 2 * weights * bend
    return float(np.vdot(slope[2:-2], bend)) / 2, np.diff(slope, 2, axis=0)


class Crowding:
    """The cost of coming near things, with all of a footprint's discs in one array."""

    def __init__(self, space: Space, footprint: Footprint) -> None:
        layers, counts = footprint.layers, [len(layer.centres) for layer in footprint.layers]
        self._grid, self._fields = space.grid, np.stack([layer.clearance(space, AMPLE_M) for layer in layers])
        self._centres = np.concatenate([layer.centres for layer in layers]) @ [1, 1j]
        self._layer = np.repeat(np.arange(len(layers)), counts)
        self._radii = np.array([layer.radius_m for layer in layers])[self._layer]
        self._shares = 1 / np.sqrt(counts)[self._layer]

    def __call__(self, path: Stances) -> tuple[float, Array]:
        arms = np.exp(1j * path[:, 2:]) * self._centres
        places = path[:, :1] + 1j * path[:, 1:2] + arms
        close = np.flatnonzero(self._grid.near(self._fields, self._layer, places) < self._radii + AMPLE_M)
        point, disc = np.divmod(close, len(self._centres))
        distance, slope = self._grid.interpolate(self._fields, self._layer.take(disc), places.take(close))
        value, force, radii, shares = 0.0, np.zeros_like(distance), self._radii.take(disc), self._shares.take(disc)
        for room, weight in ((SPARE_M, TOUCHING), (COMFORT_M, CROWDING)):
            short = np.maximum(radii + room - distance, 0)
            weighted = weight * shares * short
            value, force = value + float(np.vdot(weighted, short)), force + weighted
        push = -2 * force * slope
        parts = push.real, push.imag, (arms.take(close).conj() * push).imag
        return value, np.column_stack([np.bincount(point, part, len(path)) for part in parts])
