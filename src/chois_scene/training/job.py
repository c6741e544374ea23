"""A training folder: its settings, data, checkpoint, logs and model. The same job in it goes on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError

from safetensors import SafetensorError

from ..errors import InputError
from ..interaction.denoiser import Denoiser
from ..interaction.devices import has_bfloat16, within_memory
from ..interaction.weights import load_model, save_model
from ..io.destination import write_file
from ..paper.model.network import Network
from ..paper.paired_folder import HEADER, PairedData, is_paired
from ..paper.training import AS_PUBLISHED
from ..progress import Report, silent
from .compact import ON_CAPTURES, ON_DEMONSTRATIONS
from .lessons import Preparation
from .team import joined
from .trainer import Lesson, Trainer

FORMAT = 1
MODEL, SETTINGS, CHECKPOINT = "model.safetensors", "train.json", "checkpoint.pt"
DEMONSTRATIONS = 3000
PRESETS = {"compact": Denoiser, "paper": Network}


@dataclass(frozen=True)
class Settings:
    """What must not change when a job resumes. The numbers of steps and of processes may."""

    demonstrations: int | None = None
    seed: int = 0
    init: str | None = None
    """The version of the model that training starts from."""
    preset: str = "compact"
    batch: int = ON_DEMONSTRATIONS.batch
    geometry_loss: bool = True
    data: str | None = None
    """The digest of paired data."""


@within_memory()
def train(
    data: Path,
    out: Path,
    *,
    steps: int | None = None,
    demonstrations: int | None = None,
    seed: int = 0,
    init: Path | None = None,
    device: str | None = None,
    preset: str = "compact",
    batch: int | None = None,
    geometry_loss: bool = True,
    mixed_precision: bool = True,
    checkpoint_steps: int | None = None,
    report: Report = silent,
) -> dict[str, float] | None:
    """Train `out/model.safetensors`, and return its held-out losses. Under `torchrun`, only the leader does."""
    paired, start = PairedData.read(data) if is_paired(data) else None, load_model(init) if init else None
    _check_preset(preset, paired, start and start.denoiser)
    if paired and demonstrations:
        raise InputError("Paired data is learned from as it is. Leave out --demonstrations.")
    usual = AS_PUBLISHED if preset == "paper" else ON_CAPTURES if paired else ON_DEMONSTRATIONS
    given = {"batch": batch, "steps": steps, "checkpoint_steps": checkpoint_steps}
    recipe = replace(usual, **{name: value for name, value in given.items() if value})
    made, digest = (None, paired.digest) if paired else (demonstrations or DEMONSTRATIONS, None)
    settings = Settings(made, seed, start.version if start else None, preset, recipe.batch, geometry_loss, digest)

    with joined(device) as team:
        team.share_of(recipe.batch)
        report = report if team.leads else silent
        with team.leader_first(), _explained(out):
            _refuse_other_job(out, settings)
            preparation = Preparation(out, seed, geometry_loss, lambda: _write_settings(out, settings), report)
            lesson = _lesson(preparation, settings, paired or data, start and start.denoiser)
        trainer = Trainer(lesson, recipe, seed, team, mixed_precision and has_bfloat16(team.device))
        if (out / CHECKPOINT).exists():
            with _explained(out / CHECKPOINT, RuntimeError, UnpicklingError, KeyError, EOFError):
                trainer.restore(out / CHECKPOINT)
        for loss in trainer.run():
            report(f"Training (loss {loss:.3f})", trainer.step, recipe.steps)
            if team.leads and (trainer.step % recipe.checkpoint_steps == 0 or trainer.step == recipe.steps):
                with _explained(out, RuntimeError):
                    save_model(trainer.result, trainer.step + (start.trained_steps if start else 0), out / MODEL)
                    trainer.save(out / CHECKPOINT)
                    _log(out, trainer.step, loss, trainer.validate())
        return trainer.validate() if team.leads else None


def _check_preset(preset: str, paired: PairedData | None, start: object) -> None:
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. There are: {', '.join(PRESETS)}.")
    if preset == "paper" and not paired:
        raise InputError(
            f"--preset paper learns from paired data, whose folder has a {HEADER} and clips/. See docs/paper.md."
        )
    for name, kind in PRESETS.items():
        if isinstance(start, kind) and name != preset:
            raise InputError(f"The weights of --model are not of the {preset} preset. Give --preset {name}.")


def _lesson(preparation: Preparation, settings: Settings, data: PairedData | Path, start: object) -> Lesson:
    compact = start if isinstance(start, Denoiser) else None
    if isinstance(data, Path):
        assert settings.demonstrations
        return preparation.from_open_motion(data, settings.demonstrations, compact)
    if settings.preset == "paper":
        return preparation.published(data, start if isinstance(start, Network) else None)
    return preparation.compact(data, compact)


def _log(out: Path, step: int, loss: float, held_out: dict[str, float]) -> None:
    with (out / "log.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps({"step": step, "loss": loss, "held_out": held_out}), file=log)
    if has_tensorboard():
        from torch.utils.tensorboard import SummaryWriter

        with SummaryWriter(out / "tensorboard") as board:
            for name, value in {"loss": loss, **{f"held_out/{name}": one for name, one in held_out.items()}}.items():
                board.add_scalar(name, value, step)


def has_tensorboard() -> bool:
    return find_spec("tensorboard") is not None


@contextmanager
def _explained(path: Path, *others: type[Exception]) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (OSError, SafetensorError, *others)
    try:
        yield
    except kinds as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged, or cannot be written ({cause}). Choose another --out.") from error


def _write_settings(out: Path, settings: Settings) -> None:
    if not (out / SETTINGS).exists():
        write_file(out / SETTINGS, json.dumps({"format": FORMAT, **asdict(settings)}).encode(), overwrite=False)


def _refuse_other_job(out: Path, settings: Settings) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        saved = {**asdict(Settings()), **json.loads((out / SETTINGS).read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{out} exists and is not a training folder. Choose another --out.") from error
    for name, value in {"format": FORMAT, **asdict(settings)}.items():
        if saved.get(name) != value:
            raise InputError(f"{out} was started with {name} {saved.get(name)}, not {value}. Choose another --out.")
