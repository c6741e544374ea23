"""A book that stood on a shelf is turned in the hand, so that it goes flat on a table."""

from dataclasses import replace

import numpy as np

from ..core.load_bearing import Burden
from ..core.tipping import laid_from_own
from ..core.world import WorldState
from ..geometry.shape import Shape, tightest_rectangle
from ..geometry.transforms import X, Z, from_stance, turn_xy
from ..language.grounding.referents import Referents
from ..scenes.scene import Instance
from .finishing import DECIMALS, rounded_grasp
from .handholds import carried_by

READ = ("book", "magazine", "folder", "binder", "notebook")
"""The kinds that are laid flat."""
OPEN_TOPS = (*READ, "table", "counter", "nightstand", "chest", "bed", "sofa", "bench", "chair", "stool")
ACROSS = 0.85
"""The least cosine between a palm's normal and the cover's."""


def is_better_laid(thing: Instance, referents: Referents) -> bool:
    """Whether it stands on its edge, and the step takes it to where nobody would leave it so."""
    step = referents.step
    stands = thing.kind in READ and thing.extent[2] > 1.5 * thing.extent[1]
    if not stands or step.relation != "on" or step.level:
        return False
    return all(one.kind in OPEN_TOPS for one in referents.landmarks([thing])[0][0])


def laid_flat(state: WorldState) -> WorldState | None:
    """With the held thing rolled until the palm is on top of it. None unless one palm is on its broad side."""
    (handling,), stance = state.held, np.array(state.stance)
    entity, grasp = state.entities[handling.entity], handling.grasp
    if not grasp.is_small or grasp.used.all() or entity.tip is not None:
        return None
    axes = tightest_rectangle(entity.shape.points)[0] + np.arange(4) * np.pi / 2
    lengthwise = sorted(axes, key=lambda axis: -np.ptp(entity.shape.points @ turn_xy(X, axis)))[:2]
    for tip in np.radians(np.degrees(lengthwise).round(DECIMALS)).tolist():
        turn = laid_from_own(tip)[:3, :3]
        vectors = np.array([grasp.palms, grasp.normals, grasp.fingers]) @ turn.T
        flat = replace(entity, shape=Shape(entity.shape.points @ turn.T), tip=tip)
        burden = Burden(flat.shape, flat.mass_kg or 0.0, flat.kind)
        if -vectors[1, 0] @ Z > ACROSS and (rolled := carried_by(burden, vectors, grasp)):
            rolled = rounded_grasp(rolled)
            pose = np.append(from_stance(stance, rolled.transit), stance[2] - rolled.heading)
            return replace(
                state,
                held=(replace(handling, grasp=rolled),),
                poses={**state.poses, flat.name: pose},
                entities={flat.name: flat},
                tips={**state.tips, flat.name: tip},
            )
    return None
