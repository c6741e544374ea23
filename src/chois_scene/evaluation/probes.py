"""When a measure is at its worst. It is found by taking the same measure again, over ever fewer frames."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import inf, isclose

Measures = dict[str, float]

AT_THE_END = ("relation_missed", "goal_error_cm", "rest_gap_cm", "rest_tilt_deg", "overhang_cm")
"""These are of a step's last frame."""


@dataclass(frozen=True)
class Probe:
    """Some measures of a span of a run, with the function that takes them of any part of it."""

    measures: Mapping[str, float]
    take: Callable[[slice], Mapping[str, float]]
    """Its frames count from the start of the span."""
    span: slice
    least_frames: int = 1
    """The fewest that `take` can judge: an acceleration needs three."""
    person: int = 0

    @classmethod
    def of(cls, take: Callable[[slice], Mapping[str, float]], span: slice, least_frames: int = 1) -> "Probe":
        return cls(take(slice(None)), take, span, least_frames)

    def worst_frame(self, name: str) -> int:
        """Of three overlapping halves, the search enters the one that gives the same value, or else the greatest."""
        if name in AT_THE_END:
            return int(self.span.stop - 1)
        first, count, value = 0, self.span.stop - self.span.start, self.measures[name]
        while count > self.least_frames:
            half = max((count + 1) // 2, self.least_frames)
            starts = dict.fromkeys((first + (count - half) // 2, first, first + count - half))
            found = {start: self.take(slice(start, start + half)).get(name, -inf) for start in starts}
            best = max(found, key=lambda start: (isclose(found[start], value, rel_tol=1e-6), found[start]))
            if found[best] <= 0:
                break
            first, count, value = best, half, found[best]
        return int(self.span.start + first + count // 2)


def worst_probe(name: str, probes: Iterable[Probe]) -> Probe:
    """Of the step, and the person, that the measure is greatest for."""
    return max((probe for probe in probes if name in probe.measures), key=lambda probe: probe.measures[name])
