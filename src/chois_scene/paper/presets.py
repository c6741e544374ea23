"""What `train` trains: the compact or the published model, on open motion capture or on paired data."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..interaction.denoiser import Denoiser
from ..interaction.devices import within_memory
from ..progress import Report, silent
from ..training.compact import DEMONSTRATIONS, ON_DEMONSTRATIONS, demonstrations_module
from ..training.job import JobSettings, TrainingJob
from .fine_tuning import ON_CAPTURES, captures_module
from .model.loading import load_model
from .model.network import Network
from .model.requirements import check_clip_installed
from .paired_folder import HEADER, PairedData, is_paired
from .training import AS_PUBLISHED, published_module

PRESETS = {"compact": Denoiser, "paper": Network}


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
    warn: Callable[[str], None] = warnings.warn,
) -> dict[str, float] | None:
    """Run a `TrainingJob` in `out`, from the weights in `init` if it is given."""
    if preset == "paper":
        check_clip_installed()
    paired = PairedData.read(data) if is_paired(data) else None
    start = load_model(init) if init else None
    denoiser: Any = start.denoiser if start else None
    _check_preset(preset, paired, denoiser)
    if not paired:
        config, build_module = ON_DEMONSTRATIONS, partial(demonstrations_module, data, denoiser)
        demonstrations = demonstrations or DEMONSTRATIONS
    elif demonstrations:
        raise InputError("Paired data is learned from as it is. Leave out --demonstrations.")
    elif preset == "paper":
        config, build_module = AS_PUBLISHED, partial(published_module, paired, denoiser)
    else:
        config, build_module = ON_CAPTURES, partial(captures_module, paired, denoiser)

    given = {"batch": batch, "steps": steps, "checkpoint_steps": checkpoint_steps}
    config = replace(config, **{name: value for name, value in given.items() if value})
    version, digest = start.version if start else None, paired.digest if paired else None
    settings = JobSettings(demonstrations, seed, version, preset, config.batch, geometry_loss, digest)
    job = TrainingJob(out, settings, config, start.trained_steps if start else 0)
    return job.run(build_module, device, mixed_precision, report, warn)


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
