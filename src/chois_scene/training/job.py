"""A training folder: its settings, checkpoint, logs and model. Running the same job in it again resumes."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError

import torch
from safetensors import SafetensorError

from ..errors import InputError
from ..interaction.devices import has_bfloat16
from ..interaction.weights import save_model
from ..io.destination import write_file
from ..progress import Report, silent
from .distributed import process_group
from .trainer import Trainer, TrainerConfig, TrainingModule

FORMAT = 1
MODEL, SETTINGS, CHECKPOINT = "model.safetensors", "train.json", "checkpoint.pt"
FIRST_BUNDLED = "4606728bf759"
"""The version of the first release's weights. A job that began from them resumes from its checkpoint alone."""
HAS_TENSORBOARD = find_spec("tensorboard") is not None


@dataclass(frozen=True)
class JobSettings:
    """`train.json`: what must not change when a job resumes. The defaults stand for keys that older files lack."""

    demonstrations: int | None = None
    seed: int = 0
    init: str | None = None
    """The version of the model that training starts from."""
    preset: str = "compact"
    batch: int = 48
    geometry_loss: bool = True
    data: str | None = None
    """The digest of paired data."""


@dataclass(frozen=True)
class TrainingJob:
    out: Path
    settings: JobSettings
    config: TrainerConfig
    pretrained_steps: int
    """Those of the model that training starts from."""

    def create_folder(self) -> None:
        """Call it once the data is known to be readable, so that bad data leaves no folder behind."""
        if not (self.out / SETTINGS).exists():
            text = json.dumps({"format": FORMAT, **asdict(self.settings)})
            write_file(self.out / SETTINGS, text.encode(), overwrite=False)

    def run(
        self,
        build_module: Callable[["TrainingJob", Report], TrainingModule],
        device: str | None,
        mixed_precision: bool,
        report: Report,
        warn: Callable[[str], None],
    ) -> dict[str, float] | None:
        """Write `model.safetensors`, and return its held-out losses. Under `torchrun`, only the main process does."""
        out, config = self.out, self.config
        with process_group(device) as group:
            group.shard(config.batch)  # refuses an uneven batch before any data is prepared
            report = report if group.is_main else silent
            with group.main_first(), _explained(out), torch.random.fork_rng(devices=[]):
                _refuse_other_job(out, self.settings)
                torch.manual_seed(self.settings.seed)  # for the weights of a new network
                module = build_module(self, report)
            if not self.settings.geometry_loss:
                module.loss_weights["geometry"] = 0.0
            trainer = Trainer(module, config, self.settings.seed, group, mixed_precision and has_bfloat16(group.device))
            if (out / CHECKPOINT).exists():
                with _explained(out / CHECKPOINT, RuntimeError, UnpicklingError, KeyError, EOFError):
                    trainer.restore(out / CHECKPOINT)
            if trainer.step > config.steps and group.is_main:
                warn(
                    f"{out} has already had {trainer.step} steps, more than the {config.steps} asked for, so its model "
                    "stays as it is. Give more --steps, or another --out for a shorter training."
                )
            for loss in trainer.run():
                report(f"Training (loss {loss:.3f})", trainer.step, config.steps)
                if group.is_main and (trainer.step % config.checkpoint_steps == 0 or trainer.step == config.steps):
                    with _explained(out, RuntimeError):
                        save_model(trainer.result, self.pretrained_steps + trainer.step, out / MODEL)
                        trainer.save(out / CHECKPOINT)
                        _log(out, trainer.step, loss, trainer.validate())
            return trainer.validate() if group.is_main else None


def _log(out: Path, step: int, loss: float, held_out: dict[str, float]) -> None:
    with (out / "log.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps({"step": step, "loss": loss, "held_out": held_out}), file=log)
    if HAS_TENSORBOARD:
        from torch.utils.tensorboard import SummaryWriter

        with SummaryWriter(out / "tensorboard") as board:
            for name, value in {"loss": loss, **{f"held_out/{name}": one for name, one in held_out.items()}}.items():
                board.add_scalar(name, value, step)


@contextmanager
def _explained(path: Path, *others: type[Exception]) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (OSError, SafetensorError, *others)
    try:
        yield
    except kinds as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged, or cannot be written ({cause}). Choose another --out.") from error


def _refuse_other_job(out: Path, settings: JobSettings) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        saved = {**asdict(JobSettings()), **json.loads((out / SETTINGS).read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{out} exists and is not a training folder. Choose another --out.") from error
    if saved["init"] == FIRST_BUNDLED and settings.init and (out / CHECKPOINT).exists():
        saved["init"] = settings.init
    for name, value in {"format": FORMAT, **asdict(settings)}.items():
        if saved.get(name) != value:
            raise InputError(f"{out} was started with {name} {saved.get(name)}, not {value}. Choose another --out.")
