"""All jobs, scene by scene: each scene is loaded once, and let go before the next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from ..errors import ChoisSceneError, NewerFormatError, prefixed
from ..io.runs.folders import UNMEASURED, Folder, Job
from ..io.runs.stored_scene import SceneKey
from ..progress import Report
from ..scenes.scene import Scene
from .presentation.maps import draw_paths
from .presentation.pictures import Picture, draw_moment
from .results import Result, open_job, result_of, with_rates

WORST = 4
"""So many runs of each folder are pictured."""


@dataclass(frozen=True)
class Measurements:
    """Everything is by the name of the folder."""

    results: dict[str, list[Result]] = field(default_factory=dict)
    damaged: list[tuple[str, Job]] = field(default_factory=list)
    maps: list[str] = field(default_factory=list)
    """As SVG."""
    worst: dict[str, dict[Result, list[Picture]]] = field(default_factory=lambda: defaultdict(dict))
    """The worst first, each with its pictures."""


def measure(folders: Sequence[Folder], progress: Report) -> Measurements:
    """Raises `NewerFormatError` if a later release wrote any job. To count it as failed would be false."""
    for folder in folders:
        if newer := [job for job in folder.jobs if job.too_new]:
            count = f"{len(newer)} of the {len(folder.jobs)} jobs in {folder.path}"
            raise NewerFormatError(f"A later release wrote {count}. Job {newer[0].name}: {newer[0].reason}")
    waiting = defaultdict[SceneKey | None, dict[str, dict[int, Job]]](lambda: defaultdict(dict))
    for folder in folders:
        for number, job in enumerate(folder.jobs):
            waiting[job.scene_key if job.outcome == UNMEASURED else None][folder.name][number] = job
    measured, done, total = Measurements(), dict[tuple[str, int], Result](), sum(len(one.jobs) for one in folders)
    for key, by_folder in waiting.items():
        progress("Measuring", len(done), total)
        scene = _loaded(key)
        for name, jobs in by_folder.items():
            for number, job in jobs.items():
                with prefixed(f"Job {job.name} of {name}"):
                    done[name, number] = result_of(job, scene)
                progress("Measuring", len(done), total)
            moving = [result for number in jobs if (result := done[name, number]).paths]
            _picture_worst(measured, name, moving, scene)
            if isinstance(scene, Scene) and (placed := [one for one in moving if one.job.outcome != UNMEASURED]):
                scene_name = placed[0].job.scene_name
                title = f"{scene_name}, {name}" if len(folders) > 1 else scene_name
                measured.maps.append(draw_paths(title, scene, placed))
    for folder in folders:
        measured.results[folder.name] = with_rates([done[folder.name, number] for number in range(len(folder.jobs))])
        jobs_of_folder = (result.job for result in measured.results[folder.name])
        measured.damaged.extend((folder.name, job) for job in jobs_of_folder if job.outcome == "damaged")
    return measured


def _loaded(key: SceneKey | None) -> Scene | str:
    """The scene, or the first sentence of why there is none."""
    try:
        return key.load() if key else ""
    except NewerFormatError:
        raise
    except ChoisSceneError as error:
        return str(error).split(" Give ")[0]


def _picture_worst(measured: Measurements, folder: str, results: list[Result], scene: Scene | str) -> None:
    before = measured.worst[folder]
    measured.worst[folder] = {
        one: before[one] if one in before else _pictures(one, scene)
        for one in nlargest(WORST, [*before, *results], key=lambda result: result.badness)
    }


def _pictures(result: Result, scene: Scene | str) -> list[Picture]:
    assert result.moment
    return draw_moment(open_job(result.job, scene, []), result.findings[0].check.name, result.moment)
