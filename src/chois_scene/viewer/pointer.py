"""What a click in the scene has marked, and the outlines of all that can be moved."""

from itertools import product

import numpy as np
from viser import GuiApi

from ..geometry.parts import box_of
from ..geometry.transforms import Z
from ..pipeline.pointing import PointedAt
from ..scenes.movable import why_fixed
from . import markup
from .marks import OBJECT, add_label, group
from .scene_graph import WORLD, SceneGraph

HINT = "Click anything for its name."
PICKED, MOVABLE = f"{WORLD}/picked", f"{WORLD}/movable"
_CORNERS = np.array(list(product((0, 1), repeat=3)))
EDGES = np.array([(a, b) for a, b in product(_CORNERS, repeat=2) if (a <= b).all() and (b - a).sum() == 1])
"""Of a unit cube."""


class Pointer:
    def __init__(self, gui: GuiApi, view: SceneGraph) -> None:
        self._view, self._note, self._list = view, gui.add_html(markup.note([HINT])), gui.add_html("")
        self.marked: PointedAt | None = None
        self._outlines, self._outlined = list[str](), tuple[object, ...]()

    def click(self, origin: np.ndarray, direction: np.ndarray) -> None:
        self.unmark()
        if picked := self._view.picked(origin, direction):
            (instance, point), api = picked, self._view.api
            x, y, z = point.tolist()
            self.marked = PointedAt(instance.name, (x, y, z))
            group(api, PICKED)
            api.add_icosphere(f"{PICKED}/dot", 0.04, OBJECT, position=point, cast_shadow=False)
            add_label(api, f"{PICKED}/name", instance.name, point + 0.05 * Z)
            reason = why_fixed(self._view.scene, instance)
            can = f"It cannot be moved: {reason}." if reason else "It can be moved."
            self._note.content = markup.note(
                [f"{instance.name} (class: {instance.label}), clicked at {x:.2f},{y:.2f}", can]
            )

    def unmark(self) -> None:
        self._view.api.remove_by_name(PICKED)
        self.marked, self._note.content = None, markup.note([HINT])

    def show_movable(self, shown: bool) -> None:
        """A box round each, which goes with it if the run moves it, and their names in the panel."""
        view, api = self._view, self._view.api
        if self._outlined == (wanted := (view.scene, *view.moved) if shown else ()):
            return
        for path in self._outlines:
            api.remove_by_name(path)
        things = [one for one in view.scene.storey if not why_fixed(view.scene, one)] if shown else []
        self._outlined, self._outlines = wanted, []
        for number, thing in enumerate(things):
            node = view.moved.get(thing.name)
            low, high = box_of(thing.shape.points) if node else thing.bounds + view.scene.level_m * Z
            self._outlines.append(f"{WORLD}/{node}/outline" if node else f"{MOVABLE}/{number}")
            api.add_line_segments(self._outlines[-1], low + EDGES * (high - low), OBJECT, thickness=0.012)
        names = ", ".join(sorted(one.name for one in things)) or "nothing"
        self._list.content = markup.note([f"Can be moved: {names}."] if shown else [])
