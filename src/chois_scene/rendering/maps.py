"""A scene from above, with names, a metre grid in the world frame, and a plan if there is one."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import cycle

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import (
    binary_dilation,
    binary_erosion,
    maximum_filter,
    minimum_filter,
    morphological_gradient,
)
from scipy.spatial import ConvexHull

from ..core.constraints import WAYPOINT_FRAMES
from ..core.plan import PlannedStep
from ..core.steps import person_name
from ..core.world import WorldState
from ..geometry.boxes import points_within
from ..geometry.transforms import X, from_stance, transform, turn_xy
from ..scenes.labels import FLOORS, UNLABELLED, WALLS
from ..scenes.rooms import Room
from ..scenes.scene import Instance, Scene
from .adaptive import sampled_adaptively
from .camera import Camera
from .lettering import text_length, write
from .raycast import NOTHING, Surface, in_chunks, trace
from .scenery import HEAD_ROOM_M, scenery_of
from .shading import BACKGROUND, PLAIN

INK, PERSON, OBJECT, LANDMARK = (52, 54, 62), (28, 100, 200), (224, 88, 16), (20, 136, 84)
BLOCKED = (208, 24, 40)
ROOMS = (176, 48, 96), (24, 112, 176), (40, 128, 56), (176, 104, 0), (112, 64, 176), (0, 128, 128), (128, 80, 48)
PEOPLE = PERSON, (168, 40, 152), (0, 140, 150), (120, 84, 36), (96, 64, 200), (200, 40, 80), (110, 130, 0), (70, 70, 70)
MARGIN_M, AROUND_PLAN_M = 0.6, 2.5
LONGEST_NAME = 20
"""A longer name gives way to the class."""
OVERSAMPLING = 2
"""Lines and text are drawn at this many times the size, then reduced."""


@dataclass(frozen=True)
class _Canvas:
    draw: ImageDraw.ImageDraw
    corner: Float[Array, "2"]
    """The world point at the top left."""
    pixels_per_m: float
    taken: list[tuple[float, float, float, float]]
    """The boxes of the texts so far."""

    def pixels(self, points: Float[Array, "n d"]) -> list[tuple[float, float]]:
        return [(x, y) for x, y in (points[:, :2] - self.corner) * [1, -1] * self.pixels_per_m]

    def line(self, points: Array, colour: tuple[int, ...], width: int = 2) -> None:
        self.draw.line(self.pixels(points), colour, width * OVERSAMPLING, joint="curve")

    def dots(self, points: Array, colour: tuple[int, ...], radius: float = 3.5) -> None:
        for pixel in self.pixels(points):
            self.draw.circle(pixel, radius * OVERSAMPLING, colour, "white", OVERSAMPLING)

    def outline(self, points: Array, colour: tuple[int, ...], opacity: int) -> None:
        hull = points[ConvexHull(points[:, :2], qhull_options="QJ").vertices]
        self.draw.polygon(self.pixels(hull), (*colour, opacity), colour, 2 * OVERSAMPLING)

    def text(self, point: Array, text: str, colour: tuple[int, ...] = INK, anchor: str = "mm", size: int = 12) -> None:
        """At the point or just beside it, or not at all if that would cover another text."""
        ((x, y),), points, text = self.pixels(point[None]), size * OVERSAMPLING, " ".join(text.split())[:32]
        width, usual = text_length(text, points), ImageFont.load_default(points)
        left = x - width * "lmr".index(anchor[0]) / 2
        for shift in np.array([0, 1, -1]) * 14 * OVERSAMPLING:
            _, top, _, bottom = self.draw.textbbox((x, y + shift), text, usual, anchor)
            box = left, top, left + width, bottom
            if not any(box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in self.taken):
                self.taken.append(box)
                write(self.draw, (x, y + shift), text, colour, points, anchor, outline_px=3)
                return


def draw_map(
    scene: Scene,
    steps: Sequence[PlannedStep] = (),
    size: tuple[int, int] = (1100, 1100),
    scenery: Sequence[Surface] = (),
    others: Sequence[Sequence[PlannedStep]] = (),
) -> Image.Image:
    """The whole storey with its rooms, or with steps the part of it where they happen.

    Steps on several storeys get a map of each, one below the other. `others` are those of further people.
    """
    during = list(in_turn(scene, [steps, *others]))
    floors = [_floor_of(scene, one) for _, _, one in during]
    if len(set(floors)) < 2:
        return _one_map(scene, during, size, scenery)
    sheet, storeys = Image.new("RGB", size, BACKGROUND), sorted(set(floors), reverse=True)
    part = size[0], size[1] // len(storeys)
    for row, floor_m in enumerate(storeys):
        own = [one for one, at in zip(during, floors) if at == floor_m]
        sheet.paste(_one_map(own[0][1].on_level(floor_m), own, part, ()), (0, row * part[1]))
    return sheet


def in_turn(scene: Scene, people: Sequence[Sequence[PlannedStep]]) -> Iterator[tuple[int, Scene, PlannedStep]]:
    """Each step, with its person's number and the scene that it was planned in."""
    for number, steps in enumerate(people):
        yield from ((number, now, step) for now, step in scene.during(steps))
        last = reduce(WorldState.after, (one.timeline for one in steps), WorldState())
        scene = scene.at(last.on_level(0.0)) if people[number + 1 :] else scene


