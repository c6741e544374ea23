"""`--add`: objects that are put in the scene before the task."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.world import Addition
from ..errors import InputError, prefixed
from ..geometry.transforms import Z, rigid, upright
from ..paths import user_path
from .furniture import FURNITURE, Sizes
from .labels import kind_of, label_of
from .mass import parse_mass
from .obstacles import Obstacles
from .scene import PERSON, READER, Instance, Scene

SYNTAX = "[NAME=]OBJECT[,height=M][,mass=KG][,up=y|z][,at=X:Y:DEGREES]"
HEIGHTS_M = (0.05, 2.5)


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
        from .readers.objects import read_object  # which brings in the readers of every format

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
    instance = build(addition, scene.reader).transformed(upright(np.array([x, y, 0.0, np.radians(degrees)])))
    drop = Obstacles(scene).gap_below(instance.points[instance.points[:, 2] < 0.003])
    return scene.with_instance(instance.transformed(rigid(np.eye(3), -drop * Z)) if abs(drop) < 0.05 else instance)
