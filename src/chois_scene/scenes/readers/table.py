"""The table of labels that `scene --export labels.csv` writes and `--labels` reads."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...cells import from_cell, to_cell
from ...errors import InputError, prefixed
from ..labels import KINDS, label_of
from ..mass import mass_kg, parse_mass
from ..scene import Instance, Scene
from .limits import check_file, refusing

COLUMNS = (
    *("number", "name", "label", "object", "storey", "x", "y", "z", "size_x", "size_y", "size_z"),
    *("mass_kg", "estimated_kg"),
)
DELIMITERS = ",;\t|"
TABLE_BYTES = 20_000_000


@dataclass(frozen=True)
class LabelRow:
    name: str
    label: str
    """Empty to keep the class that the instance has."""
    object: str
    """Rows that share one become a single instance of that name. Empty for none."""
    mass_kg: float | None = None
    """Of the whole object, in place of the estimate."""


def numbers_of(scene: Scene) -> dict[str, int]:
    """The number of each instance that comes from the scene's file, the same on every storey."""
    own = [one for one in scene.instances if not one.added and not one.derived]
    return {instance.name: number for number, instance in enumerate(own, 1)}


def table_csv(scene: Scene) -> bytes:
    file, numbers = io.StringIO(), numbers_of(scene)
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for instance in (one for one in scene.instances if one.name in numbers):
        figures = [f"{value + 0.0:.2f}" for value in (*instance.bounds.mean(axis=0).round(2), *instance.size)]
        mass = f"{mass_kg(instance):g}"  # an estimate has its own column, so that it follows a corrected label
        figures += ["", mass] if instance.given_mass_kg is None else [mass, ""]
        for name in instance.members or (instance.name,):
            texts = (name, _known_label(instance), instance.name if instance.members else "")
            writer.writerow([numbers[instance.name], *map(to_cell, texts), scene.storey_of(instance), *figures])
    return file.getvalue().encode("utf-8-sig")  # the mark makes spreadsheets read it as UTF-8


def read_table(path: Path) -> dict[str, LabelRow]:
    """The rows that say something, by name."""
    check_file(path, TABLE_BYTES)
    with refusing(f"{path} is not a readable table", csv.Error, OSError, advice="Save it as CSV in UTF-8."):
        rows = list(_rows(path, path.read_text("utf-8-sig")))
    named: dict[str, LabelRow] = {}
    for line, row in rows:
        if not row.name:
            raise InputError(f"{path}, line {line}: there is no name. Put the instance's name back.")
        if named.setdefault(row.name, row) != row:
            raise InputError(f"{path}, line {line}: {row.name!r} has other values on an earlier line. Keep one.")
    return named


def _known_label(instance: Instance) -> str:
    """Empty where the label only repeats a name that means nothing."""
    return instance.label if instance.kind in KINDS or instance.label != label_of(instance.name) else ""


def _rows(path: Path, text: str) -> Iterator[tuple[int, LabelRow]]:
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        headings = ([_heading(cell) for cell in cells] for cells in reader)
        if header := next((cells for cells in headings if "name" in cells and {"label", "mass_kg"} & {*cells}), None):
            for cells in reader:
                values = dict(zip(header, (from_cell(cell.strip()) for cell in cells)))
                with prefixed(f"{path}, line {reader.line_num}"):
                    mass = parse_mass(values["mass_kg"]) if values.get("mass_kg") else None
                row = LabelRow(values.get("name", ""), values.get("label", ""), values.get("object", ""), mass)
                if row.label or row.object or row.mass_kg:
                    yield reader.line_num, row
            return
    raise InputError(f"{path} has no row of headings with `name` and `label`. `scene --export labels.csv` writes one.")


def _heading(cell: str) -> str:
    """`Mass (kg)` and `mass` are `mass_kg`."""
    heading = "_".join(re.findall(r"[^\W_]+", cell.casefold()))
    return "mass_kg" if heading == "mass" else heading
