"""The compact model on paired data: windows of each clip, under the conditions that `sample` would derive."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..interaction.denoiser import Denoiser
from ..progress import Report
from ..training.compact import ON_DEMONSTRATIONS, CompactModule, adapted, new_denoiser
from ..training.dataset import Dataset
from ..training.job import TrainingJob
from ..training.trainer import TrainingModule
from .paired_clips import Clip
from .paired_folder import PairedData
from .task import TASK_FRAMES, to_bundled
from .task_timeline import derived_timeline

ON_CAPTURES = replace(ON_DEMONSTRATIONS, batch=32, steps=1200, warmup_steps=30, ema_every=1)
EARLY_STARTS, START_EVERY = (5, 10, 15, 20), 30
"""The paper's task begins before the object is touched, so more windows begin early in a clip."""


def captures_module(data: PairedData, start: Denoiser | None, job: TrainingJob, report: Report) -> TrainingModule:
    """The windows are slow to cut, so they are kept in the training folder."""
    paths = job.out / "windows.safetensors", job.out / "held_out.safetensors"
    if not paths[0].exists():
        training, held_out = data.clips(data.training, TASK_FRAMES), data.clips(data.held_out, TASK_FRAMES)
        if not training:
            raise InputError(f"{data.folder} has no clip of {TASK_FRAMES} frames or more that is not held out.")
        job.create_folder()
        if held_out:
            Dataset.joined([_window(clip, 0) for clip in held_out]).save(paths[1])
        Dataset.joined(_training_windows(training, report)).save(paths[0])
    windows, *validation = (Dataset.load(path) for path in paths if path.exists())
    denoiser = _widened(adapted(start, windows), windows) if start else new_denoiser(windows)
    dataset = Dataset.joined([windows, *validation])
    return CompactModule(denoiser, dataset, len(dataset) - len(windows), from_first_frame=True)


def _widened(denoiser: Denoiser, dataset: Dataset) -> Denoiser:
    """Widens the features' normalisation: people stray much farther from their plan than demonstrations do."""
    spread = (dataset.features[::7].float() - denoiser.features.mean).square().mean(dim=0).sqrt()
    denoiser.features.spread.clamp_(min=spread)
    return denoiser


def _training_windows(clips: Sequence[Clip], report: Report) -> list[Dataset]:
    """Of each clip and its mirror image."""
    props = {prop: prop.mirrored() for prop in {clip.prop for clip in clips}}
    windows = []
    for number, clip in enumerate(clips, 1):
        room = len(clip) - TASK_FRAMES
        starts = [start for start in (*EARLY_STARTS, *range(0, room + 1, START_EVERY)) if start <= room]
        windows += [_window(one, start) for one in (clip, clip.mirrored(props[clip.prop])) for start in starts]
        report("Cutting windows", number, len(clips))
    return windows


def _window(clip: Clip, start: int) -> Dataset:
    task, motion = clip.window(start)
    return Dataset.of(derived_timeline(task), to_bundled(motion))
