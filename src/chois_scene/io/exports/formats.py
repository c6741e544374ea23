"""The table from a file's suffix to its writer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from ...errors import InputError
from ...progress import Report
from ..runs.replay import Replay
from .options import ExportOptions

Writer = Callable[[Replay, ExportOptions, Path, Report], None]
"""Writes the path, and any files that go beside it, in an empty folder. They are moved into place afterwards."""


@dataclass(frozen=True)
class Format:
    writer: str
    """As `module:function`, so that a format's libraries load only when it is asked for."""
    flags: str = ""
    """The options that mean something to it. Any other is refused."""

    @property
    def write(self) -> Writer:
        return resolve_name(f"chois_scene.{self.writer}")


FORMATS = {
    ".html": Format("viewer.offline:write_html"),
    ".glb": Format("io.exports.glb:write_glb", "--frame --fps --names --no-scene"),
    ".fbx": Format("io.exports.fbx:write_fbx", "--frame --fps --names --no-scene"),
    ".bvh": Format("io.exports.bvh:write_bvh", "--frame --fps --names"),
    ".npz": Format("io.exports.amass:write_npz", "--frame --fps --for"),
    ".mp4": Format("io.exports.video:write_mp4", "--fps --size --no-caption"),
    ".gif": Format("io.exports.video:write_gif", "--fps --size --no-caption"),
    ".png": Format("io.exports.video:write_png", "--size --at --no-caption"),
}


def format_of(file: Path, options: ExportOptions) -> Format:
    suffix = file.suffix.lower()
    if suffix not in FORMATS:
        what = f"the suffix {file.suffix!r} is not known" if suffix else "it has no suffix to give its format"
        raise InputError(f"Cannot export to {file}: {what}. End the name in one of: {', '.join(FORMATS)}.")
    for flag in options.flags:
        if flag not in FORMATS[suffix].flags.split():
            fitting = ", ".join(name for name, one in FORMATS.items() if flag in one.flags.split())
            raise InputError(f"{flag} means nothing to a {suffix} file. It is for: {fitting}.")
    return FORMATS[suffix]
