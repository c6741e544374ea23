"""Finds the leaf in each door of a modelled scene, and makes it an instance with a hinge."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh import Trimesh

from ...geometry.parts import area_vectors, box_of, triangles_of, vertices_of, with_faces
from ...geometry.transforms import turn_xy
from ..labels import WALLS
from ..scene import Instance
from .clusters import connected_faces
from .hinges import Slab, hung
from .model_file import Node, UniqueNames

WIDTHS_M, HEIGHTS_M, THICKEST_M = (0.45, 1.4), (1.6, 2.8), 0.1
FILLED = 0.6
"""A leaf covers this share of its outline, and a frame far less."""
FITTED_M, ON_FACE_M = 0.015, 0.1
"""What is part of a leaf ends within the first of its edges, and within the second of its faces."""
UNHINGED = {"sliding", "slider", "pocket", "folding", "bifold", "garage", "revolving", "roller", "barn"}
FITTINGS = {"handle", "knob", "doorknob", "doorhandle", "lever", "latch", "lock"}
MOST_PIECES, WELD_M = 500, 1e-4


def with_doors_hung(instances: list[Instance], nodes: list[Node]) -> list[Instance]:
    """A leaf that is a whole instance keeps its name. One that is cut from its frame is called `NAME_leaf`."""
    doors = [one for one in instances if one.kind == "door" and not (one.scanned or UNHINGED & {*one.label.split()})]
    names, found = UniqueNames(one.name for one in instances), {one: [one] for one in instances}
    leaves = dict[Instance, Slab]()
    for door in doors:
        slabs, rest = list(_slabs(door)), door
        for slab in slabs:
            inside, outside = _parted(rest, slab)
            if inside and (outside or len(slabs) > 1):
                leaves[replace(door, name=names.take(f"{door.name}_leaf"), parts=inside, members=())] = slab
                found[door].append(next(reversed(leaves)))
                found[door][0] = rest = replace(door, parts=outside, label="door frame")
            elif inside:
                leaves[door] = slab
    kept = [one for own in found.values() for one in own if one.parts]
    for leaf, slab in leaves.items():
        fittings = [one for one in kept if _is_fitting(one) and slab.holds(vertices_of(one.parts), FITTED_M, ON_FACE_M)]
        members = (*leaf.members, *(one.name for one in fittings))
        whole = replace(leaf, parts=(*leaf.parts, *(part for one in fittings for part in one.parts)), members=members)
        around = [one for one in kept if one is not leaf and one.kind in {*WALLS, "door", "frame"}]
        pivots = [
            node.frames[:, :3, 3]
            for node in nodes
            if slab.holds(node.bounds.mean(axis=0)[None], 0.0, ON_FACE_M)
            and node.bounds[1, 2] < slab.box[1, 2] + FITTED_M
        ]
        done = hung(whole, slab, np.concatenate([np.zeros((0, 3)), *pivots]), around)
        kept = [done if one is leaf else one for one in kept if one not in fittings]
    return kept


def _is_fitting(instance: Instance) -> bool:
    return instance.kind in FITTINGS and not instance.scanned


def _pieces(door: Instance) -> Iterator[tuple[Trimesh, Array]]:
    """Each connected set of faces, with its mesh."""
    for part in door.parts:
        if isinstance(part, Trimesh):
            yield from ((part, faces) for faces in connected_faces(part.vertices, part.faces, WELD_M))


def _slabs(door: Instance) -> Iterator[Slab]:
    """Of the pieces that are leaves by themselves; or else of the whole, which may be built of rails and panels."""
    pieces = [np.asarray(part.vertices)[part.faces[faces]] for part, faces in _pieces(door)]
    found = list[Slab]()
    tall = [one for one in pieces if np.ptp(one[..., 2]) > HEIGHTS_M[0]] if len(pieces) <= MOST_PIECES else []
    for slab in sorted(filter(None, map(_slab, tall)), key=lambda slab: -slab.width_m):
        if not any(other.holds(slab.middle[None], 0.0, ON_FACE_M) for other in found):  # such as its pane
            found.append(slab)
    whole = _slab(triangles_of(door.parts))
    if whole and all(whole.width_m > one.width_m + 0.16 for one in found) and len(found) < 2:  # wider than any frame
        found = [whole]
    yield from found


def _slab(triangles: Float[Array, "faces 3 3"]) -> Slab | None:
    """None unless the triangles have the size of a leaf, and fill it."""
    vectors = area_vectors(triangles)
    flat = vectors[:, 0] + 1j * vectors[:, 1]
    largest = flat[np.abs(flat).argmax()]
    along = float(np.angle(largest)) + np.pi / 2
    areas = np.abs(turn_xy(vectors, -along)[:, 1])
    local = turn_xy(triangles, -along)
    broad = areas > 0.05 * areas.max()
    if not broad.any():
        return None
    box = box_of(local.reshape(-1, 3))
    box[:, 1] = box_of(local[broad].reshape(-1, 3))[:, 1]  # without its handles
    width_m, thick_m, height_m = box[1] - box[0]
    fits = WIDTHS_M[0] <= width_m <= WIDTHS_M[1] and HEIGHTS_M[0] <= height_m <= HEIGHTS_M[1] and thick_m <= THICKEST_M
    faces = 2 if thick_m > WELD_M else 1
    return Slab(along, box) if fits and areas.sum() >= faces * FILLED * width_m * height_m else None


def _parted(door: Instance, slab: Slab) -> tuple[tuple[Trimesh, ...], tuple[Trimesh, ...]]:
    """Its meshes: those that go with the leaf, and the rest."""
    masks = {id(part): (part, np.zeros(len(part.faces), bool)) for part in door.parts if isinstance(part, Trimesh)}
    for part, faces in _pieces(door):
        masks[id(part)][1][faces] = slab.holds(
            np.asarray(part.vertices)[part.faces[faces]].reshape(-1, 3), FITTED_M, ON_FACE_M
        )
    inside = tuple(with_faces(part, mask) for part, mask in masks.values() if mask.any())
    return inside, tuple(with_faces(part, ~mask) for part, mask in masks.values() if not mask.all())
