"""How many rooms of the shared homes are divided and named rightly, with the file's floors and without them.

python benchmarks/rooms.py ../shared/data/scenes [--misses]

The truth is the table of each home's floors in that folder's README. A room is divided rightly if one room that was
found overlaps it by 70% of their union, and named rightly if the room that overlaps it most is of its kind.
"""

import re
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from trimesh import PointCloud

from chois_scene import load_scene
from chois_scene.geometry.shape import thin
from chois_scene.geometry.transforms import Z, about, rigid
from chois_scene.scenes.room_words import room_kind
from chois_scene.scenes.rooms import Room
from chois_scene.scenes.scene import Scene

LEAST_OVERLAP = 0.7


def true_rooms(readme: Path) -> dict[str, dict[str, str | None]]:
    """For each home, the kind of room of each floor node, or None where its author gave no name."""
    homes = {}
    for name, text in re.findall(r"^### (\S+\.glb)$(.*?)(?=^##)", readme.read_text(), re.MULTILINE | re.DOTALL):
        rows = re.findall(r"^\| (floor[.\d]*) \| (.*?) \|", text, re.MULTILINE)
        homes[name] = {node: room_kind(room.replace("Bedrom", "Bedroom")) for node, room in rows}
    return homes


def with_one_floor(scene: Scene) -> Scene:
    """With the floors of each storey as one object, so that only walls and furniture tell the rooms apart."""
    floors = [one for one in scene.instances if one.kind == "floor"]
    joined = []
    for storey in range(len(scene.storey_heights)):
        own = [one for one in floors if scene.storey_of(one) == storey]
        joined.append(replace(own[0], parts=tuple(part for one in own for part in one.parts)))
    return replace(scene, instances=(*joined, *(one for one in scene.instances if one not in floors)))


def as_a_cloud(scene: Scene) -> Scene:
    """Points 3 cm apart with 1 cm of noise."""
    rng, clouds = np.random.default_rng(0), []
    for one in with_one_floor(scene).instances:
        points = thin(one.points, 0.03)
        clouds.append(replace(one, parts=(PointCloud(points + rng.normal(0, 0.01, points.shape)),)))
    return replace(scene, instances=tuple(clouds), uneven=True)


def judged(
    home: Scene, delivered: Scene, truth: dict[str, str | None]
) -> Iterator[tuple[str, str | None, Room, float]]:
    """For each true room: its node, its kind, the room found there, and their overlap."""
    for node, kind in truth.items():
        rooms = [room for room in delivered.rooms if room.storey == home.storey_of(home[node])]
        floor = rooms[0].grid.mask(home[node].points) & np.any([room.area for room in rooms], axis=0)
        room = max(rooms, key=lambda room: (room.area & floor).sum())
        yield node, kind, room, (room.area & floor).sum() / (room.area | floor).sum()


def main(folder: Path, misses: bool = False) -> None:
    turn = rigid(about(Z, np.radians(27)), np.zeros(3))
    homes = {
        name: (load_scene(folder / "homes" / name), truth) for name, truth in true_rooms(folder / "README.md").items()
    }
    ways = {
        "as they are": replace,
        "one floor": with_one_floor,
        "one floor, turned": with_one_floor,
        "cloud": as_a_cloud,
    }
    for way, deliver in ways.items():
        rows, found, seconds = [], 0, 0.0
        for name, (home, truth) in homes.items():
            if "turned" in way:
                home = replace(home, instances=tuple(one.transformed(turn) for one in home.instances))
            delivered, start = deliver(home), time.process_time()
            found += len(delivered.rooms)
            seconds = max(seconds, time.process_time() - start)
            rows += [(name, *row) for row in judged(home, delivered, truth)]
        divided = sum(overlap >= LEAST_OVERLAP for *_, overlap in rows)
        named = [kind == room.kind for _, _, kind, room, _ in rows if kind]
        shares = f"{divided} of {len(rows)} divided, {sum(named)} of {len(named)} named"
        print(f"{way}: {shares}, {found} found, {seconds:.1f} s")
        for name, node, kind, room, overlap in rows if misses else ():
            if overlap < LEAST_OVERLAP or kind not in (None, room.kind):
                print(f"    {name} {node}: {kind} found as {room.name}, overlap {overlap:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--misses" in sys.argv)
