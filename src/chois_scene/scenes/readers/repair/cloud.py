"""A cloud under repair: its points, and which instance each belongs to."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from trimesh import PointCloud

from ...labels import UNLABELLED, kind_of, label_of
from ...scene import Instance
from ..clusters import groups_of

SPARE, DROPPED = -1, -2
LEAST_POINTS = 40
"""A smaller group is label noise: it stays an obstacle, but cannot be named."""


@dataclass
class SegmentedCloud:
    points: Float[Array, "n 3"]
    colours: UInt8[Array, "n channels"]
    classes: Int[Array, "n"]
    class_names: dict[int, str]
    owners: Int[Array, "n"]
    """An index into `things`, or `SPARE` or `DROPPED`."""
    things: list[Instance]
    """Without their parts."""
    whole: set[int]
    """The things that the file's own ids or boxes outline, which are neither split nor joined."""

    def add(self, class_id: int, members: Int[Array, "members"], number: int | None = None) -> int:
        """Makes a thing of some points. It is named by its class, and the first free number from `number` on."""
        stem, taken = self.class_names[class_id], {one.name for one in self.things}
        name = next(name for k in count(number or 0) if (name := f"{stem}_{k}") not in taken)
        self.owners[members] = len(self.things)
        self.things.append(Instance(name, label_of(stem), (), str(class_id)))
        return len(self.things) - 1

    def class_of(self, thing: int) -> int:
        return int(self.things[thing].source_id or 0)

    def are_of(self, kinds: Collection[str]) -> Bool[Array, "n"]:
        """Whether each point's own class is of one of the kinds."""
        return np.isin(self.classes, [k for k, name in self.class_names.items() if kind_of(label_of(name)) in kinds])

    def members(self, kinds: Collection[str] | None = None) -> dict[int, Int[Array, "members"]]:
        """Of each thing that has points, or only of those of some kinds."""
        groups = {int(self.owners[group[0]]): group for group in groups_of(self.owners)}
        return {k: own for k, own in groups.items() if k >= 0 and (kinds is None or self.things[k].kind in kinds)}

    def instances(self) -> list[Instance]:
        """With the spare points last, as one instance that never moves."""
        groups = [(self.things[k], own) for k, own in self.members().items()]
        groups.append((Instance(UNLABELLED, UNLABELLED, (), fixed=True), np.flatnonzero(self.owners == SPARE)))
        return [replace(one, parts=(PointCloud(self.points[k], self.colours[k]),)) for one, k in groups if len(k)]
