"""An index of one storey: a few numbers for each instance, so that sampling tasks needs no geometry."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..core.grasps import HOLDS
from ..errors import InputError
from ..geometry.shape import thin
from ..geometry.transforms import from_stance
from ..language.grounding.matching import matches
from ..language.grounding.supports import TOPS
from ..language.nouns import PORTABLE, is_thing
from ..paths import user_path
from ..planning.primitives import support_levels
from ..planning.search.corridors import Stop, floor_plan
from ..scenes.additions import build, parse_addition, with_free_names
from ..scenes.goals import Point
from ..scenes.labels import FIXED, FLOORS, KINDS, UNLABELLED, is_generic
from ..scenes.movable import TALLEST_M, on_floor, why_fixed, why_not_lifted
from ..scenes.relations import SIDES, side_of, wall_between
from ..scenes.scene import Instance, Scene

BUILT_IN = ("lamp", "box", "chair", "stool", "table", "coffee_table", "bin", "plant")
MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".stl")
LANDMARKS = TOPS | {"shelf", "wardrobe", "fridge", "piano", "chair", "stool", "lamp", "plant", "bin", "sink", "cooker"}
LANDMARKS |= {"fireplace", "bath", "washer", "dishwasher", "beanbag"}
SIGHTS = {"tv", "picture", "painting", "mirror", "clock", "plant", "window", "fireplace", "shelf", "flower", "piano"}
KEPT_ON_THE_FLOOR = {"chair", "stool", "table", "nightstand", "chest", "bench"}
SMALL_M, HIGHEST_M = 0.6, 1.7
"""The longest side of a small thing, and the highest that one is fetched from."""
LEAST_SIDE_M = 0.15
"""Anything smaller is an ornament, or a fragment of a scan."""
LEAST_REGION_CELLS = 200
IN_VIEW_M = 4.0
SPOTS = 400


@dataclass(frozen=True)
class IndexedInstance:
    name: str
    label: str
    kind: str
    centre: Point
    size: tuple[float, float, float]
    regions: frozenset[int] = frozenset()
    """The connected parts of the floor from which a person can reach it."""
    on_floor: bool = True
    top_m: float | None = None
    """The height of the surface that things may be put on."""
    open_sides: tuple[str, ...] = ()
    """The relations, such as `in_front_of`, whose side has free floor."""
    in_view: frozenset[str] = frozenset()
    """The landmarks near it with no wall in the way."""
    add: str | None = None
    """Its `--add` text, if it is not in the scene."""
    liftable: bool = True

    @property
    def length_m(self) -> float:
        return max(self.size[:2])

    def gap_to(self, other: "IndexedInstance") -> float:
        """Between their bounding boxes, seen from above."""
        apart = (abs(self.centre[k] - other.centre[k]) - (self.size[k] + other.size[k]) / 2 for k in (0, 1))
        return math.hypot(*(max(gap, 0.0) for gap in apart))


@dataclass(frozen=True)
class FloorSample:
    at: Point
    clearance_m: float
    region: int


@dataclass(frozen=True)
class SceneIndex:
    objects: tuple[IndexedInstance, ...]
    landmarks: tuple[IndexedInstance, ...]
    spots: tuple[FloorSample, ...]
    """A sample of the open floor."""
    addable: tuple[IndexedInstance, ...] = ()
    """Objects to add, one for each task, under names that are free here."""
    small_things: tuple[IndexedInstance, ...] = ()
    sights: tuple[IndexedInstance, ...] = ()
    """What is worth a look. These two are only for everyday tasks."""


def index_scene(scene: Scene, addable: list[IndexedInstance]) -> SceneIndex:
    plan, roomy = floor_plan(scene), _roomy(scene)
    named = [one for one in scene.storey if one.label != UNLABELLED and np.sort(one.size)[1] >= LEAST_SIDE_M]
    named = [one for one in named if one.kind not in FLOORS and (one.kind in KINDS or not is_generic(one.label))]
    movable = [one for one in named if one.kind not in FIXED and why_fixed(scene, one) is None]
    standing = [one for one in named if one.kind in LANDMARKS and one.bounds[0, 2] < 0.3 and one.size[2] > 0.25]
    things = {one: _indexed(scene, one, roomy, standing) for one in dict.fromkeys([*movable, *standing])}

    cells = roomy & (plan.room > 0.35)
    spots = list(zip(plan.centres(cells).round(2).tolist(), plan.room[cells].tolist(), plan.regions[cells].tolist()))
    chosen = [spots[k] for k in np.random.default_rng(0).permutation(len(spots))[:SPOTS]]
    free_names = [with_free_names([parse_addition(f"{one.name}={one.add}")], scene)[0].name for one in addable]
    return SceneIndex(
        tuple(things[one] for one in movable if things[one].regions),
        tuple(things[one] for one in standing if things[one].regions),
        tuple(FloorSample(tuple(at), room, region) for at, room, region in chosen),
        tuple(replace(one, name=name) for one, name in zip(addable, free_names)),
    )


def with_everyday_things(index: SceneIndex, scene: Scene) -> SceneIndex:
    """An open-fronted cabinet counts as a shelf here, as it does in an instruction."""
    standing = [scene[one.name] for one in index.landmarks]
    small = [one for one in scene.storey if is_thing(one.kind) and one.kind not in FIXED | KEPT_ON_THE_FLOOR]
    small = [one for one in small if one.extent.max() < SMALL_M and one.bounds[0, 2] < HIGHEST_M]
    small = [one for one in small if one.kind in PORTABLE or not on_floor(scene, one)]
    roomy = _roomy(scene)
    things = [_indexed(scene, one, roomy, []) for one in small if why_fixed(scene, one) is None]
    sights = [_indexed(scene, one, roomy, standing) for one in scene.storey if one.kind in SIGHTS]
    shelves = {one.name for group in matches("shelf", standing)[:1] for one in group}
    return replace(
        index,
        landmarks=tuple(
            replace(one, kind="shelf", top_m=None) if one.name in shelves else one for one in index.landmarks
        ),
        small_things=tuple(one for one in things if one.regions),
        sights=tuple(replace(one, regions=frozenset()) for one in sights),
    )


def _roomy(scene: Scene) -> np.ndarray:
    plan = floor_plan(scene)
    return plan.free & (np.bincount(plan.regions.ravel())[plan.regions] >= LEAST_REGION_CELLS)


def _indexed(scene: Scene, instance: Instance, roomy: np.ndarray, landmarks: list[Instance]) -> IndexedInstance:
    plan, centre = floor_plan(scene), instance.bounds[:, :2].mean(axis=0)
    beside = Stop.beside(scene, thin(instance.points * [1, 1, 0], 0.05)[:, :2], within_m=0.7).cells
    others = {one.name: one.bounds[:, :2].mean(axis=0) for one in landmarks if one is not instance}
    others = {name: at for name, at in others.items() if np.linalg.norm(at - centre) < IN_VIEW_M}
    ends = np.array(list(others.values())).reshape(-1, 2)
    walled = wall_between(scene, None, np.tile(centre, (len(ends), 1)), ends) if others else np.zeros(0)
    tops = [level for level in support_levels(instance) if level > 0.25] if instance.kind in TOPS else []
    return replace(
        _summary(instance),
        regions=frozenset(plan.regions[beside & roomy].tolist()),
        on_floor=on_floor(scene, instance),
        liftable=not why_not_lifted(scene, instance),
        top_m=max(tops, default=None),
        open_sides=tuple(side for side in SIDES if instance in landmarks and _is_open(scene, instance, side)),
        in_view=frozenset(name for name, hidden in zip(others, walled) if not hidden),
    )


def _summary(instance: Instance) -> IndexedInstance:
    x, y = instance.bounds[:, :2].mean(axis=0).tolist()
    return IndexedInstance(instance.name, instance.label, instance.kind, (x, y), tuple(instance.size.tolist()))


def _is_open(scene: Scene, landmark: Instance, relation: str) -> bool:
    """Whether there is free floor off the middle of that side, in the same room."""
    plan, side = floor_plan(scene), side_of(scene, landmark, relation)
    spot = from_stance(side.stance, np.array([[side.half_size[0] + 0.35, 0.0]]))
    return bool(plan.room[plan.cells(spot)][0] > 0.2 and not wall_between(scene, None, spot, side.stance[None])[0])


def addable_objects(objects: str) -> tuple[list[IndexedInstance], list[str]]:
    """The objects that `--objects` names, and why any of its files is left out."""
    if objects == "builtin":
        return [addable_object(name) for name in BUILT_IN], []
    folder = user_path(objects).absolute()
    files = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in MESH_SUFFIXES]
    things, left_out = [], []
    for path in (path for path in files if not path.name.startswith(".")):
        try:
            things.append(addable_object(str(path)))
        except InputError as error:
            left_out.append(f"{path.name} is left out: {error}")
    if not things:
        found = left_out[0] if left_out else f"It has no {', '.join(MESH_SUFFIXES)} file."
        raise InputError(f"--objects takes `builtin` or a folder of meshes, and {objects} gives no object. {found}")
    return things, left_out


def addable_object(source: str) -> IndexedInstance:
    """A built-in object or a mesh file, perhaps with settings, as `--add` takes it."""
    thing = _summary(build(parse_addition(source)))
    longest = max(hold.largest_side for hold in HOLDS.values())
    if thing.length_m > longest or thing.size[2] > TALLEST_M or sorted(thing.size)[1] < LEAST_SIDE_M:
        raise InputError(f"at {' x '.join(f'{side:.2f}' for side in thing.size)} m it is not for one person to move.")
    return replace(thing, name=thing.name.replace("=", "-").replace(",", "-"), add=source)
