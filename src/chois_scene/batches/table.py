"""A table of jobs, as CSV or JSON lines, cut into rows of named cells."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..options import PlanKeywords, specs_of
from ..scenes.readers.limits import check_file
from ..scenes.readers.table import DELIMITERS

COLUMNS = ("instruction", "scene", *specs_of(PlanKeywords))
LISTS = [name for name, spec in specs_of(PlanKeywords).items() if spec.parsed_as == list[str]]
WHOLE_BATCH = ("model", "device", "out", "guidance", "cleanup")
TABLE_BYTES = 50_000_000


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: dict[str, Any]
    """Only those that hold something. `add` and `ignore` are lists."""
    fault: str | None = None
    """Why the line is no proper row."""


@dataclass(frozen=True)
class JobTable:
    rows: list[TableRow]
    columns: list[str]
    semicolons: bool = False
    """Whether it was saved where the comma is the decimal sign."""

    @property
    def ignored(self) -> list[str]:
        return [name for name in self.columns if name and name not in COLUMNS and not name.startswith("#")]


def read_table(path: Path) -> JobTable:
    """Raises `InputError` for a fault of the whole table. That of one row is kept with the row."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a CSV or JSONL table of jobs, or a batch folder.")
    check_file(path, TABLE_BYTES)
    try:
        text = path.read_text("utf-8-sig")
        is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
        table = _json_table(text) if is_json else _csv_table(path, text)
    except (UnicodeError, OSError) as error:
        raise InputError(f"{path} is not a readable table ({error}). Save it as CSV or JSONL in UTF-8.") from error
    if "instruction" not in table.columns or not table.rows:
        form = (
            "one JSON object on each line, and no list round them"
            if is_json
            else "a row of headings, and then a row for each job"
        )
        raise InputError(f"{path} has no jobs. It needs {form}. Each job has `instruction` and `scene`.")
    for name in table.ignored:
        if name in WHOLE_BATCH:
            raise InputError(f"{path} has a column {name!r}, but that is the same for a whole batch. See --help.")
        if meant := get_close_matches(name, sorted({*COLUMNS} - {*table.columns} if not is_json else COLUMNS), 1, 0.75):
            raise InputError(f"{path} has a column {name!r}. Call it {meant[0]!r}, or '#{name}' to have it ignored.")
    return table


def _heading(cell: str) -> str:
    return cell.strip().casefold().removeprefix("--")


def _row(line: int, named: list[tuple[str, Any]], fault: str | None = None) -> TableRow:
    cells: dict[str, Any] = {}
    for name, value in named:
        value = value.strip() if isinstance(value, str) else value
        if name not in COLUMNS or value in ("", None, []):
            continue
        if name in LISTS:
            items = value if isinstance(value, list) else str(value).replace("|", "\n").splitlines()
            cells[name] = [*cells.get(name, []), *filter(None, (str(item).strip() for item in items))]
        elif str(cells.setdefault(name, value)) != str(value):
            fault = f"It has two values for {name!r}. Keep one."
    return TableRow(line, cells, fault)


def _json_table(text: str) -> JobTable:
    rows, columns = [], dict[str, None]()
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                named = [(_heading(name), value) for name, value in json.loads(content).items()]
            except (ValueError, AttributeError, RecursionError):
                rows.append(TableRow(line, {"instruction": content.strip()}, "It is not one JSON object."))
            else:
                rows.append(_row(line, named))
                columns |= dict(named)
    return JobTable(rows, list(columns))


def _csv_table(path: Path, text: str) -> JobTable:
    """Its header is the first row to name `instruction`, and its delimiter the one that finds most columns there."""
    headers = {delimiter: _header(text, delimiter) for delimiter in DELIMITERS}
    delimiter = max(headers, key=lambda one: len({*headers[one][1]} & {*COLUMNS}))
    skipped, header = headers[delimiter]
    body = text.split("\n", skipped)[-1] if header and text.count("\n") >= skipped else ""
    return JobTable(list(_csv_rows(path, body, delimiter, header, skipped)), header, delimiter == ";")


def _header(text: str, delimiter: str) -> tuple[int, list[str]]:
    """The number of its line, and its headings. A title that happens to be one such word does not count."""
    found: list[tuple[int, list[str]]] = [(0, [])]
    for number, line in enumerate(text.split("\n", 100)[:100], 1):
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
        if "instruction" in (headings := list(map(_heading, cells))):
            found.append((number, headings))
    return max(found, key=lambda one: len({*one[1]} & {*COLUMNS}))


def _csv_rows(path: Path, body: str, delimiter: str, header: list[str], skipped: int) -> Iterator[TableRow]:
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    width, line = max((k for k, name in enumerate(header, 1) if name), default=0), skipped + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and list(map(_heading, cells)) != header:
                spilt = any(map(str.strip, cells[width:]))
                fault = f"It has more cells than headings. Put a cell that holds {delimiter!r} in double quotes."
                yield _row(line, list(zip(header, cells)), fault if spilt else None)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: cannot read the row ({error}). Check its double quotes.") from error
