"""A job, measured: its outcome is decided here, whatever the run said of itself."""

from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import Body
from ..body.people import body_of
from ..characters.loading import own_body
from ..checks.wording import failure_in_words
from ..core.motion import Motion
from ..errors import DAMAGE, InputError, NewerFormatError, damage_reported
from ..io.runs.folders import UNMEASURED, Job
from ..io.runs.records import Record, read_record
from ..io.runs.stored import SAMPLED, TRACKS, load_run, load_sampled, read_people
from ..io.runs.stored_motion import Positions, Thing, checked_motion, read_thing
from ..io.runs.stored_scene import furnished
from ..scenes.scene import Scene
from .catalogue import RATES
from .crowds import score_everybody
from .diversity import Signature, signature_of
from .findings import Finding, Moment, Severity, findings_of, moment_of
from .probes import Measures
from .scoring import cleanup_probes, measures_of, score, verdicts
from .steps import JobFiles

OUTCOMES = ("passed", "failed_check", "incomplete", UNMEASURED, "planned", "refused", "impossible", "error", "damaged")
NO_PLAN = ("refused", "impossible", "error")
"""A job that broke off has left no plan, even if it had found one."""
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
    """Each person's, then each object's."""
    signature: Signature | None = None
    people: int = 1
    findings: tuple[Finding, ...] = ()
    """The first is the deciding one. A job with motion has at least that."""
    moment: Moment | None = None
    """Of the deciding finding."""

    @property
    def badness(self) -> tuple[int, float]:
        return self.findings[0].badness

    @property
    def grade(self) -> int | None:
        """2 if it passed within the final limits, 1 if it only passed, and otherwise 0. None if it was not judged."""
        if self.job.outcome in (UNMEASURED, "planned"):
            return None
        return 1 + int(self.measures["final_limits"]) if self.job.outcome == "passed" else 0


def open_job(job: Job, loaded: Scene | str, notes: list[str]) -> JobFiles:
    """`loaded` is its scene, or why there is none. `notes` gets what cannot be measured. Raises `InputError`."""
    assert job.path
    record, scene, things = read_record(job.path), None, {}
    with damage_reported(f"{TRACKS} cannot be read"):
        arrays = read_people(job.path, len(record.people))
    motions = [checked_motion(own, record, number) for number, own in enumerate(arrays)]
    motion = motions[0]
    try:
        if isinstance(loaded, str):
            raise InputError(loaded)
        scene = furnished(loaded, record)
    except InputError as error:
        notes.append(f"Success and penetration of the scene were not measured. {error}")
    for number, name in enumerate(motion.tracks):
        if thing := read_thing(job.path, number) or (scene and Thing(scene[name].own_parts())):
            things[name] = thing
    if len(things) < len(motion.tracks):
        notes.append("C% and Phand need the object's shape, from the scene or from objects/0.ply.")
    if not all(thing.solid for thing in things.values()):
        notes.append("An object is a cloud of points, with no inside: it has no Phand, and no depth in a scan.")
    people = []
    for own, motion in zip(record.people, motions):
        foreign = {step.object for one in record.people if one is not own for step in one.steps if step.object}
        if record.also:  # and what goes along with their steps
            seats = {step.seat.name for step in own.steps if step.seat}
            foreign |= set(record.moved) - {step.object for step in own.steps} - seats
        people.append(JobFiles(own, motion, _body(own, motion, notes), things, scene, frozenset(foreign)))
    return replace(people[0], others=tuple(people[1:]))


def _body(record: Record, motion: Motion, notes: list[str]) -> Body | None:
    body = None
    try:
        if isinstance(motion.poses, Positions):
            raise InputError("They need 52 joints with rotations and rest_offsets.")
        body = own_body(record.body, motion.poses.skeleton) if record.body else body_of(record.traits)
    except InputError as error:
        notes.append(f"Phand and the body's penetration were not measured. {error}")
    return body


def result_of(job: Job, loaded: Scene | str) -> Result:
    """Raises `NewerFormatError`, since a job that this release cannot read has not failed."""
    if job.outcome != UNMEASURED:
        return Result(job)
    notes = list[str]()
    try:
        opened = open_job(job, loaded, notes)
    except NewerFormatError:
        raise
    except InputError as error:
        return Result(replace(job, outcome="damaged", reason=str(error)))
    (measures, probes), sampled, motion = score_everybody(opened), Measures(), opened.motion
    if job.path and (job.path / SAMPLED).exists():
        try:
            before = replace(opened, motion=checked_motion(vars(load_sampled(load_run(job.path))), opened.record))
        except NewerFormatError:
            raise
        except (InputError, *DAMAGE):
            notes.append(f"{SAMPLED} is damaged, so nothing was measured before the clean-up.")
        else:
            moved = cleanup_probes(before, opened)
            measures, probes = measures | measures_of(moved), probes + moved
            sampled = {} if opened.others else score(before)[0]  # only the first person's is stored
            sampled |= verdicts(sampled)
    measures |= verdicts(measures)
    people = [one.motion.poses.pelvis for one in opened.people]
    tracks = [*people, *(poses[:, :3, 3] for poses in motion.tracks.values())]
    paths = tuple(np.vstack([track[::PATH_FRAMES], track[-1:]])[:, :2].astype(np.float32) for track in tracks)
    signature = signature_of(motion.poses.joints[:, : sk.BODY_JOINTS])
    findings = findings_of(measures)
    job, moment = _judged(job, measures, findings), moment_of(findings[0].check.name, probes, opened.record.people)
    left_out = [one for person in opened.record.people for one in person.left_out]
    if left_out and "task_success" in measures:  # its motion may be good, but the task is not done
        measures |= {"task_success": 0.0, "clean_success": 0.0}
        if job.outcome == "passed":
            job = replace(job, outcome="incomplete", reason="; ".join(f"left out {one}" for one in left_out))
    return Result(job, measures, sampled, tuple(notes), paths, signature, len(people), findings, moment)


def _judged(job: Job, measures: Measures, findings: tuple[Finding, ...]) -> Job:
    if "clean_success" not in measures:
        return job
    if measures["clean_success"]:
        return replace(job, outcome="passed")
    faults = [
        f"a step ends {one.value:.1f} cm from its goal"
        if one.name == "goal_error_cm"
        else failure_in_words(one.name, one.value, one.limit)
        for one in (finding.check for finding in findings if finding.severity >= Severity.OVER_DRAFT)
    ]
    return replace(job, outcome="failed_check", reason="; ".join(faults))


def with_rates(results: list[Result]) -> list[Result]:
    """A folder's results, in which the jobs that gave no motion count against every rate that the others have."""
    lost = {name for result in results for name in result.measures if name in RATES}
    if not any(result.job.outcome in ("planned", UNMEASURED) or result.measures for result in results):
        lost = set(RATES)

    def counted(result: Result) -> Result:
        job = result.job
        rates = {} if result.measures or job.outcome == "planned" else dict.fromkeys(lost, 0.0)
        rates["planned"] = float(job.outcome not in NO_PLAN)
        return replace(result, measures=result.measures | rates | ({"seconds": job.seconds} if job.seconds else {}))

    return list(map(counted, results))
