"""The navmesh planner against Detour, the library behind Habitat's path finder, on recorded queries.

python benchmarks/navmesh.py ../shared/data/scenes
"""

import argparse
import csv
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from chois_scene.geometry.transforms import transform
from chois_scene.planning.navmesh.navmesh_paths import NavmeshPaths
from chois_scene.planning.navmesh.snapping import snap_ends
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP
from chois_scene.scenes.readers.navmesh import Navmesh, read_navmesh

SAMPLES_PER_LEG = 1000
HEADER = "navmesh", "queries", "agree", "least ratio", "median", "most", "off mesh mm", "load ms", "query ms"


@dataclass(frozen=True)
class Answer:
    agrees: bool
    """With Detour, on whether there is a way."""
    length_ratio: float
    off_mesh_m: float
    load_s: float
    query_s: float


def answers(file: Path, rows: list[dict[str, str]]) -> list[Answer]:
    began = time.perf_counter()
    navmesh = read_navmesh(file).transformed(Z_UP_FROM_Y_UP)
    paths, found = NavmeshPaths(navmesh), []
    load_s = time.perf_counter() - began
    for row in rows:
        ends = np.array([[float(row[f"{end}_{axis}"]) for axis in "xyz"] for end in ("start", "end")])
        began = time.perf_counter()
        spots = snap_ends(navmesh, *transform(Z_UP_FROM_Y_UP, ends))
        path = paths.between(*spots) if spots else None
        query_s, agrees = time.perf_counter() - began, (path is not None) == (row["reachable"] == "1")
        ratio = off_mesh_m = np.nan
        if agrees and path is not None:
            ratio = np.linalg.norm(np.diff(path, axis=0), axis=1).sum() / float(row["length_m"])
            off_mesh_m = off_mesh(navmesh, path)
        found.append(Answer(agrees, ratio, off_mesh_m, load_s, query_s))
    return found


def off_mesh(navmesh: Navmesh, path: np.ndarray) -> float:
    """How far the path strays outside the polygons, by Qhull's half-planes."""
    points = np.linspace(path[:-1], path[1:], SAMPLES_PER_LEG).reshape(-1, 2)
    planes = (ConvexHull(polygon[:, :2]).equations for polygon in navmesh.corners)
    outside = [(points @ plane[:, :2].T + plane[:, 2]).max(axis=1) for plane in planes]
    return max(float(np.min(outside, axis=0).max()), 0.0)


def summary(name: str, found: list[Answer]) -> tuple[object, ...]:
    ratios = np.nanpercentile([one.length_ratio for one in found], [0, 50, 100])
    off_mesh_m = np.nanmax([one.off_mesh_m for one in found])
    seconds = np.median([(one.load_s, one.query_s) for one in found], axis=0)
    figures = *(f"{ratio:.4f}" for ratio in ratios), *(f"{1000 * value:.1f}" for value in (off_mesh_m, *seconds))
    return name, len(found), sum(one.agrees for one in found), *figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder that holds habitat/detour_paths.tsv")
    scenes, rows = parser.parse_args().scenes, defaultdict(list)
    with (scenes / "habitat" / "detour_paths.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            rows[row["navmesh"]].append(row)
    found = {Path(file).stem: answers(scenes / file, queries) for file, queries in rows.items()}
    found["all"] = [one for group in found.values() for one in group]
    for name, *cells in (HEADER, *(summary(name, group) for name, group in found.items())):
        print(f"{name:<20}" + "".join(f"{cell:>13}" for cell in cells))


if __name__ == "__main__":
    main()
