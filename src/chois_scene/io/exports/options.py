"""The options of an export, declared and checked once for the command line and for Python."""

import re
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from ...errors import InputError

FRAMES, RIGS, USES = ("world", "scene"), ("smplx", "mixamo", "unreal"), ("habitat",)
FPS_RANGE = (1, 240)
SIDE_RANGE_PX = (64, 3840)


def _option(flag: str, help: str, default: Any = None, choices: tuple[str, ...] = (), **shown: Any) -> Any:
    """`shown` are further keywords of `typer.Option`."""
    return field(default=default, metadata={"flag": flag, "choices": choices, "shown": shown | {"help": help}})


@dataclass(frozen=True)
class ExportOptions:
    frame: str = _option("--frame", "`world`, or `scene` for the scene file's own coordinates.", "world", FRAMES)
    fps: int | None = _option("--fps", "Frames a second.", show_default="30; for .gif, 15")
    names: str = _option("--names", "The joints' names: `smplx`, or `mixamo` or `unreal` to retarget.", "smplx", RIGS)
    no_scene: bool = _option("--no-scene", "Only the person and what is moved.", False)
    size: str | None = _option("--size", "Of a video or a picture, in pixels.", metavar="WIDTHxHEIGHT")
    no_caption: bool = _option("--no-caption", "Leave the instruction off a video or a picture.", False)
    at: float | None = _option("--at", "The moment that a .png shows.", metavar="SECONDS")
    target: str | None = _option("--for", "A .npz for habitat-lab's motion converter.", None, USES, metavar="habitat")

    def __post_init__(self) -> None:
        for one in fields(self):
            if choices := one.metadata["choices"]:
                given = getattr(self, one.name)
                word = given.strip().lower() if isinstance(given, str) else given
                if word not in (*choices, one.default):
                    raise InputError(f"{one.metadata['flag']} is {' or '.join(choices)}, not {given!r}.")
                object.__setattr__(self, one.name, word)
        if self.fps is not None and self.fps not in range(FPS_RANGE[0], FPS_RANGE[1] + 1):
            raise InputError(f"--fps is a whole number from {FPS_RANGE[0]} to {FPS_RANGE[1]}, not {self.fps!r}.")
        if self.at is not None and not (isinstance(self.at, Real) and self.at >= 0):
            raise InputError(f"--at is a time in seconds from the start, not {self.at!r}.")
        _ = self.pixels

    @property
    def flags(self) -> list[str]:
        """Those that are not at their defaults."""
        return [one.metadata["flag"] for one in fields(self) if getattr(self, one.name) != one.default]

    @property
    def pixels(self) -> tuple[int, int] | None:
        """Width and height."""
        if self.size is None:
            return None
        (least, most), sides = SIDE_RANGE_PX, re.fullmatch(r"\s*(\d{1,5})\s*[xX\u00d7,]\s*(\d{1,5})\s*", str(self.size))
        if not sides or not all(least <= int(side) <= most for side in sides.groups()):
            raise InputError(f"--size is WIDTHxHEIGHT, each from {least} to {most}, as in 1280x720, not {self.size!r}.")
        return int(sides[1]), int(sides[2])
