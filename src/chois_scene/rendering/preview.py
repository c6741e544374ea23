"""`preview.png`: the plan from above, and a storyboard close enough to judge hands and feet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..body import skeleton as sk
from ..body.body import Body
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..core.phases import Phase, handling_phases, phases_of
from ..core.plan import Plan
from ..core.raising import raised_motion
from ..core.seating import stages_of
from ..core.steps import person_name
from ..core.timeline import Timeline
from ..scenes.scene import Instance, Scene
from .lettering import fitted, write
from .maps import INK, draw_map, in_turn
from .raycast import Surface
from .scenery import scenery_if_any
from .shading import BACKGROUND, may_show, snapshot
from .storeys import floors_shown, is_on_storey
from .surfaces import atlas_of, hull_round, moved, person_at, surface_of
from .threads import on_threads
from .viewpoints import clearest_camera

PANEL, COLUMNS, MOST_ROWS, GAP, TITLE = (320, 400), 4, 6, 6, 40
MAP = 700, 2 * PANEL[1] + GAP
MAP_WIDTH = MAP[0]
WHOLE_HOLD_FRAMES = 150
"""A shorter step has no room for all of a hold's phases."""
FLESH_M, OUTFIT_M = 0.08, 0.4
"""How far a body reaches beyond its joints: usually, and at most, with hair and clothes."""


@dataclass(frozen=True)
class Performer:
    plan: Plan
    body: Body
    motion: Callable[[slice, Iterable[str]], Motion]
    """Some of the run's frames, with the tracks of the things that are named."""


