"""What the tables of the page and of `tables.tex` are made of."""

from dataclasses import dataclass, replace

from ..catalogue import DEFINED, RATES
from ..estimates import Estimate, Paired

EMPTY = "\N{EN DASH}"


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    n: int | None = None
    note: str = ""
    strong: bool = False


@dataclass(frozen=True)
class ReportTable:
    section: str
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    names: int = 1
    """How many columns hold names. The others hold figures."""
    folded: bool = False
    """Whether the page shows it only when asked."""


def cell(name: str, estimate: Estimate | None, sign: str = "") -> Cell:
    if estimate is None:
        return Cell(EMPTY)
    scale, digits = 100 if name in RATES else 1, DEFINED[name].digits if name in DEFINED else 2
    mean, low, high = (
        "" if value is None else f"{scale * value:{sign}z.{digits}f}"
        for value in (estimate.mean, estimate.low, estimate.high)
    )
    return Cell(mean, low and f"[{low}, {high}]", estimate.n)


def paired_cells(name: str, paired: Paired) -> list[Cell]:
    """The number of pairs, each side, and the change."""
    figures = cell(name, paired.first[name]), cell(name, paired.second[name]), cell(name, paired.change[name], "+")
    return [Cell(str(paired.change[name].n)), *(replace(one, n=None) for one in figures)]
