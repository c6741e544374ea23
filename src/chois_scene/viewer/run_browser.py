"""The runs of a batch or a folder, to choose from in the page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from viser import GuiEvent

from ..errors import ChoisSceneError, InputError
from ..io.runs.folders import UNMEASURED, read_folders
from ..io.runs.index import INDEX, read_index
from ..io.text import printable
from . import markup
from .playback import Playback
from .player import Player, set_value

TAGS = {
    "passed": "",
    UNMEASURED: "",
    "failed_check": " (failed a check)",
    "incomplete": " (incomplete)",
    "damaged": " (damaged)",
}
"""By the outcomes that leave a motion."""
MOST_OPTIONS = 200
"""A longer menu is slow to open, so it holds only so many runs round the chosen one."""
NONE_FOUND = "No run has these words"


@dataclass(frozen=True)
class RunList:
    folders: dict[str, Path]
    """By the line that lists each run."""
    scenes: dict[str, str]
    """Likewise, the name of each one's scene."""
    summary: str

    @classmethod
    def of(cls, folder: Path) -> "RunList":
        """Of a batch only the index is read, so that a large one opens at once."""
        if (folder / INDEX).exists():
            jobs = [
                (e.job, e.outcome, e.instruction, e.scene, folder / str(e.folder or e.job)) for e in read_index(folder)
            ]
        else:
            found = read_folders([folder])[0].jobs
            jobs = [
                (job.name, job.outcome, job.instruction or "", job.scene or "", job.path or folder) for job in found
            ]
        paths, scenes = {}, {}
        for name, outcome, said, scene, path in (job for job in jobs if job[1] in TAGS):
            line = printable(f"{name}{TAGS[outcome]}: {said}")
            paths[line], scenes[line] = path, Path(scene).name
        if not paths:
            raise InputError(f"No job in {folder} has any motion to play. `run --plan` makes it from a plan.")
        return cls(paths, scenes, f"{len(paths)} of {len(jobs)} jobs have a motion.")


class RunBrowser:
    def __init__(self, player: Player, run_list: RunList, load: Callable[[Path], Playback]) -> None:
        self._player, self._runs, self._load, self._loading = player, run_list.folders, load, Lock()
        self._chosen, self._shown = next(iter(self._runs)), ""
        self._scenes = run_list.scenes
        gui = player.server.gui
        with gui.add_folder("Runs", order=0):
            gui.add_html(markup.note([run_list.summary]))
            self._words = gui.add_text("Filter", "", hint="Words of a run's line or scene, such as: failed lamp")
            self._count = gui.add_html("")
            self._menu = gui.add_dropdown("Run", [NONE_FOUND])
            turn = gui.add_button_group("", ["Previous", "Next"])
            self._status = gui.add_html("")
        self._words.on_update(lambda _: self._choose(self._chosen))
        self._menu.on_update(self._picked)
        turn.on_click(lambda event: self._turn(1 if event.target.value == "Next" else -1))
        self._choose(self._chosen)

    @property
    def _found(self) -> list[str]:
        words = self._words.value.casefold().split()
        return [run for run in self._runs if all(word in f"{run} {self._scenes[run]}".casefold() for word in words)]

    def _picked(self, event: GuiEvent) -> None:
        if event.client:
            self._choose(event.target.value if event.target.value in self._runs else self._chosen)

    def _turn(self, by: int) -> None:
        if self._chosen in (found := self._found):
            self._choose(found[(found.index(self._chosen) + by) % len(found)])

    def _choose(self, run: str) -> None:
        with self._player.lock:
            found = self._found
            self._chosen = run if run in found or not found else found[0]
            first = max(0, found.index(self._chosen) - MOST_OPTIONS // 2) if found else 0
            counted = f"{len(found)} of {len(self._runs)} runs match."
            self._count.content = markup.note([counted] if self._words.value.strip() else [])
            self._menu.options = found[first : first + MOST_OPTIONS] or [NONE_FOUND]
            set_value(self._menu, self._chosen if found else NONE_FOUND)
        with self._loading:  # of the choices that are made during a load, only the last is loaded
            if (run := self._chosen) != self._shown:
                self._shown = run
                self._open(run)

    def _open(self, run: str) -> None:
        self._status.content = markup.note(["Loading..."])
        try:
            self._player.play(self._load(self._runs[run]))
            self._status.content = ""
        except ChoisSceneError as error:
            self._player.clear()
            self._status.content = markup.note([str(error)], "error")