def _floor_of(scene: Scene, step: PlannedStep) -> float:
    """Of the storey on which it starts."""
    return min(scene.storey_heights, key=lambda height: abs(height - step.timeline.terrain.level_m))


def _one_map(
    scene: Scene, during: Sequence[tuple[int, Scene, PlannedStep]], size: tuple[int, int], scenery: Sequence[Surface]
) -> Image.Image:
    steps = [step for *_, step in during]
    picture, canvas = _blank_map(scene, steps, size, scenery)
    if steps:
        goals = [scene[name] for step in steps for name in step.step.landmarks]
        _rooms(picture, canvas, {goal: LANDMARK for goal in goals if isinstance(goal, Room)})
    else:
        rooms = [room for room in scene.rooms if room.storey == scene.storey_number]
        _rooms(picture, canvas, dict(zip(rooms, cycle(ROOMS))))
    for number, now, step in during:
        _paths(canvas, now, step, PEOPLE[number])
    numbers = sorted({number for number, *_ in during})
    for number in numbers:
        own = [step for whose, _, step in during if whose == number]
        _captions(canvas, own, person_name(number) if any(numbers) else "start", PEOPLE[number])
    named = _taking_part(canvas, scene, steps)
    _names(canvas, (instance for instance in scene.storey if instance.name not in named))
    return picture.reduce(OVERSAMPLING)


def draw_blocked_map(scene: Scene, marks: Iterable[tuple[str, list[float] | None, list[str]]]) -> Image.Image:
    """The whole storey. Each mark is an object's name (or none), where it is blocked, and the names of what by."""
    picture, canvas = _blank_map(scene, (), (1100, 1100))
    for name, position, blockers in marks:
        for instance, colour in ((scene[one], OBJECT if one == name else BLOCKED) for one in (*blockers, name) if one):
            if instance.kind not in WALLS:
                canvas.outline(instance.points, colour, 50)
        if position:
            for way in ([1, 1], [1, -1]):
                canvas.line(position + np.outer([-0.16, 0.16], way), BLOCKED, 4)
            canvas.text(np.add(position, [0, 0.2]), f"{name} is blocked" if name else "blocked", BLOCKED, "md")
    _names(canvas, scene.storey)
    return picture.reduce(OVERSAMPLING)


def draw_numbered_map(scene: Scene, numbers: Mapping[str, int], size: tuple[int, int] = (1400, 1400)) -> Image.Image:
    """The whole storey, with the number of each instance that `numbers` names."""
    picture, canvas = _blank_map(scene, (), size)
    for instance in sorted((one for one in scene.storey if one.name in numbers), key=lambda one: one.size.prod()):
        canvas.text(instance.bounds.mean(axis=0), str(numbers[instance.name]))
    return picture.reduce(OVERSAMPLING)


