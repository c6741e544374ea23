"""Means with 95% confidence intervals, over jobs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, bootstrap, norm

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    n: int
    mean: float
    low: float | None = None
    high: float | None = None
    greatest: float | None = None


def rate_of(values: Sequence[float]) -> Estimate:
    """A share of ones, with Wilson's interval."""
    interval = binomtest(round(sum(values)), len(values)).proportion_ci(method="wilson")
    return Estimate(len(values), float(np.mean(values)), float(interval.low), float(interval.high))


def rate_change_of(changes: Sequence[float]) -> Estimate:
    """From changes of -1, 0 and 1, with Bonett and Price's interval. A bootstrap's has no width if none changed."""
    gained, lost = ((list(changes).count(sign) + 1) / (len(changes) + 2) for sign in (1, -1))
    half = norm.ppf(0.975) * np.sqrt((gained + lost - (gained - lost) ** 2) / (len(changes) + 2))
    low, high = np.clip([gained - lost - half, gained - lost + half], -1, 1).tolist()
    return Estimate(len(changes), float(np.mean(changes)), low, high)


def mean_of(values: Sequence[float]) -> Estimate:
    """With a percentile bootstrap interval, since depths and errors are far from normal. One value has none."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(len(values), mean, greatest=mean)
    found = bootstrap([values], np.mean, n_resamples=RESAMPLES, batch=250, method="percentile", rng=0)
    low, high = found.confidence_interval
    return Estimate(len(values), mean, float(low), float(high), float(max(values)))
