"""Where a step's timeline meets the model: the motion is sampled, cleaned up and measured."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch

from ..body.collision import collision_spheres
from ..body.retargeting import hinged, sampled_on
from ..checks.footing import feet_moved
from ..checks.limits import AIMS, COLLISIONS, failures
from ..checks.measures import movement_between
from ..checks.steps import StepChecks
from ..core.constraints import WAYPOINT_FRAMES, Constraint, EffectorPose, Gaze, RootPath
from ..core.motion import Motion
from ..core.plan import Plan
from ..core.raising import raised
from ..core.seating import SeatContact, seating_of
from ..core.sharing import on_track
from ..core.steps import ACTIONS
from ..core.timeline import Part, Segment, Timeline
from ..core.tipping import in_own_frames
from ..core.world import WorldState
from ..geometry.transforms import wrap
from ..interaction.animators import SamplingContext
from ..interaction.cleanup import eased_from
from ..interaction.idling import IDLING_STEPS
from ..interaction.own_hands import with_own_hands
from ..interaction.surroundings import Surroundings
from ..scenes.goals import Goal, GoalRegion
from ..scenes.scene import Moved
from .animation import Animation
from .bodies import manner_of
from .takes import Take

LEAD_IN = slice(-WAYPOINT_FRAMES - 1, None)
"""These last frames of a step are made again with the next one, so that the two join."""
SEED_STRIDE = 0x9E3779B97F4A7C15
"""Each step samples from a seed of its own, so that its motion does not depend on what was tried before it."""


class StepGenerator:
    """Makes takes of an animation's next step, as `plan` has it."""

    def __init__(self, plan: Plan, animation: Animation) -> None:
        number, scene, last, generation = animation.steps_done, animation.scene, animation.last, animation.generation
        self.plan, self._planned, self._animation = plan, plan.steps[number], animation
        seed = animation.request.options.seed if self._planned.step.seed is None else self._planned.step.seed
        self._noise = torch.Generator().manual_seed((seed + number * SEED_STRIDE) % 2**64)
        idles = self._planned.idle and self._planned.step.action == "wait" and animation.model.animator.keeps_to_plan
        sampling = replace(animation.request.method.sampling, steps=generation.denoising_steps)
        sampling = replace(sampling, steps=IDLING_STEPS, guided_steps=1) if idles and not sampling.steps else sampling
        self._sampling = sampling if generation.guidance else replace(sampling, guidance=())

        step, timeline, self._known = self._planned.step, self._planned.timeline, sampled_on(animation.body)
        timeline = raised(timeline, -scene.level_m)  # motion is made with the person's floor at z = 0
        last = last and last.raised(-scene.level_m)
        self._last = last
        state = animation.state.ready_for(timeline)
        scene = scene if state.tips == animation.state.tips else scene.at(state)
        timeline = led_in(timeline, last.timeline, state) if last else timeline
        if timeline.part is Part.FOLLOWS:
            stop = plan.spans[number][0].stop
            timeline = on_track(
                timeline, _track_with(animation.before[0], str(step.object))[stop - len(timeline) : stop]
            )
        # A drawn body's bones are nearly the same. But the model seats the usual flesh, and the clean-up any more.
        guided = self._known if animation.body.shaping or seating_of(timeline) else animation.body
        around = Surroundings.of(collision_spheres(guided), scene, timeline)
        x, y = self._planned.end[:2]
        step = step if ACTIONS[step.action].takes_goal else replace(step, relation=None)  # it has measures of its own
        region = GoalRegion.named(scene, step, None if step.relation or seating_of(timeline) else Goal((x, y)))
        given_frames = self._sampling.history_frames if last else 0
        self._timeline, own = timeline, with_own_hands(timeline, animation.body) if animation.body.shaping else timeline
        self.checks = StepChecks(own, around, collision_spheres(animation.body), region, given_frames)
        moved = {name: one.world_from_object for name in timeline.entities if isinstance(one := scene[name], Moved)}
        rests = {name: track[0] for name, track in timeline.tracks.items()} | moved
        history = _history(last, timeline).retargeted(animation.body, self._known) if last else None
        manner = manner_of(plan.traits, animation.request.options.seed)
        self._context = SamplingContext(self._known.skeleton, rests, history, around, self.checks.window_excess, manner)
        self._latest: Motion | None = None

    def generate(self, take_number: int, kept_frames: int = 0) -> tuple[Motion, Motion]:
        """As it was sampled, and after the clean-up. Its `kept_frames` are those of the take before."""
        animation, timeline = self._animation, self.checks.timeline
        animator, body = animation.model.animator, animation.body

        def report(stage: str, done: int, total: int) -> None:
            animation.report(f"{stage}, take {take_number}", done, total)

        context = self._context
        context = replace(context, history=self._latest, kept_frames=kept_frames) if kept_frames else context
        self._latest = animator.sample(self._timeline, context, self._noise, self._sampling, report)
        sampled = self._latest.retargeted(self._known, body)
        around = replace(self.checks.around, spheres=self.checks.spheres)  # it is this body that must rest on a seat
        cleaned = animator.cleaned(sampled, timeline, animation.generation.cleanup, around)
        cleaned = replace(cleaned, poses=hinged(cleaned.poses)) if body.shaping else cleaned
        if not (last := self._last):
            return sampled, cleaned
        return sampled, eased_from(in_own_frames(last.whole(last.motion[LEAD_IN]), timeline, back=True), cleaned)

    def check(self, sampled: Motion, cleaned: Motion) -> Take:
        checks, timeline = self.checks, self.checks.timeline
        moved = movement_between(sampled, cleaned, {name: one.shape for name, one in timeline.entities.items()})
        moved |= feet_moved(sampled.poses, cleaned.poses, timeline)
        seams = self._animation.model.animator.seams(timeline, self._sampling)
        seams = [self._sampling.history_frames, *seams] if self._animation.last else seams
        measures = checks.measures(sampled), checks.measures(cleaned) | moved
        take = Take(self.plan, self._planned, timeline, sampled, cleaned, *measures, seams)
        return replace(take, after_cleanup=take.after_cleanup | self._touches(take))

    def sound_frames(self, take: Take) -> int:
        """Up to the window in which it first touches something. None if it has any other fault, which has no time."""
        if set(failures(take.after_cleanup, AIMS)) <= COLLISIONS:
            seams = [seam for seam in take.seams if seam > self._sampling.history_frames]
            for first, stop in pairwise([self.checks.given_frames, *seams, len(take.motion)]):
                if self.checks.window_excess(take.motion[min(first, stop - WAYPOINT_FRAMES) : stop]):
                    return first if first in seams else 0
        return 0

    def _touches(self, take: Take) -> dict[str, float]:
        """Of the other people, as far as they have motion yet."""
        animation, plan = self._animation, self.plan
        if not any(one.steps_done for one in animation.others):
            return {}
        motion = take.whole(take.raised(animation.scene.level_m).motion)[-len(self._planned.timeline) :]
        first = plan.first_frames[animation.steps_done]
        touches = animation.company.touches_of(animation.number, plan, animation.body, motion, first)
        return {name: float(frames.sum()) for name, frames in touches.items()}