def _blank_map(
    scene: Scene, steps: Sequence[PlannedStep], size: tuple[int, int], scenery: Sequence[Surface] = ()
) -> tuple[Image.Image, _Canvas]:
    low, high = _view(scene, steps, size)
    scale = float(size[0] / (high - low)[0])
    corner = np.array([low[0], high[1]])

    picture = _from_above(scene, scenery or [scenery_of(scene)], corner, scale, size)
    picture = picture.resize((size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), Image.Resampling.BILINEAR)
    canvas = _Canvas(ImageDraw.Draw(picture, "RGBA"), corner, scale * OVERSAMPLING, [])
    _grid(canvas, low, high)
    return picture, canvas


def _view(scene: Scene, steps: Sequence[PlannedStep], size: tuple[int, int]) -> tuple[Array, Array]:
    """The corners of a rectangle of the picture's proportions, with as little outside the scene as can be."""
    corners = np.concatenate([instance.bounds[:, :2] for instance in scene.storey])
    first, last = low, high = corners.min(axis=0) - MARGIN_M, corners.max(axis=0) + MARGIN_M
    if steps:
        path = np.concatenate([step.timeline.waypoints[:, :2] for step in steps])
        low = np.maximum(first, path.min(axis=0) - AROUND_PLAN_M)
        high = np.minimum(last, path.max(axis=0) + AROUND_PLAN_M)
    half = np.array(size) * ((high - low) / size).max() / 2
    play = ((last - first) / 2 - half).clip(0)
    centre = ((low + high) / 2).clip((first + last) / 2 - play, (first + last) / 2 + play)
    return centre - half, centre + half


def _from_above(
    scene: Scene, scenery: Sequence[Surface], corner: Array, scale: float, size: tuple[int, int]
) -> Image.Image:
    camera = Camera(np.append(corner, HEAD_ROOM_M), np.append(corner, 0), scale, orthographic=True)

    def sample(pixels: Array) -> Array:
        """Red, green, blue, and the depth in centimetres."""
        depth, ids, colours = map(np.concatenate, zip(*(trace(scenery, camera, one)[:3] for one in in_chunks(pixels))))
        colours = np.where(ids == NOTHING, np.array(BACKGROUND, np.float32)[:, None], 0.65 * colours.T + 0.35 * 255)
        return np.vstack([colours, 100 * depth.clip(0, HEAD_ROOM_M)])

    *colours, depth_cm = sampled_adaptively(sample, np.array([0.5, 0.5]), size, PLAIN)
    pixels = np.stack(colours, axis=-1, dtype=np.uint8, casting="unsafe")
    steps = morphological_gradient(depth_cm, 2) > 6
    pixels[steps] = 0.6 * pixels[steps]

    width_m, height_m = (np.array(size) - 1e-6) / scale
    band = np.append(corner - [0, height_m], 0.3), np.append(corner + [width_m, 0], 1.8)
    points = [points_within(one.points, *band) for one in scene.storey if one.kind == "wall"]
    x, y, _ = np.concatenate([np.zeros((0, 3)), *points]).T
    walls = np.zeros(size[::-1], bool)
    walls[((corner[1] - y) * scale).astype(int), ((x - corner[0]) * scale).astype(int)] = True
    side = 3 + 2 * int(0.12 * scale)
    pixels[minimum_filter(maximum_filter(binary_dilation(walls), side), side, mode="constant")] = (92, 94, 104)
    return Image.fromarray(pixels)


