"""Reads a modelled scene, as artists export them, into floors, walls and things."""

from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.parts import area_of, triangles_of
from ..axes import UNITS_M, Z_UP_FROM_Y_UP, reading_notes, recentring, upright
from ..labels import label_of
from ..scene import Instance, Scene
from .assembly import assembled
from .doors import with_doors_hung
from .grouping import instances_of
from .limits import check_extent, check_surface
from .model_file import ModelFile, Node, size_of
from .names import as_water_or_glass, by_head_noun, drawn_nodes, engine_label
from .nodes import conventional_up, read_nodes
from .options import ReaderOptions
from .orientation import find_unit, find_up, life_size_scale, rescaling_note
from .structure import floor_heights, with_structure


def read_model(path: Path, options: ReaderOptions) -> Scene:
    """In metres and z up, with the floors at the heights that the file gives them."""
    file = read_nodes(path, options.reader, {*options.ignored, *options.rows})
    options.seen.update(file.hidden)
    nodes = [node for node in file.nodes if options.keeps(node.lineage)]
    if not nodes:
        raise InputError(f"Nothing is left of {path} without the nodes that --ignore names.")
    nodes = drawn_nodes(nodes) if options.refines else nodes
    upright_from_scene, notes = _frame(path, file, nodes, options)
    nodes = [node.transformed(upright_from_scene) for node in nodes]
    check_extent(str(path), np.concatenate([node.bounds for node in nodes]))
    check_surface(str(path), sum(area_of(triangles_of(node.parts)).sum() for node in nodes))

    instances = options.edited(_named(nodes, options))
    floors = floor_heights(path, instances)
    instances = with_structure(path, instances, floors, options)
    if options.refines:
        instances = assembled(instances, floors, options)
    if options.finds_joints:
        instances = with_doors_hung(instances, nodes)
    return Scene(
        str(path),
        tuple(instances),
        upright_from_scene,
        scene_from_navmesh=np.linalg.inv(upright_from_scene) @ Z_UP_FROM_Y_UP,
        warnings=(*notes, *file.warnings),
        storey_heights=tuple(floors),
        room_marks=file.room_marks,
        left_out=frozenset({node.name for node in file.nodes} - {node.name for node in nodes}),
    )


def _named(nodes: list[Node], options: ReaderOptions) -> list[Instance]:
    if not options.refines:
        return instances_of(nodes, label_of)
    instances = instances_of(nodes, engine_label, any_length={"window"})
    return [as_water_or_glass(by_head_noun(instance)) for instance in instances]


def _frame(
    path: Path, file: ModelFile, nodes: list[Node], options: ReaderOptions
) -> tuple[Float[Array, "4 4"], list[str]]:
    """From the file's coordinates to metres with z up, and warnings of whatever was guessed."""
    up = options.up or file.up or find_up(path, nodes, trusts_format=options.refines)
    notes = reading_notes(None if options.up or file.up or up == conventional_up(path) else up, None)
    scale, scale_notes = (options.scale, []) if options.scale else _scale(path, file, nodes, up, options)
    matrix = upright(up, scale)
    if not options.refines:
        return matrix, [*notes, *scale_notes]
    shift, shift_notes = recentring(np.concatenate([node.bounds for node in nodes]) @ matrix[:3, :3].T)
    return shift @ matrix, [*notes, *scale_notes, *shift_notes]


def _scale(path: Path, file: ModelFile, nodes: list[Node], up: str, options: ReaderOptions) -> tuple[float, list[str]]:
    """The metres for each of the file's units."""
    unit = None if file.scale else find_unit(nodes, up)
    assumed = file.scale or (UNITS_M[unit] if unit else None)
    if options.refines and (scale := life_size_scale(nodes, up, assumed)):
        return scale, [rescaling_note(scale, assumed)]
    if assumed is None:
        sides = np.roll(size_of(nodes), 2 - "xyz".index(up[-1]))
        raise InputError(
            f"{path} is {sides[0]:.0f} by {sides[1]:.0f} units and {sides[2]:.0f} high, which leaves its unit in "
            f"doubt. Give --unit {', '.join(UNITS_M)}, or the unit's length in metres."
        )
    return assumed, reading_notes(None, unit)
