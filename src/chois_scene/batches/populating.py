"""`populate`: tasks sampled at random.

Each storey has one sequence of draws, fixed by the seed, and a share of the count. It keeps the first draws that
succeed, and no draw is started that might not be needed. So the tasks depend on neither the workers nor interruptions.
"""

import os
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import Any

from ..body.traits import DRAWN
from ..core.steps import Step
from ..errors import InputError
from ..io.runs.index import HEADER, RULED_OUT, Entry, append_entry, read_index
from ..options import Options, Reading
from ..paths import listed
from ..scenes.house import GENERATED
from ..scenes.loading import load_scene
from .crowds import spare_tasks
from .executors import opened_meanwhile
from .folder import draws_people, read_header, reader_of
from .input_files import added_files, check_hashes, hashes_of, instances_key, patiently, stamp_of
from .jobs import BatchConfig, BatchJob, JobSource, digest, job_name
from .routines import allowed_routines, everyday_tasks
from .rows import scene_source
from .running import BatchProgress, ProgressCallback, run_batch
from .scene_index import IndexedInstance, SceneIndex, addable_objects, index_scene, with_everyday_things
from .screening import STOREYS_AT_ONCE, Screen
from .stuck import StuckThings
from .task_filter import EVERYDAY, FURNITURE, TASKS, TaskFilter
from .task_sampling import SampledTask, is_of, sample_tasks

PATIENCE = 60
"""A storey is given up after this many draws in a row that do not count."""


@dataclass(frozen=True)
class IndexedStorey:
    """One storey of one scene."""

    scene: str
    sha256: str | None
    reading: Reading
    index: SceneIndex
    everyday: SceneIndex | None = None
    """With what everyday tasks need, if any are to be drawn."""
    instances: str | None = None
    """Its `instances_key`."""


@dataclass(frozen=True)
class PopulateRequest:
    """What only `populate` is given."""

    scenes: Sequence[str]
    count: int
    task_filter: TaskFilter = field(default_factory=TaskFilter)
    objects: str | None = None
    """`builtin`, or a folder of meshes. One of them is added for each task."""
    until_clean: bool = False
    storey: int | None = None
    """None for every one."""
    people: int = 1


def populate(
    request: PopulateRequest, config: BatchConfig, watch: ProgressCallback, warn: Callable[[Iterable[str]], None]
) -> BatchProgress:
    """Samples tasks and runs them. Fewer than the count are done if the scenes run out of tasks."""
    if request.until_clean and config.plan_only:
        raise InputError("--until-clean needs motion to check, and --plan-only makes none. Leave one of them out.")
    if not (config.options.traits or config.generation.body) and draws_people(config.folder):
        config = replace(config, options=replace(config.options, traits=DRAWN))
    addable, left_out = addable_objects(request.objects) if request.objects else ([], [])
    warn(left_out)
    scenes = list(dict.fromkeys(scene_source(scene, Path()) for scene in request.scenes))
    reading = config.options.reading | Reading(reader=reader_of(config.folder))
    everyday = EVERYDAY in request.task_filter.tasks and not addable
    if addable and FURNITURE not in request.task_filter.tasks:
        raise InputError("--objects adds furniture to be moved, and --tasks everyday moves none. Leave one out.")
    moves = FURNITURE in request.task_filter.tasks and request.task_filter.pairs
    if not (moves or (everyday and allowed_routines(request.task_filter))):
        raise InputError(
            "No task has only those --actions and --relations. A wait or a look needs a walk or a sit too."
        )
    workers, misspelt = config.workers or 1, not all(GENERATED.fullmatch(one) or stamp_of(one) for one in scenes)
    early = workers > 1 and not (config.scheduler or misspelt)
    with opened_meanwhile(workers, warn, not config.plan_only) if early else nullcontext() as starting:
        storeys = [own for one in scenes for own in indexed_storeys(one, reading, request.storey, addable, everyday)]
        _check_classes(request.task_filter, [index for one in storeys for index in (one.index, one.everyday) if index])
        header = _header(request, config, scenes, storeys, addable)
        ruled_out = _RuledOut(config.folder, header["files"])
        jobs = SampledJobs(storeys, request, config.options, ruled_out.includes)
        progress = run_batch(jobs, header, config, watch, warn, starting)
    return replace(progress, ruled_out=Counter(ruled_out.causes.values()))


