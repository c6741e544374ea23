"""The last stage: a run folder, or the folder of a plan alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.plan import Plan
from ..io.destination import Destination, unused_folder
from ..io.exports.gltf import animation_glb
from ..io.exports.ply import object_ply
from ..io.runs.recording import in_one_scene, tracks_of
from ..io.runs.stored import FORMAT, PLAN, RECORD, Run, Tracks, load_run, write_json, write_sampled, write_tracks
from ..language.simultaneous import title_of
from ..planning.blocked import UnplannableError
from ..planning.pairing import is_for_two
from ..rendering.maps import draw_blocked_map, draw_map
from ..rendering.preview import Performer, draw_preview
from ..scenes.scene import Instance
from ..version import __version__
from .animation import Animation
from .request import PlannedRequest, Request, asked_for
from .timing import Timings


def write_run(animation: Animation, destination: Destination | None, timings: Timings, **more: Any) -> Run:
    """With no destination, a new folder under `runs/`. `more` goes into `run.json`."""
    people, generation, body = animation.people, animation.generation, animation.body
    planned = PlannedRequest.of([one.planned for one in people])
    scene, plan = planned.scene, planned.plan
    animation.progress("Drawing and writing", 0, 1)
    destination = destination or Destination(unused_folder(Path("runs"), planned.instruction), RECORD)
    with destination.staging() as folder:
        with timings.of("writing"):
            everybody = in_one_scene([(one.plan, one.tracks) for one in people])
            for number, own in enumerate(everybody):
                write_tracks(folder, own, number)
            if generation.cleanup:
                sampled = tracks_of(animation.sampled, plan, scene, body.skeleton)
                write_sampled(
                    folder, in_one_scene([(plan, sampled), *((one.plan, one.tracks) for one in people[1:])])[0]
                )
            objects = _write_objects(folder, [scene[name] for name in everybody[0].object_names.tolist()])
            if generation.pictures:
                _write_pictures(folder, planned, people, everybody)
        stored, made = planned.to_json(destination.folder), animation.to_json()
        if plan.others:
            pairs = zip(stored["also"], made["also"], plan.others)
            made["also"] = [asked | {"captions": _captions(one)} | own for asked, own, one in pairs]
        record = {
            **stored,
            "format": FORMAT,
            "options": planned.options.recorded(scene) | asdict(generation) | {"device": animation.model.device},
            "versions": {"product": __version__, "model": animation.model.version},
            "scene_sha256": scene.sha256,
            "objects": objects,
            "captions": _captions(plan),
            **made,
            **more,
            "timings": timings,
        }
        write_json(folder / RECORD, record)
    return load_run(destination.folder)


def write_plan(planned: PlannedRequest, destination: Destination) -> None:
    with destination.staging() as folder:
        others = [one.steps for one in planned.plan.others]
        draw_map(planned.scene, planned.plan.steps, others=others).save(folder / "plan.png")
        write_json(folder / PLAN, planned.to_json(destination.folder))


def write_blocked(request: Request, error: UnplannableError, destination: Destination) -> None:
    """In place of a plan: what blocks the task, in words and on a map."""
    if request.saved and (destination.folder / PLAN).exists():  # that may be the user's own edit
        return
    marks = [(cause.object, cause.position, cause.blockers) for cause in error.causes]
    asked = asked_for(None if request.saved else request.instruction, request.options, error.scene)
    blocked = {
        "scene": error.scene.source,
        "steps": [],
        "error": str(error),
        "blocked": list(map(asdict, error.causes)),
    }
    with destination.staging() as folder:
        draw_blocked_map(error.scene, marks).save(folder / "plan.png")
        write_json(folder / PLAN, asked | blocked)


def _write_pictures(
    folder: Path, planned: PlannedRequest, people: Sequence[Animation], everybody: Sequence[Tracks]
) -> None:
    title = title_of([planned.instruction, *(one.instruction for one in planned.others if not is_for_two(one.orders))])
    preview = draw_preview(title, planned.scene, list(map(_performer, people, everybody)))
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(preview.save, folder / "preview.png", compress_level=3)
        glb = animation_glb(planned.scene, [(one.body, own) for one, own in zip(people, everybody)])
        (folder / "animation.glb").write_bytes(glb)
        saving.result()


def _performer(person: Animation, tracks: Tracks) -> Performer:
    return Performer(person.plan, person.body, lambda frames, names: tracks.part(frames, person.body.skeleton, names))


def _captions(plan: Plan) -> list[str]:
    return [one.caption for step in plan.steps if step.step.object for one in step.timeline.handlings]


def _write_objects(folder: Path, moved: list[Instance]) -> list[dict[str, Any]]:
    listed = []
    for number, one in enumerate(moved):
        (folder / "objects").mkdir(exist_ok=True)
        (folder / (file := f"objects/{number}.ply")).write_bytes(object_ply(one))
        listed.append({"name": one.name, "class": one.label, "source_id": one.source_id, "file": file})
    return listed
