"""The layout of the paper's Tables 1 to 3."""

from collections.abc import Mapping, Sequence

CM = 100.0
COLUMNS = {
    **dict.fromkeys(("Ts", "Te", "Txy", "Hfeet", "FS"), CM),
    **dict.fromkeys(("Rprec", "FID", "Cprec", "Crec", "CF1", "C%"), 1.0),
    **dict.fromkeys(("Phand as released", "Phand", "MPJPE", "Troot", "Tobj"), CM),
    **dict.fromkeys(("Oroot", "Oobj"), 1.0),
}
"""In the paper's order, each with the factor from metres to its unit."""


def cells_of(rows: Mapping[str, Mapping[str, float]]) -> list[list[str]]:
    """A heading, then a line for each measure that some row has."""
    names = [name for name in COLUMNS if any(name in row for row in rows.values())]
    headings = {name: f"{name}, cm" if COLUMNS[name] == CM else name for name in names}
    lines = [
        [heading, *(f"{row[name]:.2f}" if name in row else "" for row in rows.values())]
        for name, heading in headings.items()
    ]
    return [["", *rows], *lines]


def markdown_of(title: str, rows: Mapping[str, Mapping[str, float]], notes: Sequence[str]) -> str:
    heading, *lines = cells_of(rows)
    table = [f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *lines)]
    return "\n".join([title, "", *table, "", *(f"- {note}" for note in notes), ""])
