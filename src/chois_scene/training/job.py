"""A training folder: its settings, demonstrations, checkpoint, log and model. The same job in it goes on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from pickle import UnpicklingError

import torch
from safetensors import SafetensorError

from ..errors import InputError
from ..interaction.denoiser import Denoiser, DenoiserConfig
from ..interaction.weights import checked_device, load_model, save_model
from ..progress import Report, silent
from .corpus import Corpus
from .dataset import Dataset
from .sheet import draw_sheet
from .trainer import Recipe, Trainer

FORMAT = 1
MODEL = "model.safetensors"
CHECKPOINT_STEPS = 200
SHEET_ROWS = 8


@dataclass(frozen=True)
class Settings:
    """What must not change when a job resumes. The number of steps may."""

    demonstrations: int
    seed: int
    init: str | None
    """The version of the model that training starts from."""


def train(
    data: Path,
    out: Path,
    *,
    steps: int,
    demonstrations: int,
    seed: int = 0,
    init: Path | None = None,
    device: str = "cpu",
    report: Report = silent,
) -> dict[str, float]:
    """Make demonstrations from the clips in `data`, train `out/model.safetensors`, and return its held-out losses."""
    target = checked_device(device)
    start = load_model(init) if init else None
    settings = Settings(demonstrations, seed, start.version if start else None)
    _refuse_other_job(out, settings)
    with _explained(out):
        dataset = _demonstrations(data, out, settings, report)
    trainer = Trainer(start.denoiser if start else fresh_denoiser(dataset, seed), dataset, Recipe(), seed, target)
    checkpoint = out / "checkpoint.pt"
    if checkpoint.exists():
        with _explained(checkpoint, RuntimeError, UnpicklingError, KeyError, EOFError):
            trainer.restore(checkpoint)

    for loss in trainer.run(steps):
        report(f"Training (loss {loss:.3f})", trainer.step, steps)
        if trainer.step % CHECKPOINT_STEPS == 0 or trainer.step == steps:
            with _explained(out, RuntimeError):
                save_model(trainer.denoiser, trainer.step + (start.trained_steps if start else 0), out / MODEL)
                trainer.save(checkpoint)
            with (out / "log.jsonl").open("a", encoding="utf-8") as log:
                print(json.dumps({"step": trainer.step, "loss": loss, "held_out": trainer.validate()}), file=log)
    return trainer.validate()


@contextmanager
def _explained(path: Path, *others: type[Exception]) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (OSError, SafetensorError, *others)
    try:
        yield
    except kinds as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged, or cannot be written ({cause}). Choose another --out.") from error


def _refuse_other_job(out: Path, settings: Settings) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        saved = {**json.loads((out / "train.json").read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{out} exists and is not a training folder. Choose another --out.") from error
    for name, value in {"format": FORMAT, **asdict(settings)}.items():
        if saved.get(name) != value:
            raise InputError(f"{out} was started with {name} {saved.get(name)}, not {value}. Choose another --out.")


def _demonstrations(data: Path, out: Path, settings: Settings, report: Report) -> Dataset:
    path = out / "demonstrations.safetensors"
    if path.exists():
        return Dataset.load(path)
    report("Retargeting the clips", 0, 1)
    corpus = Corpus(data)
    out.mkdir(parents=True, exist_ok=True)
    (out / "train.json").write_text(json.dumps({"format": FORMAT, **asdict(settings)}), encoding="utf-8")
    shown = [corpus.demonstration(settings.seed, index) for index in range(min(SHEET_ROWS, settings.demonstrations))]
    draw_sheet(shown).save(out / "demonstrations.png")
    parts = []
    for index in range(settings.demonstrations):
        parts.append(Dataset.of(*corpus.demonstration(settings.seed, index)))
        report("Making demonstrations", index + 1, settings.demonstrations)
    dataset = Dataset.joined(parts)
    dataset.save(path)
    return dataset


def fresh_denoiser(dataset: Dataset, seed: int, config: DenoiserConfig | None = None) -> Denoiser:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        denoiser = Denoiser(config or DenoiserConfig())
    denoiser.features.fit(dataset.features[::7].float(), least_spread=0.02)
    denoiser.conditions.fit(dataset.conditions[::7].float(), least_spread=0.05)
    return denoiser
