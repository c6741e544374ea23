"""What the user says about a scene's file: its axis and unit, its labels, and what to leave out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from ...errors import InputError
from ..labels import label_of
from ..scene import READER, Instance
from .table import LabelRow

LISTED = 8


@dataclass(frozen=True)
class ReaderOptions:
    up: str | None = None
    scale: float | None = None
    """Metres for each of the file's units."""
    ignored: tuple[str, ...] = ()
    table: Path | None = None
    rows: dict[str, LabelRow] = field(default_factory=dict)
    reader: int = READER
    seen: set[str] = field(default_factory=set)
    """Every name met so far. Nodes, instances and the parts of a shell get theirs at different stages."""
    done: set[str] = field(default_factory=set)
    """The instances that have been edited, and are not to be again."""

    @property
    def refines(self) -> bool:
        """Whether instances may be other than the first release made them. Not for its plans and runs."""
        return self.reader > 1

    @property
    def finds_joints(self) -> bool:
        """Whether doors and drawers become instances of their own."""
        return self.reader > 2

    def keeps(self, names: Sequence[str]) -> bool:
        """Whether to keep something that goes by all these names."""
        self.seen.update(names)
        return not any(name in self.ignored for name in names)

    def edited(self, instances: Iterable[Instance]) -> list[Instance]:
        """Without the ignored ones, and joined and labelled as the table says."""
        groups = defaultdict(list)
        for instance in instances:
            row = None if instance.name in self.done else self.rows.get(instance.name)
            groups[row.object if row and row.object else instance.name].append(instance)
        kept = {name: [one for one in group if self.keeps([one.name, name])] for name, group in groups.items()}
        edited = [self._joined(name, group) for name, group in kept.items() if group]
        self.done.update(kept)
        return edited

    def labels(self, instance: Instance) -> bool:
        """Whether the table says what an instance is."""
        return any(self.rows[name].label for name in instance.members or [instance.name] if name in self.rows)

    def names_piece_of(self, instance: Instance) -> bool:
        """Whether the user names something that splitting an instance would make, as an exported table does."""
        pieces = (name.rpartition("_") for name in (*self.rows, *self.ignored) if name not in self.seen)
        return any(stem == instance.name and number.isdecimal() for stem, _, number in pieces)

    def refuse_frame(self, source: object) -> None:
        """For a scene whose frame is known."""
        if self.up or self.scale:
            raise InputError(f"The axes and unit of {source} are fixed. Leave out --up and --unit.")

    def check_names(self) -> None:
        """Refuses a name that reading the scene has not met."""
        for option, names in (("--ignore", self.ignored), (f"The table {self.table}", self.rows)):
            for name in names:
                if name not in self.seen:
                    raise InputError(f"{option} names {name!r}, which is not in the scene. {self._hint(name)}")

    def _joined(self, name: str, group: list[Instance]) -> Instance:
        rows = [self.rows[one.name] for one in group if one.name in self.rows and one.name not in self.done]
        if len(given := {label_of(row.label) for row in rows if row.label}) > 1:
            raise InputError(f"{self.table} calls the object {name!r} {' and '.join(sorted(given))}. Keep one label.")
        if len(masses := {row.mass_kg for row in rows if row.mass_kg}) > 1:
            listed = " and ".join(f"{mass:g}" for mass in sorted(masses))
            raise InputError(f"{self.table} gives the object {name!r} {listed} kg. Give the mass of the whole, once.")
        mass = masses.pop() if masses else group[0].given_mass_kg if len(group) == 1 else None
        if [one.name for one in group] == [name]:
            return (
                replace(group[0], label=given.pop() if given else group[0].label, given_mass_kg=mass)
                if rows
                else group[0]
            )
        return replace(
            group[0],
            name=name,
            label=given.pop() if given else label_of(name),
            parts=tuple(part for one in group for part in one.parts),
            members=tuple(one.name for one in group),
            given_mass_kg=mass,
            pivot=group[0].pivot if len(group) == 1 else None,
        )

    def _hint(self, name: str) -> str:
        folded = {seen.casefold(): seen for seen in sorted(self.seen)}
        near = [*get_close_matches(name.casefold(), folded, LISTED), *(one for one in folded if name.casefold() in one)]
        listed = [repr(folded[one]) for one in dict.fromkeys(near or folded)][:LISTED]
        return f"{'Near names are' if near else 'Its names include'} {', '.join(listed)}; see `chois-scene scene`."
