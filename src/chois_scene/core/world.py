"""The state of the world between steps, and what is put in it before the first."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import from_stance, to_stance, wrap
from .constraints import EntityPath, RootPath
from .off_hand import OffHandPath
from .raising import raised
from .seating import Seating, last_seating, seating_of, stages_of
from .timeline import Entity, Handling, OffHand, Segment, Timeline


@dataclass(frozen=True)
class Addition:
    """An object put in the scene before the task."""

    name: str
    object: str
    """A built-in object's name, or a mesh file's path."""
    height_m: float | None = None
    at: tuple[float, float, float] | None = None
    """x, y and the direction of its front in degrees; None until it has been placed."""
    up: str | None = None
    mass_kg: float | None = None


@dataclass(frozen=True)
class WorldState:
    stance: tuple[float, ...] | None = None
    """The person's x, y and perhaps heading, in radians. None leaves the start to the planner."""
    poses: Mapping[str, Float[Array, "4"]] = field(default_factory=dict)
    """x, y, z and yaw of each entity that has been moved."""
    held: tuple[Handling, ...] = ()
    """The holds that have not been let go."""
    seating: Seating | None = None
    """Where the person sits or lies. The `stance` is then on the seat."""
    entities: Mapping[str, Entity] = field(default_factory=dict)
    """Those of the last step, and so any that is held."""
    level_m: float = 0.0
    """The world z of the floor that the person is on. Every other height here is above that floor."""
    off_hand: OffHand | None = None
    """A second hold, or while another thing is being taken the only one."""
    tips: Mapping[str, float] = field(default_factory=dict)
    """Of each entity that has been laid on its side."""

    @property
    def in_hand(self) -> list[str]:
        """The names of all that is held."""
        return [one.entity for one in self.held] + ([self.off_hand.entity.name] if self.off_hand else [])

    def working_on(self, name: str) -> "WorldState":
        """With a hold on anything else as the off hand's."""
        if all(one.entity == name for one in self.held):
            return self
        other = OffHand(self.entities[self.held[0].entity], self.held[0])
        if not self.off_hand:
            return replace(self, held=(), off_hand=other)
        entities = {**self.entities, self.off_hand.entity.name: self.off_hand.entity}
        return replace(self, held=(self.off_hand.handling,), entities=entities, off_hand=other)

    def ready_for(self, timeline: Timeline) -> "WorldState":
        """With what is held as the timeline begins with it, which may have changed hands' roles or laid it flat."""
        state = self.working_on(next(iter(timeline.entities))) if timeline.off_hand else self
        for name, entity in timeline.entities.items():
            if entity.tip is not None and name not in state.tips:
                poses, tips = {**state.poses, name: timeline.paths[name][0]}, {**state.tips, name: entity.tip}
                return replace(state, held=(timeline.handlings[0],), poses=poses, entities={name: entity}, tips=tips)
        return state

    def after(self, timeline: Timeline) -> "WorldState":
        """The effect of any skill follows from its contacts and constraints."""
        timeline = raised(timeline, -timeline.terrain.level_m)
        poses = {**self.poses, **{name: path[-1] for name, path in (timeline.paths | timeline.rider_paths).items()}}
        poses |= timeline.meanwhile
        held = tuple(one for one in timeline.handlings if not one.contact.withdraw_frames)
        state = WorldState(
            tuple(timeline.root[-1]), poses, held, last_seating(timeline), timeline.entities, self.level_m
        )
        tips = {name: one.tip for name, one in timeline.entities.items() if one.tip is not None}
        state = replace(state, tips={**self.tips, **tips})
        if path := OffHandPath.of(timeline):
            entity, state = path.held.entity, replace(state, poses=poses | {path.held.entity.name: path.poses[-1]})
            alone = replace(state, held=(path.held.handling,), entities={entity.name: entity})
            state = replace(state, off_hand=path.held) if held else alone
        rise_m = timeline.terrain.leads_to_m
        arrives = rise_m and abs(timeline.terrain.floor(timeline.root[-1]) - rise_m) < abs(rise_m) / 2
        return state.on_level(self.level_m + rise_m) if arrives else state

    def on_level(self, level_m: float) -> "WorldState":
        """The same, with heights above another floor."""
        level_m = round(level_m, 4) + 0.0
        rise = np.array([0.0, 0.0, level_m - self.level_m, 0.0])
        return replace(self, poses={name: pose - rise for name, pose in self.poses.items()}, level_m=level_m)

    def keeping_hold(self, segment: Segment) -> Segment:
        """A segment that has no use for the hands, with whatever they hold still in them."""
        root = segment.constraints[0]
        if segment.contacts or not isinstance(root, RootPath):
            return segment
        for handling in self.held:
            name, stance, pose = handling.entity, np.array(self.stance), self.poses[handling.entity]
            positions = from_stance(root.stances, to_stance(stance, pose[:3]) + self._to_lap(segment, handling))
            turns = root.stances[:, 2] - root.stances[0, 2] + wrap(root.stances[0, 2] - stance[2])
            poses = np.column_stack([positions, pose[3] + turns])
            segment = replace(
                segment,
                constraints=(*segment.constraints, EntityPath(root.frames, name, poses, handling.grasp, True)),
                contacts=(*segment.contacts, *handling.grasp.contacts(name, 0, int(root.frames[-1]))),
                caption=handling.caption,
            )
        return segment

    def _to_lap(self, segment: Segment, handling: Handling) -> Float[Array, "*frames 3"]:
        """How far a held thing is from where this state has it, as the person sees it, when they sit or stand up."""
        alone = Timeline((replace(segment, first_frame=0),))
        if not (seating := seating_of(alone)):
            return np.zeros(3)
        lowered, carried = seating.shares(stages_of(alone))[0], handling.grasp.transit
        lap = seating.lap(carried, self.entities[handling.entity].shape.rest_height_m)
        return np.outer(lowered - bool(self.seating), lap - carried)
