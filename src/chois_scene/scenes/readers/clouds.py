"""Reads a point cloud with class labels, instance labels, both or neither."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.shape import thin
from ...geometry.transforms import transform
from ..axes import upright
from ..labels import kind_of, label_of
from ..levels import LEAST_FLOOR_M2
from ..scene import Scene
from . import ply
from .clusters import CELL_M, clusters, groups_of
from .limits import check_extent, check_surface
from .options import ReaderOptions
from .repair.boxes import transformed_boxes
from .repair.cloud import LEAST_POINTS, SPARE, SegmentedCloud
from .repair.clouds import repaired_cloud
from .replica import INFO, Semantics, semantics_beside
from .scans import level, sample, scan_unit, settled

CLASS_COLUMNS = "classid class semanticid semantic semanticlabel sem categoryid category classification label labels"
INSTANCE_COLUMNS = "objectid instanceid instance instancelabel ins inst"
"""As written without capitals, underscores or CloudCompare's `scalar_`; the likeliest first."""
UNNAMED = "object"
COLUMN_M, ON_PLANE_M, LEAST_FLOOR_SHARE, FLOOR_SHARE = 0.25, 0.05, 0.3, 0.7
"""Without class names, the floor is a plane under the first share of the plan. Groups mostly on it are floor."""
Z_PREFERENCE = 1.2


def is_labelled(records: Array) -> bool:
    return any(_column(records, names) for names in (CLASS_COLUMNS, INSTANCE_COLUMNS))


def read_cloud(path: Path, records: Array, options: ReaderOptions) -> Scene:
    """`records` has the named properties of each point, as a PLY's vertices do."""
    points = ply.positions(path, records)
    seen = points.any(axis=1)  # scanners put the pixels that had no depth at the origin
    if not seen.any():
        raise InputError(f"{path} has no points but at the origin.")
    scale, warnings = scan_unit(points[seen], options)
    records, points = records[seen], scale * points[seen]
    check_extent(str(path), points)
    check_surface(str(path), len(thin(points, CELL_M)) * CELL_M**2)

    classes, ids = (_labels(records, names) for names in (CLASS_COLUMNS, INSTANCE_COLUMNS))
    semantics = semantics_beside(path)
    if semantics and ids is not None and classes is None and semantics.classes:
        classes = _classes_of(ids, semantics)
    if semantics and classes is not None:
        names = semantics.names
        if options.refines and "floor" not in {kind_of(label_of(one)) for one in names.values()}:
            floor_id = max([*names, int(classes.max())]) + 1
            on_floor = _on_lowest_plane(path, points, options.up) & ~np.isin(classes, [*names])
            classes, names = np.where(on_floor, floor_id, classes), names | {floor_id: "floor"}
    else:
        classes, names = _classes_by_shape(path, points, classes, ids, options.up)
        warnings.append(
            f"{path.name} has no class names, so its objects are only numbered. Name its classes in "
            f"{path.with_name(INFO)}, or its objects with `scene --export labels.csv` and --labels."
        )
    cloud = _clustered(points, ply.colours(records), classes, ids, names)
    boxes = transformed_boxes(semantics.boxes if semantics else [], upright("z", scale))
    return settled(path, cloud.instances(), scale, options, warnings, partial(repaired_cloud, cloud, boxes))


def _column(records: Array, wanted: str) -> str | None:
    scalars = [name for name in records.dtype.names or () if records.dtype[name].kind in "iuf"]
    plain = {name.lower().removeprefix("scalar_").replace("_", ""): name for name in scalars}
    return next((plain[name] for name in wanted.split() if name in plain), None)


def _labels(records: Array, wanted: str) -> Int[Array, "n"] | None:
    name = _column(records, wanted)
    return None if name is None else np.rint(np.nan_to_num(records[name], True, -1, -1, -1) + 0.0).astype(np.int64)


def _classes_of(ids: Int[Array, "n"], semantics: Semantics) -> Int[Array, "n"]:
    distinct, which = np.unique(ids, return_inverse=True)
    return np.array([semantics.classes.get(number, -1) for number in distinct.tolist()])[which]


def _clustered(
    points: Array, colours: Array, classes: Array, ids: Array | None, names: dict[int, str]
) -> SegmentedCloud:
    cloud = SegmentedCloud(points, colours, classes, names, np.full(len(points), SPARE, np.int32), [], set())
    for members in groups_of(classes):
        class_id, free = int(classes[members[0]]), count()
        for number, group in _objects(points, members, ids) if class_id in names else ():
            thing = cloud.add(class_id, group, next(free) if number is None else number)
            if number is not None:
                cloud.whole.add(thing)
    return cloud


def _objects(points: Array, members: Array, ids: Array | None) -> Iterator[tuple[int | None, Array]]:
    """The points of each object of a class, with its id. Points with no id, or with 0, are clustered."""
    if ids is not None:
        known = members[ids[members] > 0]
        yield from ((int(ids[known[k[0]]]), known[k]) for k in groups_of(ids[known]) if len(k) >= LEAST_POINTS)
        members = members[ids[members] <= 0]
    if len(members):
        yield from ((None, members[k]) for k in clusters(points[members], LEAST_POINTS))


def _classes_by_shape(
    path: Path, points: Float[Array, "n 3"], classes: Array | None, ids: Array | None, up: str | None
) -> tuple[Int[Array, "n"], dict[int, str]]:
    """Classes and their names for a cloud that comes with no names: the floor, and the rest by number."""
    floor, labels = _on_lowest_plane(path, points, up), classes if classes is not None else ids
    if labels is not None:
        flat = [k for k in groups_of(labels) if floor[k].mean() >= FLOOR_SHARE]
        if sum(map(len, flat)) >= LEAST_FLOOR_SHARE * floor.sum():
            floor = np.isin(labels, [labels[k[0]] for k in flat])
    names = {0: UNNAMED} if classes is None else {k: f"class{k}" for k in np.unique(classes).tolist()}
    floor_id = max(names) + 1
    return np.where(floor, floor_id, 0 if classes is None else classes), names | {floor_id: "floor"}


def _on_lowest_plane(path: Path, points: Float[Array, "n 3"], up: str | None) -> Bool[Array, "n"]:
    planes = {axis: _lowest_plane(sample(points), axis) for axis in ([up] if up else "zy")}
    best = max(planes, key=lambda axis: planes[axis][1] * (Z_PREFERENCE if axis == "z" else 1))
    level_from_scan, area = planes[best]
    if area < LEAST_FLOOR_M2:
        raise InputError(f"{path} has no floor: no level plane lies under its points. If it has one, give --up.")
    return np.abs(transform(level_from_scan, points)[:, 2]) <= ON_PLANE_M


def _lowest_plane(points: Float[Array, "n 3"], up: str) -> tuple[Float[Array, "4 4"], float]:
    """The transform that levels the plane of the lowest points, and its area, which is 0 if too little is over it."""
    points = transform(upright(up), points)
    points = points[points[:, 2].argsort()]
    lowest = points[np.unique(np.floor(points[:, :2] / COLUMN_M), axis=0, return_index=True)[1]]
    on_plane = np.abs(transform(level(lowest), lowest)[:, 2]) <= ON_PLANE_M
    area = on_plane.sum() * COLUMN_M**2 if on_plane.mean() >= LEAST_FLOOR_SHARE else 0.0
    near = np.abs(transform(level(lowest), points)[:, 2]) <= 2 * ON_PLANE_M  # the lowest lie under the scatter's middle
    return level(points[near] if near.any() else lowest) @ upright(up), float(area)
