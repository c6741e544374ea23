"""`--add`: objects put in the scene before the task, by default on free floor from which the task can be done."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from ..core.plan import Addition
from ..errors import ImpossibleError, InputError, prefixed
from ..geometry.transforms import Z, about, rigid
from ..paths import user_path
from ..scenes.furniture import FURNITURE, Sizes
from ..scenes.labels import kind_of, label_of
from ..scenes.mass import parse_mass
from ..scenes.obstacles import Obstacles
from ..scenes.readers.objects import read_object
from ..scenes.scene import PERSON, READER, Instance, Scene
from ..scenes.space import Space, distance_to
from .search.corridors import floor_plan
from .search.floorplan import STRIDE
from .search.footprints import OBJECT_MARGIN_M, outline

SYNTAX = "[NAME=]OBJECT[,height=M][,mass=KG][,up=y|z][,at=X:Y:DEGREES]"
HEIGHTS_M = (0.05, 2.5)
FROM_ANCHOR_M = (2.2, 3.8)
"""An object is put a walk of about this length from what the instruction names with it."""
WALK_ROUND_M = 0.75


def parse_addition(text: str) -> Addition:
    head, *settings = (part.strip() for part in re.split(r",(?=\s*\w+\s*=|\s*$)", text))
    name, word = ("", head) if "=" not in head or os.path.lexists(head) else map(str.strip, head.split("=", 1))
    with prefixed(f"--add {text!r}"):
        addition = named_addition(name, word)
    for setting in filter(None, settings):
        key, _, value = (part.strip().lower() for part in setting.partition("="))
        try:
            numbers = [float(number) for number in value.split(":")]
        except ValueError:
            numbers = []
        if key == "height" and len(numbers) == 1 and HEIGHTS_M[0] <= numbers[0] <= HEIGHTS_M[1]:
            addition = replace(addition, height_m=numbers[0])
        elif key == "mass":
            with prefixed(f"--add {text!r}"):
                addition = replace(addition, mass_kg=parse_mass(value))
        elif key == "at" and len(numbers) in (2, 3) and np.isfinite(numbers).all():
            addition = replace(addition, at=(numbers[0], numbers[1], [*numbers, 0.0][2]))
        elif key == "up" and value in ("y", "z") and addition.object not in FURNITURE:
            addition = replace(addition, up=value)
        else:
            heights = f"heights from {HEIGHTS_M[0]} to {HEIGHTS_M[1]} m"
            raise InputError(f"--add {text!r}: cannot use {setting!r}. The form is {SYNTAX}, with {heights}.")
    return addition


def named_addition(name: str, word: str, folder: Path = Path()) -> Addition:
    """`word` is a built-in object, or a file relative to `folder`."""
    if re.search(r"[./\\]", word):
        path = folder / user_path(word)
        if not os.path.lexists(path):
            raise InputError(f"there is no file {word!r}.")
        return Addition(name or path.stem, str(path.absolute()))
    label = label_of(word)
    thing = next((key for key in (label.replace(" ", "_"), kind_of(label)) if key in FURNITURE), None)
    if thing is None or "," in word:
        known = f"Give a mesh file, or one of: {', '.join(FURNITURE)}."
        raise InputError(f"there is no built-in object {word!r}. {known}")
    return Addition(name or thing, thing)


def with_free_names(additions: Sequence[Addition], scene: Scene) -> list[Addition]:
    """The additions, numbered where their names are taken."""
    taken, named = {instance.name for instance in scene.instances} | {PERSON}, []
    for addition in additions:
        names = (addition.name, *(f"{addition.name}_{number}" for number in range(2, len(taken) + 3)))
        named.append(replace(addition, name=next(name for name in names if name not in taken)))
        taken.add(named[-1].name)
    return named


def build(addition: Addition, reader: int = READER) -> Instance:
    """The object at the origin."""
    if addition.object not in FURNITURE:
        path = Path(addition.object)
        parts = read_object(path, addition.up, addition.height_m, reader)
        label = label_of(addition.name)
        return Instance(addition.name, label, parts, path.name, added=True, given_mass_kg=addition.mass_kg)
    label, parts = label_of(addition.object), tuple(FURNITURE[addition.object](Sizes()))
    instance = Instance(addition.name, label, parts, added=True, front=0.0, given_mass_kg=addition.mass_kg)
    scale = addition.height_m / instance.size[2] if addition.height_m else 1.0
    return instance.transformed(np.diag([scale, scale, scale, 1.0]))


def add(scene: Scene, addition: Addition) -> Scene:
    """The scene with an addition whose place is known, standing on the floor there."""
    assert addition.at is not None
    x, y, degrees = addition.at
    instance = build(addition, scene.reader)
    stance = np.array([x, y, np.radians(degrees)])
    if outline(instance.points, 0.0).slack(Space.of(scene), stance) <= -OBJECT_MARGIN_M + 1e-3:
        raise ImpossibleError(
            f"There is no free floor for {addition.name!r} at {x:g}:{y:g}. Leave out `at` to have some found."
        )
    instance = instance.transformed(rigid(about(Z, stance[2]), np.array([x, y, 0.0])))
    drop = Obstacles(scene).gap_below(instance.points[instance.points[:, 2] < 0.003])
    return scene.with_instance(instance.transformed(rigid(np.eye(3), -drop * Z)) if abs(drop) < 0.05 else instance)


def added_again(scene: Scene, added: Sequence[Mapping[str, Any]]) -> Scene:
    """The scene with the `added` of a plan or a run."""
    return reduce(add, map(Addition.from_json, added), scene)


def places(
    scene: Scene,
    addition: Addition,
    anchors: list[Instance],
    kept_free: Sequence[Sequence[float]],
    rng: np.random.Generator,
) -> Iterator[Addition]:
    """The addition at one open spot after another, each a short walk from an anchor if there are any."""
    plan = floor_plan(scene)
    radius = np.linalg.norm(build(addition, scene.reader).bounds[:, :2], axis=1).max()
    cost = 3 * (radius + WALK_ROUND_M - plan.room).clip(0) + rng.uniform(0, 0.15, plan.room.shape)
    if anchors:
        mask = plan.space.grid.mask(np.concatenate([anchor.points for anchor in anchors]))
        walked = plan.distances(distance_to(mask)[::STRIDE, ::STRIDE] < 0.5)
        cost += np.abs(np.minimum(walked, 50.0) - rng.uniform(*FROM_ANCHOR_M))
    usable = plan.room > radius + 0.1
    for point in kept_free:
        usable &= ~plan.around(np.array([point]), radius + WALK_ROUND_M)
    spots = plan.centres(usable)[cost[usable].argsort()]
    if not len(spots):
        raise ImpossibleError(f"There is no free floor large enough for {addition.name!r}.")
    while len(spots):
        yield replace(
            addition, at=(round(float(spots[0, 0]), 3), round(float(spots[0, 1]), 3), float(15 * rng.integers(24)))
        )
        spots = spots[np.linalg.norm(spots - spots[0], axis=1) > 0.8]
