"""How planning time grows with floor area: a box is carried from corner to corner of ever larger furnished halls.

python benchmarks/scaling.py
"""

import time

import numpy as np
from tables import print_table

from chois_scene import plan
from chois_scene.geometry.transforms import rigid
from chois_scene.scenes.furniture import FURNITURE, WHITE, Sizes, block
from chois_scene.scenes.scene import Instance, Scene

TABLES_APART_M = 3.2


def hall(area_m2: float) -> Scene:
    side = np.sqrt(area_m2)
    rows = np.arange(TABLES_APART_M, side - 2, TABLES_APART_M)
    places = [("box", 1, 1), ("sofa", side - 0.6, side - 1.5), *(("table", x, y) for x in rows for y in rows)]
    pieces = [
        Instance(f"{kind}_{k}", kind, tuple(FURNITURE[kind](Sizes()))).transformed(
            rigid(np.eye(3), np.array([x, y, 0]))
        )
        for k, (kind, x, y) in enumerate(places)
    ]
    return Scene("hall", (Instance("floor", "floor", (block((0, side), (0, side), (-0.1, 0), WHITE),)), *pieces))


def main() -> None:
    rows = []
    for area_m2 in (25, 250, 2500):
        scene, began = hall(area_m2), time.process_time()
        (path,) = plan("carry the box near the sofa", scene=scene).steps[0].timeline.paths.values()
        travel_m = np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).sum()
        rows.append([str(area_m2), f"{travel_m:.0f}", f"{time.process_time() - began:.1f}"])
    print_table(["floor, m2", "way, m", "processor seconds, with sampling the scene"], rows)


if __name__ == "__main__":
    main()
