"""How long a Replica mesh takes to load, and how much memory it needs.

    python benchmarks/loading.py [--quads 1000000] [--copies 1]

Writes the built-in apartment in Replica's format, as a scanner would see it: tilted, with a ceiling, and with no
floor under the furniture. Then loads it in a fresh process. `--copies` lays several apartments side by side.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from trimesh import Trimesh

from chois_scene.geometry.parts import bounds_of
from chois_scene.geometry.transforms import Y, Z, about, rigid, transform
from chois_scene.scenes.apartment import WALL_HEIGHT_M, generate_apartment
from chois_scene.scenes.colours import painted, vertex_colours
from chois_scene.scenes.furniture import WHITE
from chois_scene.scenes.scene import Instance

SCAN_FROM_WORLD = rigid(about(Y, np.radians(1.3)) @ about(Z, np.radians(20)), np.array([-2.0, -3.0, -1.4]))
VERTEX = np.dtype([("xyz", "<f4", 3), ("normal", "<f4", 3), ("rgb", "u1", 3)])
HEADER = """ply
format binary_little_endian 1.0
element vertex {vertices}
property float x
property float y
property float z
property float nx
property float ny
property float nz
property uchar red
property uchar green
property uchar blue
element face {faces}
property list uint8 int vertex_indices
property uint16 object_id
end_header
"""
MEASURE = """
import json, resource, sys, time
start = time.perf_counter()
from chois_scene import load_scene
scene = load_scene(sys.argv[1])
own = dict(line.split(":") for line in open("/proc/self/status")) if sys.platform == "linux" else None
peak = int(own["VmHWM"].split()[0]) * 1024 if own else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
loaded, cpu = time.perf_counter(), time.process_time()
points = sum(len(instance.points) for instance in scene.storey)
print(json.dumps([loaded - start, cpu, peak / 1e9, len(scene.instances), points, time.process_time() - cpu]))
"""


def with_ceiling(instances: Sequence[Instance], height_m: float = WALL_HEIGHT_M) -> list[Instance]:
    (x0, y0, _), (x1, y1, _) = bounds_of(part for one in instances for part in one.parts)
    corners = [[x, y, height_m] for x, y in ((x0, y0), (x0, y1), (x1, y1), (x1, y0))]
    return [*instances, Instance("ceiling", "ceiling", (painted(Trimesh(corners, [[0, 1, 2], [0, 2, 3]]), WHITE),))]


def write_replica(folder: Path, instances: Sequence[Instance], side_m: float, triangles: bool = False) -> int:
    """Writes `habitat/mesh_semantic.ply` and its class names; object k is instance k - 1. Returns the faces' count."""
    standing = [one.bounds for one in instances if one.kind not in ("floor", "wall", "door")]
    vertices, faces, ids, first = [], [], [], 0
    for number, instance in enumerate(instances, 1):
        for part in instance.parts:
            points, quads = _quads(part.triangles, side_m)
            quads = quads[~_hidden(points[quads].mean(axis=1), standing)] if instance.kind == "floor" else quads
            rows = np.zeros(len(points), VERTEX)
            rows["xyz"], rows["rgb"] = transform(SCAN_FROM_WORLD, points), vertex_colours(part)[0]
            polygons = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) if triangles else quads
            vertices.append(rows)
            faces.append(polygons + first)
            ids.append(np.full(len(polygons), number))
            first += len(points)
    corners = faces[0].shape[1]
    rows = np.zeros(sum(map(len, faces)), [("size", "u1"), ("corners", "<i4", corners), ("id", "<u2")])
    rows["size"], rows["corners"], rows["id"] = corners, np.concatenate(faces), np.concatenate(ids)
    (folder / "habitat").mkdir(parents=True)
    header = HEADER.format(vertices=first, faces=len(rows)).encode()
    (folder / "habitat/mesh_semantic.ply").write_bytes(header + np.concatenate(vertices).tobytes() + rows.tobytes())
    (folder / "habitat/info_semantic.json").write_text(json.dumps(_info(instances)))
    return len(rows)


def _info(instances: Sequence[Instance]) -> dict[str, object]:
    names = sorted({one.label for one in instances})
    return {
        "classes": [{"id": number, "name": name.replace(" ", "-")} for number, name in enumerate(names, 1)],
        "gravity_dir": (-SCAN_FROM_WORLD[:3, 2]).tolist(),
        "id_to_label": [-2, *(names.index(one.label) + 1 for one in instances)],
        "objects": [],
    }


def _hidden(centres: np.ndarray, standing: list[np.ndarray]) -> np.ndarray:
    hidden = np.zeros(len(centres), bool)
    for low, high in standing:
        if (np.abs(centres[:, 2] - low[2]) < 0.02).any():
            hidden |= ((centres[:, :2] > low[:2]) & (centres[:, :2] < high[:2])).all(axis=1)
    return hidden


def _quads(triangles: np.ndarray, side_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle as a grid of quads that narrows towards the corner opposite its shortest edge."""
    points, quads, first = [], [], 0
    for triangle in triangles:
        lengths = np.linalg.norm(np.roll(triangle, -1, axis=0) - triangle, axis=1)
        a, b, apex = np.roll(triangle, -lengths.argmin(), axis=0)
        across, along = (int(np.ceil(length / side_m)) + 1 for length in (lengths.min(), lengths.max()))
        base, rise = np.linspace(a, b, across)[:, None], np.linspace(0, 1, along)[:, None]
        index = first + np.arange(across * along).reshape(across, along)
        points.append((base * (1 - rise) + apex * rise).reshape(-1, 3))
        quads.append(np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1).reshape(-1, 4))
        first += across * along
    return np.concatenate(points), np.concatenate(quads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quads", type=int, default=1_000_000, help="at least this many for each apartment")
    parser.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    home = with_ceiling(generate_apartment().instances)
    pitch = np.ptp(bounds_of(part for one in home for part in one.parts), axis=0) * [1, 1, 0]
    shifts = [pitch * [*divmod(copy, int(np.ceil(arguments.copies**0.5))), 0] for copy in range(arguments.copies)]
    instances = [one.transformed(rigid(np.eye(3), shift)) for shift in shifts for one in home]
    side_m = np.sqrt(2.1 * sum(part.area for one in home for part in one.parts) / arguments.quads)
    with tempfile.TemporaryDirectory() as folder:
        quads = write_replica(Path(folder), instances, side_m)
        printed = subprocess.run([sys.executable, "-c", MEASURE, folder], check=True, stdout=subprocess.PIPE).stdout
    seconds, cpu, peak, count, points, sampling = json.loads(printed)
    print(f"{quads:,} quads, {arguments.copies * pitch[:2].prod():.0f} m2 of floor, {count} instances")
    print(f"import and load: {seconds:.2f} s ({cpu:.2f} s of CPU), peak memory {peak:.2f} GB")
    print(f"the planner's {points:,} points: {sampling:.2f} s of CPU more")


if __name__ == "__main__":
    main()
