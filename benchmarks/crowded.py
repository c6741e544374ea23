"""Generated houses with far more furniture than they come with, for benchmarks that have no real homes at hand."""

import re
from dataclasses import replace

import numpy as np

from chois_scene import load_scene
from chois_scene.geometry.transforms import Z, about, rigid
from chois_scene.scenes.furniture import FURNITURE, Sizes
from chois_scene.scenes.labels import label_of
from chois_scene.scenes.scene import Instance, Scene
from chois_scene.scenes.space import Space

PIECES = ["sofa", "table", "table", "sideboard", "coffee_table", "nightstand", *["chair"] * 7]
PIECES += ["stool", "stool", "lamp", "lamp", "box", "box", "plant", "bin"]
GAPS_M, OFF_DOORS_M = (0.03, 0.15), 1.1
"""Each piece stands this near to something else, as furniture does, and this far from the middle of every doorway."""
DRAWS = 400
SUBDIVISIONS = 2
"""Each makes four times as many triangles."""


def scene_named(name: str, storey: int = 0) -> Scene:
    """`crowded:SEED`, or anything that `load_scene` reads."""
    found = re.fullmatch(r"crowded:(\d+)", name)
    return crowded_house(int(found[1])) if found else load_scene(name, storey=storey)


def crowded_house(seed: int) -> Scene:
    """The ground floor of `house:SEED`, with as many of the pieces as find a place."""
    scene, rng = load_scene(f"house:{seed}"), np.random.default_rng(seed)
    doors = np.array([one.bounds[:, :2].mean(axis=0) for one in scene.storey if one.kind == "door"])
    for number, name in enumerate(PIECES):
        parts = FURNITURE[name](Sizes(rng))
        for _ in range(SUBDIVISIONS):
            parts = [part.subdivide() for part in parts]
        piece, space = Instance(f"{name}_{number + 10}", label_of(name), tuple(parts)), Space.of(scene)
        room, (low, high) = space.clearance((0.0, 2.0)), piece.bounds[:, :2]
        base = np.mgrid[low[0] : high[0] : 30j, low[1] : high[1] : 30j].reshape(2, -1).T
        spots = rng.choice(space.grid.centres(np.argwhere(room > 0.2)), DRAWS)
        stances = np.column_stack([spots, rng.integers(4, size=DRAWS) * np.pi / 2])
        gaps = space.grid.under(room, stances, base).min(axis=0)
        off_doors = np.linalg.norm(spots[:, None] - doors, axis=2).min(axis=1) > OFF_DOORS_M + high.max() / 2
        for x, y, yaw in stances[(gaps > GAPS_M[0]) & (gaps < GAPS_M[1]) & off_doors][:1]:
            scene = scene.with_instance(piece.transformed(rigid(about(Z, yaw), np.array([x, y, 0.0]))))
    return replace(scene, source=f"crowded:{seed}")