def _grid(canvas: _Canvas, low: Array, high: Array) -> None:
    pitch = 1 if (high - low).max() < 25 else 5
    for axis, anchor in ((0, "md"), (1, "lm")):
        for metres in range(pitch * int(np.ceil(low[axis] / pitch)), int(np.floor(high[axis])) + 1, pitch):
            ends = np.array([low, high]) + 4 / canvas.pixels_per_m
            ends[:, axis] = metres
            canvas.line(ends, (*INK, 22), 1)
            canvas.text(ends[0], f"{'xy'[axis]}={metres}", (120, 122, 130), anchor)


def _rooms(picture: Image.Image, canvas: _Canvas, colours: Mapping[Room, tuple[int, ...]]) -> None:
    """Tints each room's floor, more strongly along its outline, and names it."""
    layer = Image.new("RGBA", picture.size)
    draw = ImageDraw.Draw(layer)
    for room, colour in colours.items():
        for cells, opacity in ((room.area, 20), (room.area & ~binary_erosion(room.area), 170)):
            steps = np.diff(cells.astype(np.int8), axis=1, prepend=0, append=0)
            for (x, first), (_, past) in zip(np.argwhere(steps > 0), np.argwhere(steps < 0)):
                corners = np.array([[x, first], [x + 1, first], [x + 1, past], [x, past]]) - 0.5
                draw.polygon(canvas.pixels(room.grid.places(corners)), (*colour, opacity))
    picture.paste(layer, mask=layer)
    for room, colour in colours.items():
        canvas.text(room.centre, room.name, colour, size=18)


def _paths(canvas: _Canvas, scene: Scene, step: PlannedStep, colour: tuple[int, ...]) -> None:
    timeline = step.timeline
    for landmark in (scene[name] for name in step.step.landmarks):
        if not isinstance(landmark, Room):
            canvas.outline(landmark.points, LANDMARK, 40)
    for name, path in timeline.paths.items():
        canvas.outline(scene[name].points, OBJECT, 30)
        for span in (handling.span for handling in timeline.handlings):
            opacity = 170 if span.stop == len(timeline) else 70
            canvas.outline(transform(timeline.tracks[name][span.stop - 1], scene[name].shape.points), OBJECT, opacity)
        canvas.line(path, OBJECT)
        canvas.dots(path[::WAYPOINT_FRAMES], OBJECT)
    canvas.line(timeline.root, colour)
    for stance in timeline.waypoints:
        canvas.line(from_stance(stance, np.outer([0, 0.16], X)), colour, 1)
    canvas.dots(timeline.waypoints, colour)
    canvas.dots(np.reshape(step.via, (-1, 2)), LANDMARK, 6)


def _captions(canvas: _Canvas, steps: Sequence[PlannedStep], label: str, ink: tuple[int, ...]) -> None:
    """Marks one person's start, and the end of each of several steps."""
    start = steps[0].timeline.waypoints[0]
    canvas.dots(start[None], ink, 7)
    canvas.text(start[:2] - turn_xy(0.3 * X[:2], start[2]), label, ink)
    for number, step in enumerate(steps if len(steps) > 1 else (), 1):
        if not step.idle:
            canvas.text(step.end, str(number))


def _taking_part(canvas: _Canvas, scene: Scene, steps: Sequence[PlannedStep]) -> Collection[str]:
    """Names the instances of the steps, and returns those names."""
    colours = {name: LANDMARK for one in steps for name in one.step.landmarks if not isinstance(scene[name], Room)}
    colours |= {one.step.object: OBJECT for one in steps if one.step.object}
    for name, colour in colours.items():
        canvas.text(np.array([scene[name].bounds[:, 0].mean(), scene[name].bounds[1, 1]]), name, colour, "md")
    return colours


def _names(canvas: _Canvas, instances: Iterable[Instance]) -> None:
    unnamed = WALLS | FLOORS | {"ceiling", UNLABELLED}
    things = [one for one in instances if one.kind not in unnamed and one.bounds[0, 2] < 1.3]
    for instance in sorted(things, key=lambda one: -one.size.prod()):
        canvas.text(
            instance.bounds.mean(axis=0), instance.name if len(instance.name) <= LONGEST_NAME else instance.label
        )