def _header(
    request: PopulateRequest,
    config: BatchConfig,
    scenes: list[str],
    storeys: list[IndexedStorey],
    addable: list[IndexedInstance],
) -> dict[str, Any]:
    options = {"scenes": scenes, "objects": [one.add for one in addable], "until_clean": request.until_clean}
    options |= asdict(request.task_filter) | dict(config.options.reading) | {"storey": request.storey}
    options |= {"people": request.people} if request.people > 1 else {}
    labels = listed(config.options.reading.get("labels"))
    files = {storey.scene: storey.sha256 for storey in storeys if storey.sha256}
    files |= hashes_of([*labels, *added_files(one.add for one in addable if one.add)])
    return {"command": "populate", "options": options, "seed": config.options.seed, "files": files}


@dataclass(frozen=True)
class _RuledOut:
    """The draws that the scenes' geometry rules out. Each is screened and written down once, also across resumes."""

    folder: Path
    files: dict[str, str]
    screen: Screen = field(default_factory=Screen)

    @cached_property
    def causes(self) -> dict[str, str | None]:
        return {entry.job: entry.cause for entry in read_index(self.folder, RULED_OUT)}

    def includes(self, job: BatchJob) -> bool:
        entry = job.entry

        def why() -> str | None:
            check_hashes({path: self.files[path] for path in self.files.keys() & {entry.scene}})
            return self.screen.why_ruled_out(job)

        if entry.job not in self.causes and (cause := patiently(why)):
            append_entry(self.folder, replace(entry, outcome="impossible", cause=cause), RULED_OUT)
            self.causes[entry.job] = cause
        return entry.job in self.causes


def indexed_storeys(
    source: str, reading: Reading, only: int | None, addable: list[IndexedInstance], everyday: bool = False
) -> Iterator[IndexedStorey]:
    scene = load_scene(source, **(reading | Reading(storey=only or 0)))
    for number in [only] if only is not None else range(len(scene.storey_heights)):
        own = reading | Reading(storey=number)
        scene = scene if scene.storey_number == number else load_scene(source, **own)
        index = index_scene(scene, addable)
        fuller = with_everyday_things(index, scene) if everyday else None
        yield IndexedStorey(source, scene.sha256, own, index, fuller, instances_key(scene))


def tasks_of(folder: Path) -> Sequence[str]:
    """The kinds of task to draw if none are asked for. A batch from before everyday tasks resumes without them."""
    return read_header(folder)["options"].get("tasks", [FURNITURE]) if os.path.isfile(folder / HEADER) else TASKS  # noqa: PTH113


def _drawn(storey: IndexedStorey, task_filter: TaskFilter, seed: str) -> Iterator[SampledTask]:
    """Furniture moves and everyday tasks by turns, for as long as either has more. No task comes from both."""
    kinds = [sample_tasks(storey.index, task_filter, Random(seed))] if FURNITURE in task_filter.tasks else []
    if storey.everyday:
        kinds.append(everyday_tasks(storey.everyday, task_filter, Random(f"{seed} {EVERYDAY}")))
    seen = set[tuple[Step, ...]]()
    for task in filter(None, chain.from_iterable(zip_longest(*kinds))):
        if task.steps not in seen:
            seen.add(task.steps)
            yield task


def _check_classes(task_filter: TaskFilter, indexes: list[SceneIndex]) -> None:
    objects = [one for index in indexes for one in (*index.addable, *index.objects, *index.small_things)]
    landmarks = [one for index in indexes for one in index.landmarks]
    for flag, words, things in (
        ("classes", task_filter.classes, objects),
        ("landmarks", task_filter.landmarks, landmarks),
    ):
        for word in words:
            if not any(is_of(one, [word]) for one in things):
                known = ", ".join(sorted({one.label for one in things})) or "none"
                raise InputError(f"--{flag}: the scenes have no usable {word!r}. They have: {known}.")


@dataclass
class _TaskStream:
    """How far one storey's draws have got."""

    storey: IndexedStorey
    tasks: Iterator[SampledTask]
    drawn: int = 0
    waiting: SampledTask | None = None
    """The next draw, while an earlier one is still to show whether one of its things is stuck."""
    things: StuckThings = field(default_factory=StuckThings)
    ended: dict[int, Entry] = field(default_factory=dict)
    """Draws beyond `drawn` that ended before the batch was resumed."""
    running: int = 0
    counted: int = 0
    last_counted: int = -1
    exhausted: bool = False

    @property
    def stalled(self) -> bool:
        return self.exhausted or self.drawn > self.last_counted + PATIENCE

    def lacks_jobs(self, share: int) -> bool:
        return self.counted + self.running < share and not self.stalled


