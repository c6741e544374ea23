"""Users' text, made safe to show in a page or a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..cells import without_formulas


def spelt_out(text: str) -> str:
    """With the characters that XML and UTF-8 cannot hold as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def printable(text: str) -> str:
    """`spelt_out`, on one line."""
    return spelt_out(" ".join(text.split()))


def spreadsheet_text(text: str) -> str:
    """For a table that is not read back."""
    return without_formulas(printable(text))


def spreadsheet_path(path: Path) -> str:
    """Its spaces are kept as they are, so that it can be opened."""
    return without_formulas(spelt_out(str(path)))


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles other scripts
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
