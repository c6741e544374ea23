"""`populate`: invented tasks.

Each storey has one sequence of draws, fixed by the seed, and a share of the count. It takes the first draws that
work, and no draw is started that might not be needed. So the tasks do not depend on who does them or when.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random

from ..errors import InputError
from ..io.runs.index import Entry
from ..options import Options, Reading
from ..scenes.loading import load_scene
from .drawing import Task, draw_tasks, is_of
from .folder import reader_of
from .jobs import BatchConfig, Job, Supply, digest, job_name
from .mix import Mix
from .rows import scene_source
from .running import Tally, Watcher, run_batch
from .stock import Stock, Thing, extras_of, take_stock

PATIENCE = 60
"""A storey is given up after this many draws in a row that do not count."""


@dataclass(frozen=True)
class Site:
    """One storey of one scene."""

    scene: str
    sha256: str | None
    reading: Reading
    stock: Stock


@dataclass(frozen=True)
class Order:
    scenes: Sequence[str]
    count: int
    mix: Mix = field(default_factory=Mix)
    objects: str | None = None
    """`builtin`, or a folder of meshes. One of them is added for each task."""
    until_clean: bool = False
    storey: int | None = None
    """None for every one."""


def populate(order: Order, config: BatchConfig, watch: Watcher, warn: Callable[[Iterable[str]], None]) -> Tally:
    """Samples tasks and runs them. Fewer than the count are done if the scenes run out of tasks."""
    if order.until_clean and config.plan_only:
        raise InputError("--until-clean needs motion to check, and --plan-only makes none. Leave one of them out.")
    extras, left_out = extras_of(order.objects) if order.objects else ([], [])
    warn(left_out)
    scenes = list(dict.fromkeys(scene_source(scene, Path()) for scene in order.scenes))
    reading = config.options.reading | Reading(reader=reader_of(config.folder))
    sites = [site for scene in scenes for site in sites_of(scene, reading, order.storey, extras)]
    _check_classes(order.mix, [site.stock for site in sites])

    options = {"scenes": scenes, "objects": [one.add for one in extras], "until_clean": order.until_clean}
    options |= asdict(order.mix) | dict(config.options.reading) | {"storey": order.storey}
    files = {site.scene: site.sha256 for site in sites if site.sha256}
    header = {"command": "populate", "options": options, "seed": config.options.seed, "files": files}
    return run_batch(Invented(sites, order, config.options), header, config, watch)


def sites_of(source: str, reading: Reading, only: int | None, extras: list[Thing]) -> Iterator[Site]:
    scene = load_scene(source, **(reading | Reading(storey=only or 0)))
    for storey in [only] if only is not None else range(len(scene.storey_heights)):
        own = reading | Reading(storey=storey)
        scene = scene if scene.storey_number == storey else load_scene(source, **own)
        yield Site(source, scene.sha256, own, take_stock(scene, extras))


def _check_classes(mix: Mix, stocks: list[Stock]) -> None:
    objects = [one for stock in stocks for one in (*stock.extras, *stock.objects)]
    landmarks = [one for stock in stocks for one in stock.landmarks]
    for flag, words, things in (("classes", mix.classes, objects), ("landmarks", mix.landmarks, landmarks)):
        for word in words:
            if not any(is_of(one, [word]) for one in things):
                known = ", ".join(sorted({one.label for one in things})) or "none"
                raise InputError(f"--{flag}: the scenes have no usable {word!r}. They have: {known}.")


@dataclass
class _Lane:
    """How far one site's draws have got."""

    site: Site
    tasks: Iterator[Task]
    drawn: int = 0
    ended: set[int] = field(default_factory=set)
    """Draws beyond `drawn` that ended in an earlier sitting."""
    running: int = 0
    counted: int = 0
    last_counted: int = -1
    dry: bool = False

    @property
    def stalled(self) -> bool:
        return self.dry or self.drawn > self.last_counted + PATIENCE


class Invented(Supply):
    """The supply. Job `draw * len(sites) + site` is that draw of that site, so the numbers have gaps."""

    def __init__(self, sites: list[Site], order: Order, options: Options) -> None:
        def lane(number: int, site: Site) -> _Lane:
            return _Lane(site, draw_tasks(site.stock, order.mix, Random(f"{options.seed} {number}")))

        self.total, self._until_clean, self._options = order.count, order.until_clean, options
        self._lanes = [lane(number, site) for number, site in enumerate(sites)]

    def take(self) -> Job | None:
        shares = self._shares()
        for number, (lane, share) in enumerate(zip(self._lanes, shares)):
            while lane.counted + lane.running < share and not lane.stalled:
                task, draw = next(lane.tasks, None), lane.drawn
                lane.drawn, lane.dry = draw + 1, task is None
                if task and draw not in lane.ended:
                    lane.running += 1
                    return _job(job_name(draw * len(self._lanes) + number), lane.site, task, self._options)
                lane.ended.discard(draw)
        return self.take() if self._shares() != shares else None

    def note(self, entry: Entry) -> None:
        draw, number = divmod(int(entry.job), len(self._lanes))
        lane = self._lanes[number]
        if draw < lane.drawn:
            lane.running -= 1
        else:
            lane.ended.add(draw)
        if self.counts(entry):
            lane.counted, lane.last_counted = lane.counted + 1, max(lane.last_counted, draw)

    def counts(self, entry: Entry) -> bool:
        return entry.outcome == "passed" if self._until_clean else self.keeps(entry)

    def keeps(self, entry: Entry) -> bool:
        return entry.outcome not in ("impossible", "refused")

    def _shares(self) -> list[int]:
        """The count dealt out like cards, passing over the sites that have no more. A share never shrinks."""
        limits = [lane.counted if lane.stalled and not lane.running else self.total for lane in self._lanes]
        rounds, left, open_lanes = 0, self.total, len(limits)
        for limit in sorted(limits):
            more = min(limit - rounds, left // open_lanes)
            rounds, left = rounds + more, left - more * open_lanes
            if rounds < limit:
                break
            open_lanes -= 1
        lucky = set([number for number, limit in enumerate(limits) if limit > rounds][:left])
        return [min(limit, rounds) + (number in lucky) for number, limit in enumerate(limits)]


def _job(name: str, site: Site, task: Task, options: Options) -> Job:
    steps = [step.to_json() for step in task.steps]
    key = digest(steps, site.sha256 or site.scene, site.reading["storey"], task.add, task.start, task.seed)
    provisional = ", then ".join(map(str, task.steps))
    entry = Entry(name, provisional, site.scene, task.seed, key, steps, "error", storey=site.reading["storey"])
    return Job(
        entry, replace(options, seed=task.seed, add=task.add, start=task.start, reading=site.reading), task.steps
    )
