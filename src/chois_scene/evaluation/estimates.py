"""Means with 95% confidence intervals, over jobs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, bootstrap

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    n: int
    mean: float
    low: float | None = None
    high: float | None = None


def rate_of(values: Sequence[float]) -> Estimate:
    """A share of ones, with Wilson's interval."""
    interval = binomtest(round(sum(values)), len(values)).proportion_ci(method="wilson")
    return Estimate(len(values), float(np.mean(values)), float(interval.low), float(interval.high))


def mean_of(values: Sequence[float]) -> Estimate:
    """With a percentile bootstrap interval, since depths and errors are far from normal. One value has none."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(len(values), mean)
    found = bootstrap([values], np.mean, n_resamples=RESAMPLES, batch=250, method="percentile", rng=0)
    return Estimate(len(values), mean, *map(float, found.confidence_interval))
