"""`import`: tells what it has been given, and writes it in the product's own format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...io.destination import Destination, check_free, files_staged, write_file
from ...progress import Report, silent
from ..paired_clips import Clip
from ..paired_folder import HEADER, SPLITS, files_in, write_data
from .intermimic import read_intermimic
from .official_data import SEQUENCES, read_official
from .sources import CHOIS_DATA, OMOMO, Sources, read_checkpoint


def convert(
    source: Path,
    out: Path,
    companions: Sequence[Path] = (),
    run_pickles: bool = False,
    split: str | None = None,
    overwrite: bool = False,
    progress: Report = silent,
) -> dict[str, Any]:
    """What was written: its `kind`, some counts, and `warnings`."""
    if missing := [path for path in (source, *companions) if not path.exists()]:
        raise InputError(f"There is no file or folder {missing[0]}.")
    if split not in (None, *SPLITS):
        raise InputError(f"--hold-out is one of {', '.join(SPLITS)}, not {split!r}.")
    if source.is_dir():
        return _data(source, out, Sources((*companions, source), run_pickles), split, progress)
    if split:
        raise InputError("--hold-out is for a folder of data, and not for weights. Leave it out.")
    check_free(out, overwrite)
    if out.exists() and out.samefile(source):
        raise InputError(f"--out would replace {source} itself. Choose another name.")
    folder = source.absolute().parent
    beside = [place for place in (folder, folder.parent / "processed_data") if place.is_dir()]
    return _weights(source, out, Sources((*companions, *beside), run_pickles), overwrite)


def _data(source: Path, out: Path, sources: Sources, split: str | None, progress: Report) -> dict[str, Any]:
    if (source / HEADER).exists():
        raise InputError(f"{source} is already in this product's format. Give it to `train` or `evaluate`.")
    if (out / HEADER).exists():
        raise InputError(f"{out} already holds a data set, which is never replaced. Choose another --out.")
    if files_in(source / "clips", ".npz"):
        clips = read_intermimic(source)
    elif any(map(sources.find, SEQUENCES)):
        clips = read_official(sources)
    else:
        raise InputError(
            f"{source} has neither clips/*.npz nor {SEQUENCES[0]}. Give {CHOIS_DATA}; or {OMOMO}; or a checkpoint file."
        )

    def reported() -> Iterator[Clip]:
        for number, clip in enumerate(clips, 1):
            progress(f"Importing clip {number}", 0, 1)
            yield clip

    with Destination(out, HEADER).staging() as folder:
        return {"kind": "data", **write_data(folder, reported(), split), "warnings": []}


def _weights(source: Path, out: Path, sources: Sources, overwrite: bool) -> dict[str, Any]:
    from ...interaction.weights import save_model
    from .official_evaluator import ENCODERS, read_evaluator
    from .official_model import read_model

    checkpoint = read_checkpoint(source)
    if isinstance(checkpoint, dict) and ENCODERS[0] in checkpoint:
        evaluator, warnings = read_evaluator(checkpoint, source, sources)
        write_file(out, evaluator.to_bytes(), overwrite)
        return {"kind": "evaluator", "warnings": warnings}
    network, steps = read_model(checkpoint, source, sources)
    with files_staged(out, overwrite) as (staged, _):
        save_model(network, steps, staged)
    return {"kind": "model", "trained_steps": steps, "warnings": []}
