"""Users' text, made safe to show in a page or a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def spelt_out(text: str) -> str:
    """With the characters that XML and UTF-8 cannot hold as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def printable(text: str) -> str:
    """`spelt_out`, on one line."""
    return spelt_out(" ".join(text.split()))


def spreadsheet_text(text: str) -> str:
    return _no_formula(printable(text))


def spreadsheet_path(path: Path) -> str:
    """Its spaces are kept as they are, so that it can be opened."""
    return _no_formula(spelt_out(str(path)))


def _no_formula(text: str) -> str:
    """With an apostrophe wherever a cell could begin as a formula: at the start, or after a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", text)


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles other scripts
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
