"""The measures of one step's motion, against its timeline and its scene."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Int
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from ..body.collision import CollisionSpheres
from ..body.skeleton import ELBOWS, SHOULDERS
from ..core.balance import InHand
from ..core.motion import Motion
from ..core.seating import feet_up, on_a_seat
from ..core.timeline import Part, Timeline
from ..interaction.cleanup import smoothed
from ..interaction.surroundings import Surroundings
from ..scenes.goals import GoalRegion
from .grasps import grasp_measures
from .in_scene import body_in_scene, object_crossings, object_in_scene
from .limits import AIMS, WINDOW_LIMITS, excess, overall
from .links import link_measures
from .measures import body_measures, object_measures, spheres_in_object, waypoint_errors
from .off_hand import off_hand_measures
from .posture import posture_measures
from .resting import gaze_measures, seat_measures
from .sharing import sharing_measures


@dataclass(frozen=True)
class StepChecks:
    timeline: Timeline
    around: Surroundings
    spheres: CollisionSpheres
    """Of the body that performs."""
    region: GoalRegion
    given_frames: int = 0
    """These first ones come from the step before, whose hands may still be round what is now part of the scene."""

    def measures(self, motion: Motion) -> dict[str, float]:
        timeline, found = (
            self.timeline,
            [self._of_body(motion, self.spheres, feet_up(self.timeline), self.given_frames)],
        )
        put_down = all(one.withdraw_frames for one in timeline.contacts) and timeline.part is not Part.GIVES
        in_hand = list[InHand | None]()
        for name, entity in timeline.entities.items():
            own, track = replace(motion, tracks={name: motion.tracks[name]}), motion.tracks[name]
            found.append(object_measures(own, entity.shape, put_down, timeline.terrain))
            found.append(waypoint_errors(track, timeline.paths[name]))
            if name in timeline.jointed:
                found.append(link_measures(motion, timeline, self.region.scene, name))
            else:
                found.append(
                    object_in_scene(track, entity.shape, self.around.obstacles, put_down, self.around.may_touch)
                )
            in_hand.append(InHand.of_entity(own, entity, timeline.terrain))
        # The step before has judged its own last frames, and only it knew that the hands then leant on something.
        skipped = on_a_seat(timeline) | (np.arange(len(timeline)) < self.given_frames)
        found += [posture_measures(motion.poses, one, timeline.terrain, skipped) for one in in_hand or [None]]
        found += [seat_measures(motion.poses, timeline, self.around.seat, self.spheres)] if self.around.seat else []
        found += off_hand_measures(motion, timeline, self.around.obstacles, self.spheres)
        found += gaze_measures(motion.poses, timeline)
        found += grasp_measures(motion, timeline)
        found += sharing_measures(motion, timeline)
        found.append({"relation_missed": not self.region.contains_end_of(motion)})
        return {name: float(value) for name, value in overall(found).items()}

    def window_excess(self, motion: Motion) -> float:
        """How far some sampled frames miss their limits, once smoothed as the clean-up will. Zero if they keep them."""
        motion = replace(motion, poses=smoothed(motion.poses))
        found = [self._of_body(motion, self.around.spheres, feet_up(self.timeline).any())]
        for name, entity in (
            self.timeline.entities.items() if motion.hand_contact.any() and not self.timeline.jointed else ()
        ):
            rests = self.timeline.tracks[name][[0, -1]]
            crossings = object_crossings(
                motion.tracks[name], rests, entity.shape, self.around.obstacles, self.around.may_touch
            )
            found.append({"object_scene_frames": crossings.sum()})
        return excess(overall(found), WINDOW_LIMITS)

    def too_deep(self, motion: Motion) -> Int[Array, "n"]:
        """The frames in which the body is deeper in the scene than is aimed for."""
        return np.flatnonzero(100 * self.around.depths(motion.poses, self.spheres) > AIMS["flesh_scene_cm"])

    def _of_body(
        self, motion: Motion, spheres: CollisionSpheres, raised: ArrayLike, first: int = 0
    ) -> dict[str, float]:
        found = [body_measures(motion.poses, self.timeline.terrain, raised)]
        found.append(body_in_scene(motion.poses, self.around.obstacles, first))
        found.append({"flesh_scene_cm": 100 * self.around.depths(motion.poses, spheres)[first:].max()})
        for name, entity in self.timeline.entities.items():
            # The clean-up moves the arms, and `arm_object_cm` judges them.
            found.append(
                spheres_in_object(motion.poses, motion.tracks[name], entity.shape, spheres.without(SHOULDERS + ELBOWS))
            )
        return overall(found)
