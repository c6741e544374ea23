"""Means with 95% confidence intervals, over jobs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, bootstrap, norm, permutation_test

from .catalogue import RATES
from .probes import Measures

RESAMPLES, PERMUTATIONS = 1000, 4096


@dataclass(frozen=True)
class Estimate:
    n: int
    mean: float
    low: float | None = None
    high: float | None = None
    greatest: float | None = None


Estimates = dict[str, Estimate]


@dataclass(frozen=True)
class Paired:
    """The same jobs under two conditions."""

    first: Estimates
    second: Estimates
    change: Estimates


def estimates_of(rows: Sequence[Measures], names: Iterable[str]) -> Estimates:
    values = {name: [row[name] for row in rows if name in row] for name in names}
    return {name: (rate_of if name in RATES else mean_of)(own) for name, own in values.items() if own}


def paired(pairs: list[tuple[Measures, Measures]], names: Iterable[str]) -> Paired:
    found = Paired({}, {}, {})
    for name in names:
        if both := [pair for pair in pairs if name in pair[0] and name in pair[1]]:
            for side, rows in zip((found.first, found.second), zip(*both)):
                side |= estimates_of(rows, [name])
            changes = [second[name] - first[name] for first, second in both]
            found.change[name] = (rate_change_of if name in RATES else mean_of)(changes)
    return found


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


def chance_of(changes: Sequence[float]) -> float:
    """The two-sided p of paired changes: how often their mean is as far from zero when their signs are flipped.

    It is exact up to 12 changes, and for changes of -1, 0 and 1 it is McNemar's test.
    """
    if len(changed := [change for change in changes if change]) < 2:
        return 1.0
    found = permutation_test([changed], np.mean, permutation_type="samples", n_resamples=PERMUTATIONS, batch=256, rng=0)
    return float(found.pvalue)
