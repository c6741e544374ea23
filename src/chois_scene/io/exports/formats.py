"""The table from a file's suffix to its writer."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from ...errors import InputError
from ...progress import Report
from ..runs.replay import Replay
from .options import ExportOptions

Writer = Callable[[Replay, ExportOptions, Path, Report], None]
"""Writes the path, and any files that go beside it, in an empty folder. They are moved into place afterwards."""

FORMATS = {
    ".html": ("viewer.offline:write_html", ""),
    ".glb": ("io.exports.glb:write_glb", "--frame --fps --names --no-scene"),
    ".fbx": ("io.exports.fbx:write_fbx", "--frame --fps --names --no-scene"),
    ".bvh": ("io.exports.bvh:write_bvh", "--frame --fps --names"),
    ".npz": ("io.exports.amass:write_npz", "--frame --fps --for"),
    **dict.fromkeys((".usd", ".usda", ".usdc"), ("io.exports.usd:write_usd", "--fps --no-scene")),
    ".xml": ("io.exports.mjcf:write_mjcf", "--fps --no-scene"),
    ".json": ("io.exports.labels:write_labels", ""),
    ".mp4": ("io.exports.video:write_mp4", "--fps --size --no-caption"),
    ".gif": ("io.exports.video:write_gif", "--fps --size --no-caption"),
    ".png": ("io.exports.video:write_png", "--size --at --no-caption"),
}
"""The writer, which is imported only when it is asked for, and the options that mean something to it."""


def file_of(person: Replay, path: Path) -> Path:
    """For a format that holds one person: a further one's goes beside it, as `take.person_1.bvh`."""
    return path.with_suffix(f".{person.name}{path.suffix}") if person.number else path


def writer_of(file: Path, options: ExportOptions) -> Writer:
    suffix = file.suffix.lower()
    if suffix not in FORMATS:
        what = f"the suffix {file.suffix!r} is not known" if suffix else "it has no suffix to give its format"
        raise InputError(f"Cannot export to {file}: {what}. End the name in one of: {', '.join(FORMATS)}.")
    writer, known = FORMATS[suffix]
    for flag in options.flags:
        if flag not in known.split():
            fitting = ", ".join(name for name, (_, flags) in FORMATS.items() if flag in flags.split())
            raise InputError(f"{flag} means nothing to a {suffix} file. It is for: {fitting}.")
    return resolve_name(f"chois_scene.{writer}")
