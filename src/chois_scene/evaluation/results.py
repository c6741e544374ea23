"""A job, measured: its outcome is decided here, whatever the run said of itself."""

from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, apply_limits, failures
from ..errors import InputError
from ..io.runs.folders import UNMEASURED, Job
from ..io.runs.records import Record, read_record
from ..io.runs.stored_motion import Recording, Thing, read_recording, read_sampled, read_thing
from ..io.runs.stored_scene import furnished
from ..scenes.scene import Scene
from .catalogue import RATES
from .diversity import Signature, signature_of
from .scoring import Measures, cleanup_movement, score, verdicts

OUTCOMES = ("passed", "failed_check", UNMEASURED, "planned", "refused", "impossible", "error", "damaged")
PATH_FRAMES = 10
"""A path on a map has a point every so many frames."""


@dataclass(frozen=True, eq=False)
class Result:
    """Small enough to keep for every job."""

    job: Job
    measures: Measures = field(default_factory=dict)
    sampled: Measures = field(default_factory=dict)
    """The same before the clean-up."""
    notes: tuple[str, ...] = ()
    """Why some measures are missing."""
    paths: tuple[Float[Array, "n 2"], ...] = ()
    """The person's, then each object's."""
    signature: Signature | None = None
    deepest_frame: int | None = None

    @property
    def badness(self) -> tuple[float, ...]:
        """A missed task is worst, then a failed check; then the nearer to the final limits and to 2 cm, the worse."""
        checks, measures = apply_limits(self.measures, FINAL_LIMITS), self.measures
        shares = [check.value / max(check.limit, 1.0) for check in checks] + [measures.get("deepest_cm", 0.0) / 2]
        return *(-measures.get(name, 1.0) for name in ("task_success", "clean_success", "final_limits")), max(shares)


@dataclass(frozen=True)
class JobFiles:
    """A job's files."""

    record: Record
    recording: Recording
    things: dict[str, Thing]
    scene: Scene | None
    notes: list[str]


def open_job(job: Job, loaded: Scene | str) -> JobFiles:
    """`loaded` is its scene, or why there is none. Raises `InputError` if the job is damaged."""
    assert job.path
    record = read_record(job.path)
    recording, scene, notes, things = read_recording(job.path, record), None, [], {}
    try:
        if isinstance(loaded, str):
            raise InputError(loaded)
        scene = furnished(loaded, record)
    except InputError as error:
        notes.append(f"Success and penetration of the scene were not measured. {error}")
    for number, name in enumerate(recording.object_poses):
        if thing := read_thing(job.path, number) or (scene and Thing(scene[name].own_parts())):
            things[name] = thing
    if len(things) < len(recording.object_poses):
        notes.append("C% and Phand need the object's shape, from the scene or from objects/0.ply.")
    if not all(thing.solid for thing in things.values()):
        notes.append("An object is a cloud of points, with no inside: it has no Phand, and no depth in a scan.")
    try:
        recording.find_body()
    except InputError as error:
        notes.append(f"Phand and the body's penetration were not measured. {error}")
    return JobFiles(record, recording, things, scene, notes)


def result_of(job: Job, loaded: Scene | str) -> Result:
    if job.outcome != UNMEASURED:
        return Result(job)
    try:
        opened = open_job(job, loaded)
    except InputError as error:
        return Result(replace(job, outcome="damaged", reason=str(error)))
    record, recording, notes = opened.record, opened.recording, opened.notes
    found = score(record, recording, opened.things, opened.scene)
    measures, sampled = found.measures, {}
    try:
        if job.path and (before := read_sampled(job.path, record)):
            measures |= cleanup_movement(record, before, recording, opened.things)
            sampled = score(record, before, opened.things, opened.scene).measures
            sampled |= verdicts(sampled)
    except InputError as error:
        notes.append(str(error))
    measures |= verdicts(measures)
    tracks = [recording.poses.pelvis, *(poses[:, :3, 3] for poses in recording.object_poses.values())]
    paths = tuple(np.vstack([track[::PATH_FRAMES], track[-1:]])[:, :2].astype(np.float32) for track in tracks)
    signature = signature_of(recording.poses.joints[:, : sk.BODY_JOINTS])
    return Result(_judged(job, measures), measures, sampled, tuple(notes), paths, signature, found.deepest_frame)


def _judged(job: Job, measures: Measures) -> Job:
    if "clean_success" not in measures:
        return job
    if measures["clean_success"]:
        return replace(job, outcome="passed")
    named = failures(measures, DRAFT_LIMITS)
    faults = [f"{name} is {measures[name]:.1f} (limit {DRAFT_LIMITS[name]:g})" for name in named]
    if not measures["task_success"]:
        faults.append(f"a step ends {measures['goal_error_cm']:.1f} cm from its goal")
    return replace(job, outcome="failed_check", reason="; ".join(faults))


def with_rates(results: list[Result]) -> list[Result]:
    """A folder's results, in which the jobs that gave no motion count against every rate that the others have."""
    lost = {name for result in results for name in result.measures if name in RATES}
    if not any(result.job.outcome in ("planned", UNMEASURED) or result.measures for result in results):
        lost = set(RATES)

    def counted(result: Result) -> Result:
        job = result.job
        rates = {} if result.measures or job.outcome == "planned" else dict.fromkeys(lost, 0.0)
        rates["planned"] = float(job.outcome not in ("refused", "impossible"))
        return replace(result, measures=result.measures | rates | ({"seconds": job.seconds} if job.seconds else {}))

    return list(map(counted, results))
