"""From a folder of data and a preset to a lesson. What is slow to make is kept in the training folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..data.corpus import Corpus
from ..data.sheet import draw_sheet
from ..errors import InputError
from ..interaction.denoiser import Denoiser
from ..paper.model.network import Network
from ..paper.paired_folder import PairedData
from ..paper.task import TASK_FRAMES
from ..paper.training import PublishedLesson, cuts_of, fresh_network
from ..progress import Report
from .compact import CompactLesson, fresh_denoiser, learning_windows, widened, window_of
from .dataset import Dataset
from .losses import LossWeights
from .trainer import Lesson

HELD_OUT_SHARE = 0.03
SHEET_ROWS = 8


@dataclass(frozen=True)
class Preparation:
    out: Path
    seed: int
    geometry: bool
    begin: Callable[[], None]
    """Called once the data is known to be readable, and before anything is written."""
    report: Report

    @property
    def weights(self) -> LossWeights:
        return LossWeights() if self.geometry else LossWeights(geometry=0.0)

    def from_open_motion(self, data: Path, count: int, start: Denoiser | None) -> Lesson:
        path = self.out / "demonstrations.safetensors"
        if not path.exists():
            self._demonstrations(data, count).save(path)
        dataset = Dataset.load(path)
        held_out = max(1, round(HELD_OUT_SHARE * len(dataset)))
        return CompactLesson(start or fresh_denoiser(dataset, self.seed), dataset, held_out, self.weights)

    def _demonstrations(self, data: Path, count: int) -> Dataset:
        self.report("Retargeting the clips", 0, 1)
        corpus, parts = Corpus(data), []
        self.begin()
        shown = [corpus.demonstration(self.seed, index) for index in range(min(SHEET_ROWS, count))]
        draw_sheet(shown).save(self.out / "demonstrations.png")
        for index in range(count):
            parts.append(Dataset.of(*corpus.demonstration(self.seed, index)))
            self.report("GenerationConfig demonstrations", index + 1, count)
        return Dataset.joined(parts)

    def compact(self, data: PairedData, start: Denoiser | None) -> Lesson:
        paths = self.out / "windows.safetensors", self.out / "held_out.safetensors"
        if not paths[0].exists():
            learned, tested = ([c for c in data.clips(names) if len(c) >= TASK_FRAMES] for names in data.parts)
            if not learned:
                raise InputError(f"{data.folder} has no clip of {TASK_FRAMES} frames or more that is not held out.")
            self.begin()
            if tested:
                Dataset.joined([window_of(clip, 0) for clip in tested]).save(paths[1])
            Dataset.joined(learning_windows(learned, self.report)).save(paths[0])
        first, *others = (Dataset.load(path) for path in paths if path.exists())
        denoiser = widened(start, first) if start else fresh_denoiser(first, self.seed)
        return CompactLesson(denoiser, Dataset.joined([first, *others]), sum(map(len, others)), self.weights, True)

    def published(self, data: PairedData, start: Network | None) -> Lesson:
        self.report("Reading the clips", 0, 1)
        learned, tested = (cuts_of(data.clips(names)) for names in data.parts)
        if not learned:
            raise InputError(f"{data.folder} has no clip of a second or more that is not held out.")
        tested = [cut for cut in tested if not cut[1].start]
        lesson = PublishedLesson(start or fresh_network(learned, self.seed), learned, tested, self.geometry)
        self.begin()
        return lesson
