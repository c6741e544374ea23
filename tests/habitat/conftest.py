"""Writers of Habitat's formats, for the tests of its readers and of the paths on them."""

import json
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

from chois_scene.geometry.transforms import transform
from chois_scene.scenes.furniture import block

IN_PLACE = np.eye(4)
RED = (200, 40, 40)
CUPBOARD = """<robot name="cupboard">
  <link name="body"><visual><origin xyz="0 1 0"/><geometry><box size="1 2 1"/></geometry></visual></link>
</robot>"""


def _write_navmesh(path, rows, version=2, radius=0.3, heights=None, unwalkable="", placed=IN_PLACE):
    """A square metre for each character but a space. World x runs along a row, and y up the rows from the last.

    A square lies at its character's height, 0.1 by default, and joins those beside it that are as high. The matrix
    `placed` then moves them all, with z up."""
    squares = {(x, y): mark for y, row in enumerate(reversed(rows)) for x, mark in enumerate(row) if mark != " "}
    height = {cell: (heights or {}).get(mark, 0.1) for cell, mark in squares.items()}
    number, vertices, polygons = {cell: k for k, cell in enumerate(squares)}, b"", b""
    for (x, y), k in number.items():
        for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1)):
            east, north, up = transform(placed, np.array([[x + dx, y + dy, height[x, y]]]))[0]
            vertices += struct.pack("<3f", east, up, -north)
        beside = (x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)
        across = [number[cell] + 1 if height.get(cell) == height[x, y] else 0 for cell in beside]
        flags = 2 if squares[x, y] in unwalkable else 1
        polygons += struct.pack("<I6H6HHBB", 0, *range(4 * k, 4 * k + 4), 0, 0, *across, 0, 0, flags, 4, 0)
    counts = len(squares), 4 * len(squares), *[0] * 7
    tile = struct.pack("<4s14i10f", b"VAND", 7, 0, 0, 0, 0, *counts, 1.5, radius, 0.2, *[0] * 7) + vertices + polygons
    header = struct.pack("<4sii28x", b"TESM", version, 1) + bytes(56 if version == 2 else 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + struct.pack("<Ii", 1, len(tile)) + tile)
    return path


@pytest.fixture(scope="session")
def write_navmesh():
    return _write_navmesh


class Dataset:
    """A data set laid out as ReplicaCAD is, with a chair, a cupboard, and a stage that has no mesh yet."""

    def __init__(self, root):
        self.root = root
        self.json(
            "flat.scene_dataset_config.json",
            stages={"paths": {".json": ["configs/stages"]}},
            objects={"paths": {".json": ["configs/objects"]}},
            articulated_objects={"paths": {".urdf": ["urdf/*/"]}},
            navmesh_instances={"flat": "navmeshes/of_the_flat.navmesh"},
            semantic_scene_descriptor_instances={"map": "configs/ssd/lexicon.json"},
        )
        self.json("configs/ssd/lexicon.json", classes=[{"id": 20, "name": "dining_chair"}])
        self.json("configs/stages/shell.stage_config.json", render_asset="../../stages/shell.glb")
        self.mesh("objects/item.glb", ((0, 0.4), (0, 1), (0, 0.6)))
        self.item(COM=[0, 0, 0], semantic_id=20)
        self.file("urdf/cupboard/cupboard.urdf").write_text(CUPBOARD)
        self.navmesh = _write_navmesh(root / "navmeshes/of_the_flat.navmesh", ["....."] * 4)

    def file(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def json(self, name, **content):
        self.file(name).write_text(json.dumps(content))
        return self.root / name

    def mesh(self, name, *boxes):
        trimesh.Scene([block(*box, RED) for box in boxes]).export(self.file(name))
        return self.root / name

    def item(self, **config):
        return self.json(
            "configs/objects/item.object_config.json", **{"render_asset": "../../objects/item.glb"} | config
        )

    def scene(self, *objects, **layout):
        entries = [{"template_name": "objects/item"} | entry for entry in objects]
        layout = {"stage_instance": {"template_name": "stages/shell"}, "object_instances": entries} | layout
        return self.json("configs/scenes/flat.scene_instance.json", **layout)


@pytest.fixture
def dataset(tmp_path):
    return Dataset(tmp_path / "data")


@pytest.fixture(scope="session")
def covered():
    """Which points lie in any of the triangles, in plan, by barycentric coordinates."""

    def check(triangles, points, slack=1e-4):
        sides = triangles[:, 1:, :2] - triangles[:, :1, :2]
        real = np.abs(np.linalg.det(sides)) > 1e-9
        weights = (np.asarray(points)[None, :, :2] - triangles[real, :1, :2]) @ np.linalg.inv(sides[real])
        return ((weights >= -slack).all(axis=2) & (weights.sum(axis=2) <= 1 + slack)).any(axis=0)

    return check


@pytest.fixture
def habitat(monkeypatch):
    """Stands in for `habitat_sim`. Its path runs through the corners in `via`, in Habitat's frame."""
    script = SimpleNamespace(loads=True, snaps=True, via=[], loaded=None, asked=None)

    class ShortestPath:
        __slots__ = ("geodesic_distance", "points", "requested_end", "requested_start")

    class PathFinder:
        is_loaded = False

        def load_nav_mesh(self, path):
            script.loaded, self.is_loaded = path, script.loads
            return script.loads

        def snap_point(self, point):
            return point if script.snaps else np.full(3, np.nan, np.float32)

        def find_path(self, path):
            script.asked = path.requested_start, path.requested_end
            path.points = [] if script.via is None else [path.requested_start, *script.via, path.requested_end]
            return bool(path.points)

    monkeypatch.setitem(sys.modules, "habitat_sim", SimpleNamespace(PathFinder=PathFinder, ShortestPath=ShortestPath))
    return script
