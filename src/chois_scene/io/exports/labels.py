"""`.json`: what each person does in each frame, in words too, and which parts of them touch which instance."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import find_objects, label

from ...checks.touching import touches
from ...core.phases import Phase
from ...core.steps import person_name
from ...language.relations import RELATION_KINDS
from ...progress import Report
from ...scenes.scene import Scene
from ..runs.records import WholeStep
from ..runs.replay import Replay
from ..runs.stored import write_json
from .options import ExportOptions

FORMAT = 1
_HANDLING = {
    Phase.APPROACH: "walks to {thing}",
    Phase.REACH: "reaches for {thing}",
    Phase.RELEASE: "lets go of {thing}",
    Phase.LEAVE: "steps away from {thing}",
}
_LIFTING = {Phase.LIFT: "lifts {thing}", Phase.LOWER: "puts down {thing}"}
_HANDING = {
    "give": {
        **dict.fromkeys((Phase.APPROACH, Phase.MOVE), "brings {thing} to another person"),
        Phase.LOWER: "holds {thing} out to another person",
    },
    "take": {Phase.APPROACH: "waits to be handed {thing}", Phase.LIFT: "takes {thing} from another person"},
}
_CAPTIONS = {
    "carry": "carries {thing} {where}",
    "push": "pushes {thing} {where}",
    "turn": "turns {thing} {where}",
    "take": "holds {thing}",
    "stand": "stands up",
    "look": "looks at {landmark}",
}
"""By action. Any other is its verb with an s, its object and its destination."""


def write_labels(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    write_json(path, labels_of(replay))


def labels_of(replay: Replay) -> dict[str, Any]:
    """Spans give their first and last frame. Those of the actions cover every frame once."""
    people = {one.name: _of_person(one, replay.scene) for one in replay.people}
    return {"format": FORMAT, "fps": replay.tracks.fps, "frames": len(replay.tracks.step), "people": people}


def _of_person(replay: Replay, scene: Scene) -> dict[str, Any]:
    tracks = replay.tracks
    changes = np.flatnonzero(np.diff(tracks.step) | np.diff(tracks.phase)) + 1
    actions = []
    for first, stop in pairwise([0, *changes.tolist(), len(tracks.step)]):
        step, phase = replay.record.steps[tracks.step[first]], Phase(tracks.phase[first])
        words = {"action": step.action, "phase": phase.name.lower(), "object": step.object}
        words |= {} if step.partner is None else {"partner": person_name(step.partner)}
        actions.append(
            {
                "frames": [first, stop - 1],
                **words,
                **({"idle": True} if step.idle else {}),
                "caption": _caption(step, phase, scene),
            }
        )
    contacts: list[dict[str, Any]] = [
        {"frames": [span.start, span.stop - 1], "part": part, "instance": name}
        for part, name, frames in touches(replay.body, replay.poses, scene, replay.object_poses)
        for (span,) in find_objects(label(frames)[0])
    ]
    return {"actions": actions, "contacts": sorted(contacts, key=lambda one: one["frames"])}


def _caption(step: WholeStep, phase: Phase, scene: Scene) -> str:
    thing, *landmarks = (f"the {scene[name].label}" if name else "" for name in (step.object, *step.landmarks))
    where = RELATION_KINDS[step.relation].said[0].format(*landmarks) if step.relation else ""
    action = step.hold if step.action == "move" and step.hold else step.action
    template = _CAPTIONS.get(action or "", f"{action}s {{thing}} {{where}}")
    if step.object:
        template = (_HANDLING | (_LIFTING if step.hold == "carry" else {})).get(phase, template)
        if step.partner is not None:
            handed = _HANDING.get(step.action or "")
            template = handed.get(phase, template) if handed else f"{template} with another person"
    elif phase == Phase.APPROACH and action != "walk":
        template = "walks to {landmark}" if landmarks else "walks"
    caption = template.format(thing=thing, where=where, landmark=" and ".join(landmarks)).replace("_", " ")
    return " ".join(f"The person {caption}".split()) + "."
