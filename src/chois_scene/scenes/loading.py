"""From what a user gives as `--scene` to a scene."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from ..errors import InputError, NewerFormatError
from ..geometry.transforms import Z, rigid
from ..paths import PathLike, user_path
from .apartment import BARE_FLOOR, bare_floor, generate_apartment
from .axes import checked_up, metres_per
from .house import generate_house, generated_name
from .readers.model_file import UniqueNames
from .readers.options import ReaderOptions
from .readers.table import read_table
from .recognition.naming import guesses_for, with_guesses
from .scene import PERSON, READER, Scene


def load_scene(
    source: PathLike = "apartment",
    *,
    storey: int = 0,
    up: str | None = None,
    unit: str | None = None,
    labels: PathLike | None = None,
    ignore: str | Sequence[str] = (),
    recognise: bool | Mapping[str, str] = False,
    reader: int = READER,
) -> Scene:
    """A scene from a file or a Replica folder, or a generated one for `apartment`, `apartment:SEED` and `house:SEED`.

    `storey` counts from 0, the lowest; its floor comes to lie at z = 0. `up` (`y`, `z`, ...) and `unit` (`m`, `cm`,
    ...) are found from the geometry unless given. `labels` is a table as `scene --export labels.csv` writes it, and
    `ignore` names nodes or instances to leave out. With `recognise`, unnamed things are named by their look; it
    may also be the guesses of an earlier reading, as classes by name, and then needs no model.
    `reader` is what a stored plan or run has as `options.reader`; those that have none were read with 1.
    """
    if reader not in range(1, READER + 1):
        fault = NewerFormatError if isinstance(reader, int) and reader > READER else InputError
        raise fault(f"The scene was read by reader {reader!r}; this release has 1 to {READER}. Upgrade.")
    table = None if labels is None else user_path(labels)
    options = ReaderOptions(
        up=None if up is None else checked_up(up),
        scale=None if unit is None else metres_per(unit),
        ignored=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        table=table,
        rows=read_table(table) if table else {},
        reader=reader,
    )
    if isinstance(source, str) and (built_in := generated_name(source)):
        options.refuse_frame(source)
        generate = generate_house if built_in[1] == "house" else generate_apartment
        scene = generate(None if built_in[2] is None else int(built_in[2]))
    elif source == BARE_FLOOR and not os.path.lexists(source):
        scene = bare_floor()
    else:
        from .readers.files import read_scene_file  # the readers take a tenth of a second to import

        scene = read_scene_file(source, options)
    ignored = ignore if isinstance(ignore, str) else list(options.ignored)
    given = {"up": up, "unit": unit, "labels": table and str(table.absolute()), "ignore": ignored}
    read_with = {name: value for name, value in given.items() if value}
    scene = replace(scene, instances=tuple(options.edited(scene.instances)), reader=reader, read_with=read_with)
    options.check_names()
    if (options.ignored or options.rows) and not any(instance.kind == "floor" for instance in scene.instances):
        raise InputError(f"The scene {scene.source} has no floor after --ignore and --labels. Keep one.")
    scene = _on_storey(_without_person_name(scene) if options.refines else scene, storey)
    if not recognise:
        return scene
    return with_guesses(scene, recognise if isinstance(recognise, Mapping) else guesses_for(scene, options), options)


def _without_person_name(scene: Scene) -> Scene:
    """An instance that has the body's name is numbered, as Blender would number it."""
    taken = {instance.name for instance in scene.instances}
    if PERSON not in taken:
        return scene
    name = UniqueNames(taken).take(PERSON)
    renamed = replace(scene[PERSON], name=name, members=scene[PERSON].members or (PERSON,))
    warning = f"The scene's {PERSON!r} is called {name!r}, since {PERSON!r} is the name of the animated body."
    instances = tuple(renamed if one.name == PERSON else one for one in scene.instances)
    return replace(scene, instances=instances, warnings=(*scene.warnings, warning))


def _on_storey(scene: Scene, number: int) -> Scene:
    """The scene moved up or down, so that the storey's floor lies at z = 0."""
    heights = np.array(scene.storey_heights)
    if not isinstance(number, Integral) or not 0 <= number < len(heights):
        choices = ", ".join(f"{k} (floor at {height - heights[0]:.2f} m)" for k, height in enumerate(heights))
        raise InputError(f"The scene {scene.source} has no storey {number!r}. It has: {choices}.")
    drop = rigid(np.eye(3), -heights[number] * Z)
    return replace(
        scene,
        instances=tuple(one.transformed(drop) for one in scene.instances) if heights[number] else scene.instances,
        world_from_scene=drop @ scene.world_from_scene,
        storey_heights=tuple((heights - heights[number]).tolist()),
        storey_number=int(number),
    )