def _track_with(leader: Animation, name: str) -> np.ndarray:
    return leader.tracks.object_poses[:, leader.plan.moved.index(name)].astype(float)


def _history(last: Take, timeline: Timeline) -> Motion:
    """The end of the take before, as the model is to see it now that the hands may have changed roles."""
    history, before = last.sampled[LEAD_IN], last.timeline.entities
    same = [name for name, one in timeline.entities.items() if name in before and before[name].tip == one.tip]
    history = replace(history, tracks={name: history.tracks[name] for name in same})
    changes = timeline.off_hand or last.timeline.off_hand
    return replace(history, hand_contact=timeline.hand_contact[: len(history)]) if changes else history


def led_in(timeline: Timeline, before: Timeline, state: WorldState) -> Timeline:
    """With the end of the step `before` in front, as part of the walk up to this one."""
    turns = timeline.root[0, 2] - before.root[-1, 2]
    stances, first = before.root[LEAD_IN] + [0, 0, turns - wrap(turns)], len(before) + LEAD_IN.start
    constraints: list[Constraint] = [RootPath.through(stances, apart=1)]
    for contact in before.constraints(SeatContact)[-1:]:
        moved = replace(contact, frames=contact.frames - first)
        constraints.append(
            moved if state.seating else EffectorPose(moved.frames, moved.effector, moved.world_from_joint)
        )
    constraints += [replace(one, frames=one.frames - first) for one in before.constraints(Gaze)]
    lead_in = state.keeping_hold(Segment("walk", tuple(constraints)))
    return timeline.with_segments([lead_in, *timeline.segments])
