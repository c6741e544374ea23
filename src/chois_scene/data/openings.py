"""Clips of doors and drawers, which no open capture shows: planned strokes, on captured walking and reaching."""

from dataclasses import replace

import numpy as np

from ..core.grasps import WALK
from ..core.joints import Joint
from ..core.timeline import Entity, Timeline
from ..geometry.transforms import X, Y, Z, from_stance, rigid, to_stance, upright
from ..language.captions import caption_for
from ..planning.search.pacing import Stances
from ..planning.search.person import Person
from ..planning.skills.open_close import grasps_on, sweep_to
from ..planning.stroke import Stroke
from ..planning.tempo import Tempo
from ..scenes.door_leaves import hung_leaf
from ..scenes.furniture import STEEL, WHITE, block
from ..scenes.links import joint_of, poses_at, usual_opening
from ..scenes.scene import Instance, Scene
from .bending import Bending
from .demonstrations import TrainingClip, demonstrate
from .locomotion import Locomotion
from .random_tasks import ENTITY, random_path

KINDS = {"door": 0.52, "cupboard": 0.22, "drawer": 0.22, "sliding": 0.04}
CLOSING_SHARE, CORNER_SHARE, SECOND_BEST_SHARE = 0.38, 0.35, 0.35
GRASPS_TRIED = 5
NEVER = 10**6
"""A frame for what does not happen: a link never rides with the person, and so does not sway with their steps."""


def opening_clip(
    timeline: Timeline, height_m: float, locomotion: Locomotion, bending: Bending, rng: np.random.Generator
) -> TrainingClip:
    walk, stroke = timeline.segments
    assert walk.events
    walk = replace(walk, events=walk.events._replace(in_transit=NEVER, lower=walk.events.lift_off))
    clip = demonstrate(replace(timeline, segments=(walk, stroke)), height_m, locomotion, bending, rng)
    return replace(clip, timeline=timeline, motion=replace(clip.motion, tracks=timeline.tracks))


def opening_timeline(rng: np.random.Generator, person: Person) -> Timeline | None:
    """None if the person cannot work what was drawn."""
    scene = _random_scene(rng, str(rng.choice(list(KINDS), p=list(KINDS.values()))))
    wide, closes = usual_opening(scene[ENTITY]) * rng.uniform(0.75, 1.05), rng.random() < CLOSING_SHARE
    if closes:
        scene = scene.with_moved(ENTITY, upright(poses_at(scene[ENTITY], np.array([wide]))[0]))
    link, value = scene[ENTITY], 0.0 if closes else wide
    sweep, grasps = sweep_to(scene, link, value, person), list(grasps_on(link, None, person.size))
    facing = rng.choice([1, -1]) * X  # which side the person comes from, since a door may be pushed or pulled

    def first(stances: Stances) -> np.ndarray:
        return 3.0 * (stances[:, :2] @ facing[:2] < 0)

    tried = (grasps[k] for k in rng.permutation(len(grasps))[:GRASPS_TRIED])
    ways = [(one, *found) for one in tried if (found := sweep.followed(one, first, lambda at: np.zeros(len(at))))]
    if not ways:
        return None
    ways.sort(key=lambda way: way[1])
    grasp, _, stances = ways[min(int(rng.random() < SECOND_BEST_SHARE), len(ways) - 1)]
    for _ in range(20):
        path = random_path(rng, WALK, np.zeros(3), rng.uniform(0.3, 1.6))
        turns = path[:, 2] - path[-1, 2] + stances[0, 2]
        approach = np.column_stack([from_stance(stances[0], to_stance(path[-1], path[:, :2])), turns])
        if person.standing.slack(sweep.spaces[0], approach).min() > -0.02:
            break
    else:
        return None
    speeds, tempo = (rng.uniform(0.75, 1.2), rng.uniform(0.8, 1.15)), Tempo.draw(rng)
    stroke = Stroke.paced(ENTITY, joint_of(link), link.pose, value, grasp, (approach, stances), tempo, speeds)
    caption = caption_for("close" if closes else "open", link.kind)
    segments = tuple(replace(one, caption=caption) for one in stroke.segments())
    return Timeline(segments, {ENTITY: Entity(ENTITY, link.kind, link.shape, 0.0)})


def _random_scene(rng: np.random.Generator, kind: str) -> Scene:
    """A link in the plane x = 0, which opens towards +x."""
    side, width_m = rng.choice([-1.0, 1.0]), rng.uniform(0.72, 1.0) if kind == "door" else rng.uniform(0.3, 0.75)
    if kind == "door":
        link = hung_leaf(ENTITY, (0.0, 0.0), (0.0, side * width_m), side < 0)
        link = link.transformed(rigid(np.eye(3), rng.uniform(-0.1, 0.06) * Z))
        solids = [
            block((-0.1, 0.0), span, (0.0, 2.3), WHITE) for span in ((0.0, -3 * side), (side * width_m, 3 * side))
        ]
    else:
        link = _furniture_link(rng, kind, side, width_m)
        solids = [block((-0.6, -0.03), (-1.0, 1.0), (0.0, link.bounds[1, 2] + 0.05), WHITE)]
    if rng.random() < CORNER_SHARE and kind != "drawer":
        gap_m = rng.uniform(0.25, 0.5)
        solids.append(block((-2.0, 2.0), (-side * gap_m, -side * (gap_m + 0.1)), (0.0, 2.3), WHITE))
    floor = Instance("floor", "floor", (block((-2.4, 2.6), (-2.4, 2.4), (-0.01, 0.0), WHITE),))
    return Scene("", (floor, Instance("wall", "wall", tuple(solids)), link))


def _furniture_link(rng: np.random.Generator, kind: str, side: float, width_m: float) -> Instance:
    proud_m, span = rng.uniform(0.02, 0.06), (0.0, side * width_m)
    if kind == "drawer":
        z, middle, depth_m = rng.triangular(0.15, 0.85, 1.3), side * width_m / 2, rng.uniform(0.28, 0.55)
        slab = block((-depth_m, 0.0), span, (z - rng.uniform(0.06, min(0.3, z - 0.03)), z + 0.06), WHITE)
        handle = block((0.0, 0.6 * proud_m + 0.008), (middle - 0.05, middle + 0.05), (z - 0.01, z + 0.01), STEEL)
        joint = Joint(True, np.zeros(3), X, depth_m, parent="wall")
    else:
        z, edge = rng.uniform(0.55, 1.7 if kind == "cupboard" else 1.1), side * (width_m - 0.05)
        low, high = max(z - rng.uniform(0.1, 0.7), 0.05), z + rng.uniform(0.1, 0.8)
        slab = block((-0.025, 0.0), span, (low, high), WHITE)
        handle = block((0.0, proud_m), (edge - 0.01, edge + 0.01), (z - 0.06, z + 0.06), STEEL)
        slides = kind == "sliding"
        joint = Joint(slides, np.zeros(3), -side * (Y if slides else Z), 2.2, parent="wall")
    return Instance(ENTITY, "drawer" if kind == "drawer" else "door", (slab, handle), front=0.0, joint=joint)