class SampledJobs(JobSource):
    """Job `draw * len(storeys) + storey` is that storey's draw of that number, so the job numbers have gaps."""

    def __init__(
        self,
        storeys: list[IndexedStorey],
        request: PopulateRequest,
        options: Options,
        is_hopeless: Callable[[BatchJob], bool] = lambda job: False,
    ) -> None:
        self.total, self._until_clean, self._options = request.count, request.until_clean, options
        self._request, self._is_hopeless = request, is_hopeless
        self._streams = [
            _TaskStream(storey, _drawn(storey, request.task_filter, f"{options.seed} {number}"))
            for number, storey in enumerate(storeys)
        ]

    def next_job(self) -> BatchJob | None:
        """Of the first few storeys, from the one with the fewest running. So a worker stays with what it has read."""
        shares = self._shares()
        unfinished = [number for number, share in enumerate(shares) if self._streams[number].lacks_jobs(share)]
        unfinished[:STOREYS_AT_ONCE] = sorted(unfinished[:STOREYS_AT_ONCE], key=lambda k: self._streams[k].running)
        for number in unfinished:
            while (stream := self._streams[number]).lacks_jobs(shares[number]):
                task, draw = stream.waiting or next(stream.tasks, None), stream.drawn
                things = {str(step.object) for step in task.steps if step.object} if task and not task.add else set()
                stream.waiting = task if stream.things.must_wait(things) else None
                if stream.waiting:
                    break
                stream.drawn, stream.exhausted = draw + 1, task is None
                if earlier := stream.ended.pop(draw, None):
                    stream.things.began(draw, things)
                    stream.things.ended(draw, earlier)
                elif task and not stream.things.rules_out(things):
                    job = _job(job_name(draw * len(self._streams) + number), stream.storey, task, self._options)
                    if self._is_hopeless(job):
                        continue
                    stream.running += 1
                    stream.things.began(draw, things)
                    return _with_spare_tasks(job, stream.storey, self._request) if self._request.people > 1 else job
        return self.next_job() if self._shares() != shares else None

    def job_ended(self, entry: Entry) -> None:
        draw, number = divmod(int(entry.job), len(self._streams))
        stream = self._streams[number]
        if draw < stream.drawn:
            stream.running -= 1
            stream.things.ended(draw, entry)
        else:
            stream.ended[draw] = replace(entry, steps=[], classes={})
        if self.counts(entry):
            stream.counted, stream.last_counted = stream.counted + 1, max(stream.last_counted, draw)

    def counts(self, entry: Entry) -> bool:
        return entry.outcome == "passed" if self._until_clean else self.keeps(entry)

    def keeps(self, entry: Entry) -> bool:
        return entry.outcome not in ("impossible", "refused")

    def _shares(self) -> list[int]:
        """The count, split evenly over the storeys. What one cannot supply goes to the rest. A share never shrinks."""
        limits = [stream.counted if stream.stalled and not stream.running else self.total for stream in self._streams]
        # As if dealt out in rounds: the most whole rounds that the count allows, and then what is left.
        rounds = bisect(range(1, self.total + 1), self.total, key=lambda n: sum(min(limit, n) for limit in limits))
        left = self.total - sum(min(limit, rounds) for limit in limits)
        with_one_more = set([number for number, limit in enumerate(limits) if limit > rounds][:left])
        return [min(limit, rounds) + (number in with_one_more) for number, limit in enumerate(limits)]


def _with_spare_tasks(job: BatchJob, storey: IndexedStorey, request: PopulateRequest) -> BatchJob:
    """They follow from the job's own seed. Only the first person's task adds an object."""
    storey = replace(storey, index=replace(storey.index, addable=()))
    drawn = (task.steps for task in _drawn(storey, request.task_filter, f"{job.entry.seed} others"))
    spares, entry = spare_tasks(job.sampled_steps, drawn, request.people), job.entry
    entry = replace(entry, task=digest(entry.task, request.people))
    return replace(job, entry=entry, people=request.people, spare_tasks=spares)


def _job(name: str, storey: IndexedStorey, task: SampledTask, options: Options) -> BatchJob:
    steps = [step.to_json() for step in task.steps]
    key = digest(steps, storey.sha256 or storey.scene, storey.reading["storey"], task.add, task.start, task.seed)
    provisional = ", then ".join(map(str, task.steps))
    entry = Entry(name, provisional, storey.scene, task.seed, key, steps, "error", storey=storey.reading["storey"])
    options = replace(options, seed=task.seed, add=task.add, start=task.start, reading=storey.reading)
    return BatchJob(entry, options, task.steps, instances=storey.instances)
