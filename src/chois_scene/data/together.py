"""Random tasks for one of two people who carry a load between them: forwards, backwards, sideways and round."""

from dataclasses import replace

import numpy as np

from ..core.grasps import WALK
from ..core.load_bearing import Burden
from ..core.sharing import as_borne
from ..core.timeline import Entity, Part, Timeline
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape
from ..geometry.transforms import X, from_stance, turn_xy
from ..language.captions import caption_for
from ..planning.end_grasps import pair_along
from ..planning.grasp_search import approach_headings
from ..planning.search.pacing import frames_for, timed
from ..planning.skills.in_step import Formation, SharedRoute
from ..planning.tempo import Tempo
from ..scenes.furniture import FURNITURE, Sizes
from ..scenes.mass import LIFTED_KG
from .random_tasks import ENTITY, random_path

KINDS = {"table": 6, "coffee_table": 4, "sideboard": 1, "box": 1}
STRETCH = (0.8, 0.85, 0.85), (1.15, 1.45, 1.1)
"""The least and the most by which the generated furniture is scaled along each axis."""


def shared_timeline(rng: np.random.Generator, size: float) -> Timeline | None:
    """Of either bearer, by the planner's own functions. None if the drawn load offers no grasps."""
    kind = str(rng.choice(list(KINDS), p=np.array(list(KINDS.values())) / sum(KINDS.values())))
    shape = Shape.centred(surface_points(FURNITURE[kind](Sizes(rng)), 1.3 * SPACING_M) * rng.uniform(*STRETCH))
    entity = Entity(ENTITY, kind if rng.random() < 0.7 else "object", shape, rng.uniform(6.0, 2 * LIFTED_KG))
    burden = Burden(shape, entity.mass_kg or 0.0, kind)
    if not (found := pair_along(burden, size, rng.choice(approach_headings(shape)), (0.0, 0.0))):
        return None
    formation, grasp = Formation(found[1]), found[1][0]
    approach = random_path(rng, WALK, np.zeros(3), rng.uniform(0.4, 1.6))
    start = np.array(
        [*from_stance(approach[-1], grasp.stand_off), shape.rest_height_m, approach[-1, 2] - grasp.heading]
    )
    transit = random_path(rng, formation.gait(rng.random() < 0.55), formation.holding(start), rng.uniform(2.0, 7.0))
    goal = np.array([*transit[-1, :2], start[2], transit[-1, 2] - grasp.heading])
    last = formation.people(transit)[0, -1]
    leave = np.stack([last, last - max(rng.uniform(-0.6, 0.4), 0.0) * turn_xy(X, last[2])])
    approach = timed(approach, WALK, frames_for(approach, WALK, rng.uniform(0.8, 1.1)))
    paths = (approach, approach), transit, (leave, leave)  # the other person's are not used
    route = SharedRoute(ENTITY, burden.mass_kg, Tempo.draw(rng), formation, *paths, start, goal)
    caption = caption_for("carry", entity.kind)
    segments = [replace(one, caption=caption) for one in route.segments(rng.uniform(0.7, 1.2))[0]]
    return replace(Timeline.sequence(segments), entities={ENTITY: as_borne(entity, *found[1])}, part=Part.LEADS)
