"""Makes things of meshes: splits a mesh that holds several, and joins the parts of one piece of furniture."""

from dataclasses import replace
from itertools import chain, count

import numpy as np
from trimesh import Trimesh

from ....geometry.parts import Part, area_of, is_level, triangles_of, with_faces
from ...labels import UNLABELLED, singular
from ...levels import find_levels
from ...scene import Instance
from ..clusters import grouped
from ..names import misfit
from ..options import ReaderOptions
from .joining import joined
from .pieces import MeshPiece, is_part, pieces_of

FITS = 0.6
"""A piece of a mesh keeps the mesh's class unless its size misses that class's by more than this."""
TABLE_HEIGHTS_M, SEAT_HEIGHTS_M = (0.3, 1.15), (0.33, 0.58)
LEAST_TOP_M2, LEAST_SEAT_SHARE, LEAST_TOP_SHARE = 0.25, 0.4, 0.7
OPEN_BELOW = 0.8
"""A table's upright faces have at most this share of the area of its box's. A cabinet's have all of it."""
FORM_FITS = 0.15


def assembled(instances: list[Instance], floors: list[float], options: ReaderOptions) -> list[Instance]:
    """The instances, of which those that are whole things stay as they are. `floors` are the storeys' heights."""
    heights, pieces = np.array(floors), list[MeshPiece]()
    shells = {one.name.rpartition("_floor")[0] for one in instances if one.derived and one.kind == "floor"}
    for one in instances:
        as_given = options.labels(one) and not options.names_piece_of(one)
        if not (one.scanned or one.derived or one.liquid or one.members or as_given):
            own = pieces_of(one, heights, one.name in shells)
            if own and any(map(_is_new, joined(own))):
                pieces += own
            elif is_part(one):
                pieces.append(MeshPiece(one, triangles_of(one.parts), heights))
    things = [thing for thing in joined(pieces) if _is_new(thing)]
    taken, used = {one.name for one in instances}, grouped(chain(*things), lambda piece: piece.source)
    rest = [_without(one, used[one]) if one in used else _named_if_nameless(one, options) for one in instances]
    made = [_instance(thing, taken) for thing in sorted(things, key=_place)]
    options.done.difference_update(one.name for one in made if not one.members)
    return [*filter(None, rest), *made]


def _named_if_nameless(instance: Instance, options: ReaderOptions) -> Instance:
    """Optimisers leave a mesh with a number or a letter for its name."""
    nameless = instance.label == UNLABELLED or (len(instance.label) == 1 and instance.label.isascii())
    if not nameless or instance.scanned or options.labels(instance):
        return instance
    return replace(instance, label=_label_by_form(instance) or instance.label)


def _is_new(thing: list[MeshPiece]) -> bool:
    """Whether the pieces are other than one whole instance. What hangs on a building's shell stays with it."""
    if len({piece.source for piece in thing}) > 1:
        return True
    if thing[0].source.kind == "wall":
        return any(piece.on_floor for piece in thing)
    return sum(len(piece.triangles) for piece in thing) < sum(map(_face_count, thing[0].source.parts))


def _instance(thing: list[MeshPiece], taken: set[str]) -> Instance:
    """Named after its largest piece, or one that names its class. A piece of a mesh is numbered."""
    main = max(thing, key=lambda piece: (piece.named, float(np.sort(piece.extent)[1:].prod())))
    by_source = grouped(thing, lambda piece: piece.source)
    parts = tuple(part for source, own in by_source.items() for part in _parts(source, _mask(source, own)))
    if all(piece.faces is None for piece in thing):
        made = replace(main.source, parts=parts, members=tuple(sorted(one.name for one in by_source)))
        return made if main.named else replace(made, label=_label_by_form(made) or made.label)
    source = next(piece.source for piece in (main, *thing) if piece.faces is not None)
    name = next(name for number in count(1) if (name := f"{source.name}_{number}") not in taken)
    taken.add(name)
    label = " ".join([*source.label.split()[:-1], singular(source.label.split()[-1])])
    made = Instance(name, label, parts, source.source_id, groups=source.groups)
    one_of_many = label != source.label and np.isfinite(misfit(made))  # all the pieces of "Chairs" are chairs
    return made if one_of_many or misfit(made) <= FITS else replace(made, label=_label_by_form(made) or UNLABELLED)


def _without(instance: Instance, pieces: list[MeshPiece]) -> Instance | None:
    parts = _parts(instance, ~_mask(instance, pieces))
    return replace(instance, parts=parts) if parts else None


def _mask(instance: Instance, pieces: list[MeshPiece]) -> np.ndarray:
    mask = np.zeros(sum(map(_face_count, instance.parts)), bool)
    for piece in pieces:
        mask[slice(None) if piece.faces is None else piece.faces] = True
    return mask


def _parts(instance: Instance, mask: np.ndarray) -> tuple[Part, ...]:
    masks = np.split(mask, np.cumsum([_face_count(part) for part in instance.parts])[:-1])
    meshes = [(part, own) for part, own in zip(instance.parts, masks) if isinstance(part, Trimesh) and own.any()]
    return tuple(part if own.all() else with_faces(part, own) for part, own in meshes)


def _face_count(part: Part) -> int:
    return len(part.faces) if isinstance(part, Trimesh) else 0


def _place(thing: list[MeshPiece]) -> tuple[float, ...]:
    return tuple(np.min([piece.bounds[0] for piece in thing], axis=0).round(2))


def _label_by_form(instance: Instance) -> str | None:
    """Tells a table, a chair and a sofa by their form, for things that were put together from nameless pieces."""
    triangles, (length, depth, height) = triangles_of(instance.parts), instance.extent
    level, areas = is_level(triangles, 0.95), area_of(triangles)
    heights = triangles[level, :, 2].mean(axis=1) - instance.bounds[0, 2]
    levels = find_levels(heights, areas[level], 0.015, LEAST_SEAT_SHARE * length * depth)
    if not levels:
        return None
    top = levels[-1]
    if top.height >= height - 0.03:
        broad = top.area >= max(LEAST_TOP_M2, LEAST_TOP_SHARE * length * depth)
        on_legs = areas[~level].sum() <= OPEN_BELOW * 2 * (length + depth) * height
        return "table" if broad and on_legs and TABLE_HEIGHTS_M[0] <= height <= TABLE_HEIGHTS_M[1] else None
    seat = min(("chair", "sofa"), key=lambda label: misfit(instance, label))
    return (
        seat if SEAT_HEIGHTS_M[0] <= top.height <= SEAT_HEIGHTS_M[1] and misfit(instance, seat) <= FORM_FITS else None
    )
