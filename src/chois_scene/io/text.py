"""Users' text, made safe to show in a page or a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def printable(text: str) -> str:
    """On one line, with the characters that XML and UTF-8 cannot hold spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in " ".join(text.split()))


def spreadsheet_text(text: str) -> str:
    """With an apostrophe wherever a cell could begin as a formula: at the start, or after a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", printable(text))


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles other scripts
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
