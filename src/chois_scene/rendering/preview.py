"""`preview.png`: the plan from above, and a storyboard close enough to judge hands and feet."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from PIL import Image, ImageDraw, ImageFont

from ..body import skeleton as sk
from ..body.body import Body
from ..core.motion import Motion
from ..core.phases import Phase, handling_phases, phases_of
from ..core.plan import Plan
from ..core.raising import raised_motion
from ..core.seating import stages_of
from ..core.steps import person_name
from ..core.timeline import Timeline
from ..geometry.transforms import unit, wrap
from ..scenes.scene import STOREY_HEIGHT_M, Scene
from .camera import Camera
from .lettering import fitted, write
from .maps import INK, draw_map, in_turn
from .raycast import Surface
from .scenery import CUTAWAY, scenery_of
from .shading import BACKGROUND, snapshot
from .storeys import floors_shown
from .surfaces import moved, person_at, surface_of
from .threads import on_threads

PANEL, COLUMNS, MOST_ROWS, GAP, TITLE = (320, 400), 4, 6, 6, 40
MAP_WIDTH = 700
WHOLE_HOLD_FRAMES = 150
"""A shorter step has no room for all of a hold's phases."""
WATCHED = [*sk.WRISTS, *sk.WRISTS, *sk.TOES, *sk.KNEES, sk.PELVIS, sk.HEAD]
"""The joints that a camera should see. Hands count twice."""
COMPANY_WITHIN_M = 4.5
"""Nobody who is farther off can be between the person and the camera."""
BEST_ANGLE = np.radians(72)
"""From the way that the person faces."""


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
    height = max(2, len(shown)) * (PANEL[1] + GAP) - GAP
    sheet = Image.new("RGB", (MAP_WIDTH + COLUMNS * (PANEL[0] + GAP), TITLE + height), BACKGROUND)
    draw, place = ImageDraw.Draw(sheet), 0
    write(draw, (12, TITLE / 2), fitted(title, 20, sheet.width - 24), INK, 20)
    for k, number, now in shown:
        (span, planned), others = people[k].plan.spans[number], [*people[:k], *people[k + 1 :]]
        handled = [*planned.timeline.all_entities, *planned.timeline.riders]
        names = dict.fromkeys([*handled, *(name for one in others for name in one.plan.moved)])
        motion, phases = people[k].motion(span, names), phases_of(planned.timeline)
        floors = floors_shown(now, motion.poses.joints)
        sceneries = {floor_m: _scenery(now.on_level(floor_m), names) for floor_m in np.unique(floors)}
        if not place:
            size = MAP_WIDTH, 2 * PANEL[1] + GAP
            sheet.paste(draw_map(scene, steps[0], size, sceneries.get(0.0), steps[1:]), (0, TITLE))
        things = {name: surface_of(now[name].own_parts()) for name in names}
        frames, views = key_frames(motion, planned.timeline)[:: 1 if len(rows) == 1 else 2], []
        for frame in frames:
            scenery, own = sceneries[floors[frame]], raised_motion(motion[frame : frame + 1], -floors[frame])
            placed = {name: moved(thing, own.tracks[name][0]) for name, thing in things.items()}
            held, stance = [placed[name] for name in planned.timeline.all_entities], planned.timeline.root[frame]
            ground_m = float(planned.timeline.terrain.floor(stance)) - floors[frame]
            company = _bystanders(others, span.start + frame, floors[frame])
            camera = clearest_camera(scenery, held, own.poses.joints[0], stance[2], ground_m, company)
            here = [one for name, one in placed.items() if name in handled or _on_storey(one)]
            views.append(([scenery, *here, *company, person_at(people[k].body, own.poses, 0)], camera, PANEL))
        for frame, panel in zip(frames, on_threads(snapshot, views)):
            x, y = MAP_WIDTH + GAP + place % COLUMNS * (PANEL[0] + GAP), TITLE + place // COLUMNS * (PANEL[1] + GAP)
            sheet.paste(panel, (x, y))
            doing = Phase(phases[frame]).name.lower() if planned.step.object else planned.step.action
            label = f"{(span.start + frame) / sk.FPS:.1f} s  {doing}"
            label = f"step {number + 1}  {label}" if len(rows) > 1 else label
            label = f"{person_name(k)}  {label}" if others else label
            draw.text((x + 8, y + 6), label, INK, ImageFont.load_default(14), stroke_width=2, stroke_fill="white")
            place += 1
    if len(rows) > 2:
        whose = [f"{person_name(k)}  " if people[1:] else "" for k in range(len(people))]
        lines = [f"{whose[k]}{number + 1}. {steps[k][number].step}"[:80] for k, number, _ in rows]
        for row, line in enumerate(lines[: (height - 2 * PANEL[1] - 30) // 24]):
            write(draw, (12, TITLE + 2 * PANEL[1] + 24 * (row + 1)), line, INK, 16, "la")
    return sheet


def _bystanders(people: Sequence[Performer], frame: int, floor_m: float) -> list[Surface]:
    """Those of the people who are on that storey, with its floor at z = 0."""
    poses = (raised_motion(one.motion(slice(frame, frame + 1), ()), -floor_m).poses for one in people)
    return list(filter(_on_storey, (person_at(one.body, own, 0) for one, own in zip(people, poses))))


def _on_storey(surface: Surface) -> bool:
    return bool(-0.5 < surface.vertices[:, 2].mean() < STOREY_HEIGHT_M)


def _scenery(scene: Scene, moved: Collection[str]) -> Surface:
    still = tuple(one for one in scene.instances if one.name not in moved)
    return scenery_of(replace(scene, instances=still, first=scene.first or scene))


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


def clearest_camera(
    scenery: Surface,
    things: list[Surface],
    joints: Float[Array, "52 3"],
    heading: float,
    ground_m: float = 0.0,
    company: Sequence[Surface] = (),
) -> Camera:
    """Of the cameras round the person, the one that sees most of them and the object, best from ahead and aside."""
    corners = [thing.vertices[:: max(1, len(thing.vertices) // 4)] for thing in things]
    towards = sum((thing.vertices.mean(axis=0) - joints[sk.PELVIS])[:2] for thing in things)
    target = np.append(joints[sk.PELVIS, :2] + 0.4 * towards * (np.linalg.norm(towards) < 1.2), ground_m + 0.9)
    watched = np.vstack([joints[WATCHED], *corners])

    company = [one for one in company if np.linalg.norm(one.corners.mean(axis=0) - target) < COMPANY_WITHIN_M]

    def cost(angle: float, elevation: float) -> float:
        camera = Camera.orbiting(target, heading + angle, elevation)
        directions, lengths = unit(watched - camera.eye), np.linalg.norm(watched - camera.eye, axis=1)
        start, eyes = CUTAWAY.starts(camera, directions), np.broadcast_to(camera.eye, directions.shape)
        hidden = start + scenery.triangles.cast(eyes + start[:, None] * directions, directions)[0] < lengths
        covered = sum((one.triangles.cast(eyes, directions)[0] < lengths - 0.1)[: len(WATCHED)].sum() for one in things)
        for one in company:
            hidden |= one.triangles.cast(eyes, directions)[0] < lengths
        return hidden.sum() + 0.5 * covered + 1.5 * abs(abs(wrap(angle)) - BEST_ANGLE) + elevation

    views = [(angle, elevation) for angle in np.radians(np.arange(0, 360, 18)) for elevation in (0.22, 0.55)]
    angle, elevation = min(views, key=lambda view: cost(*view))
    return Camera.orbiting(target, heading + angle, elevation)