def draw_preview(title: str, scene: Scene, people: Sequence[Performer]) -> Image.Image:
    """One step gets two rows. Of several, each gets one, or if there are many some do."""
    steps = [one.plan.steps for one in people]
    numbers = (number for own in steps for number in range(len(own)))
    rows = [(k, number, now) for (k, now, planned), number in zip(in_turn(scene, steps), numbers) if not planned.idle]
    most = max(MOST_ROWS, len(people))
    shown = [rows[k] for k in np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)]
    for one in people:
        atlas_of(one.body)  # Pillow decodes a texture when it is first used, which two threads must not do at once
    stage = _Stage({name for one in people for name in one.plan.moved})
    strips = [_Strip(stage, people, k, number, now) for k, number, now in shown]
    panels = [panel for strip in strips for panel in strip.panels(alone=len(rows) == 1)]
    the_map = partial(draw_map, scene, steps[0], MAP, strips[0].sceneries.get(0.0, ()), steps[1:])
    pictures = on_threads(call, [(the_map,), *((panel,) for panel in panels)])

    height = max(2, len(shown)) * (PANEL[1] + GAP) - GAP
    sheet = Image.new("RGB", (MAP_WIDTH + COLUMNS * (PANEL[0] + GAP), TITLE + height), BACKGROUND)
    draw = ImageDraw.Draw(sheet)
    write(draw, (12, TITLE / 2), fitted(title, 20, sheet.width - 24), INK, 20)
    sheet.paste(next(pictures), (0, TITLE))
    for place, picture in enumerate(pictures):
        row, column = divmod(place, COLUMNS)
        sheet.paste(picture, (MAP_WIDTH + GAP + column * (PANEL[0] + GAP), TITLE + row * (PANEL[1] + GAP)))
    if len(rows) > 2:
        whose = [f"{person_name(k)}  " if people[1:] else "" for k in range(len(people))]
        lines = [f"{whose[k]}{number + 1}. {steps[k][number].step}"[:80] for k, number, _ in rows]
        for row, line in enumerate(lines[: (height - 2 * PANEL[1] - 30) // 24]):
            write(draw, (12, TITLE + 2 * PANEL[1] + 24 * (row + 1)), line, INK, 16, "la")
    return sheet


class _Stage:
    """Makes the surface of what nobody moves once for each storey, however many rows show it."""

    def __init__(self, ever_moved: Collection[str]) -> None:
        self._ever_moved, self._fixed = ever_moved, dict[float, list[Surface]]()

    def scenery(self, scene: Scene, without: Collection[str]) -> list[Surface]:
        if scene.level_m not in self._fixed:
            self._fixed[scene.level_m] = self._of(scene, lambda one: one.name not in self._ever_moved)
        standing = self._of(scene, lambda one: one.name in self._ever_moved and one.name not in without)
        return self._fixed[scene.level_m] + standing

    @staticmethod
    def _of(scene: Scene, wanted: Callable[[Instance], bool]) -> list[Surface]:
        part = replace(scene, instances=tuple(filter(wanted, scene.instances)), first=scene.first or scene)
        return [one.ready_for_threads() for one in scenery_if_any(part)]


class _Strip:
    """One step of one person, in the scene as that step finds it."""

    def __init__(self, stage: _Stage, people: Sequence[Performer], person: int, number: int, scene: Scene) -> None:
        self._own, self._others = people[person], [*people[:person], *people[person + 1 :]]
        self._whose, self._number = person_name(person), number
        self._span, self._step = self._own.plan.spans[number]
        self._handled = [*self._step.timeline.all_entities, *self._step.timeline.riders]
        names = dict.fromkeys([*self._handled, *(name for one in self._others for name in one.plan.moved)])
        self._motion = self._own.motion(self._span, names)
        self._floors = floors_shown(scene, self._motion.poses.joints)
        self._things = {name: surface_of(scene[name].own_parts()) for name in names}
        self.sceneries: Mapping[float, list[Surface]] = {
            floor_m: stage.scenery(scene.on_level(floor_m), names) for floor_m in np.unique(self._floors)
        }

    def panels(self, alone: bool) -> Iterator[Callable[[], Image.Image]]:
        """What draws each of them. A step that is `alone` in its run has twice as many."""
        timeline, phases = self._step.timeline, phases_of(self._step.timeline)
        for frame in key_frames(self._motion, timeline)[:: 1 if alone else 2]:
            doing = Phase(phases[frame]).name.lower() if self._step.step.object else self._step.step.action
            label = f"{(self._span.start + frame) / sk.FPS:.1f} s  {doing}"
            label = label if alone else f"step {self._number + 1}  {label}"
            yield partial(self._panel, frame, f"{self._whose}  {label}" if self._others else label)

    def _panel(self, frame: int, label: str) -> Image.Image:
        timeline, floor_m = self._step.timeline, self._floors[frame]
        scenery, own = self.sceneries[floor_m], raised_motion(self._motion[frame : frame + 1], -floor_m)
        placed = {name: moved(thing, own.tracks[name][0]) for name, thing in self._things.items()}
        held, stance = [placed[name] for name in timeline.all_entities], timeline.root[frame]
        ground_m = float(timeline.terrain.floor(stance)) - floor_m
        company = list(self._bystanders(self._span.start + frame, floor_m))
        joints = [poses.joints[0] for _, poses in company]
        partner = joints.pop(0) if self._step.partner is not None else None  # the two are the first of all
        hulls = [hull_round(one, FLESH_M) for one in joints]
        camera = clearest_camera(scenery, held, own.poses.joints[0], stance[2], ground_m, hulls, partner)
        here = [one for name, one in placed.items() if name in self._handled or is_on_storey(one.vertices)]
        seen = [(body, poses) for body, poses in company if may_show(poses.joints[0], OUTFIT_M, camera, PANEL)]
        people = [person_at(body, poses, 0) for body, poses in (*seen, (self._own.body, own.poses))]
        picture = snapshot([*scenery, *here, *people], camera, PANEL)
        font = ImageFont.load_default(14)
        ImageDraw.Draw(picture).text((8, 6), label, INK, font, stroke_width=2, stroke_fill="white")
        return picture

    def _bystanders(self, frame: int, floor_m: float) -> Iterator[tuple[Body, Poses]]:
        """The others who are on that storey, with its floor at z = 0."""
        for one in self._others:
            poses = raised_motion(one.motion(slice(frame, frame + 1), ()), -floor_m).poses
            if is_on_storey(poses.joints[0]):
                yield one.body, poses


def key_frames(motion: Motion, timeline: Timeline) -> list[int]:
    """Walking up, taking hold, on the way, letting go, and the end. Walkers are caught in mid-stride."""
    stride = np.linalg.norm(np.subtract(*motion.poses.joints[:, sk.ANKLES].swapaxes(0, 1)), axis=1)
    phases, holds = handling_phases(timeline), [one.contact for one in timeline.handlings]

    def striding(phase: Phase, count: int) -> list[int]:
        own = np.flatnonzero(phases == phase)
        parts = np.array_split(own.repeat(count) if len(own) else np.zeros(count, int), count)  # a phase may be short
        middles = [frames[len(frames) // 4 : len(frames) - len(frames) // 4] for frames in parts]
        return [int(frames[stride[frames].argmax()]) for frames in middles]

    if (stages := stages_of(timeline)).any() or (not holds and not np.ptp(timeline.root[:, :2], axis=0).any()):
        first = max(int(np.argmax(stages > 0)) - 2 * sk.FPS, 0)
        return np.linspace(first, len(motion) - 1, 8).astype(int).tolist()
    if not holds:
        return [*striding(Phase.APPROACH, 7), len(motion) - 1]
    if len(motion) < WHOLE_HOLD_FRAMES or holds[0].first < 0 or holds[-1].last >= len(motion):
        return np.linspace(0, len(motion) - 1, 8).astype(int).tolist()
    first, again, last = holds[0].first - 1, holds[-1].first - 1, holds[-1].last - 1
    if timeline.jointed:
        return [
            max(first - 30, 0),
            max(first - 12, 0),
            *np.linspace(first, last, 5).astype(int).tolist(),
            len(motion) - 1,
        ]
    on_the_way = (
        [max(first - 14, 0), *striding(Phase.MOVE, 3)]
        if len(holds) == 1
        else [*striding(Phase.MOVE, 2), again - 50, again + 2]
    )
    return sorted(
        [min(*striding(Phase.APPROACH, 2), max(first - 30, 0)), first + 2, *on_the_way, last, len(motion) - 1]
    )
