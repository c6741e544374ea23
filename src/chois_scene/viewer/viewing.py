"""The three pages: of a run, of many runs, and of a scene to direct. Each is served while its context is open."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import monotonic, sleep

from viser import ClientHandle

from ..body.skeleton import FPS
from ..errors import InputError
from ..io.destination import Destination, unused_folder
from ..io.runs.folders import is_one_run
from ..io.runs.replay import load_replay
from ..io.runs.stored import RECORD, TRACKS
from ..io.runs.stored_scene import SceneKey
from ..options import GenerationConfig, Options
from ..paths import PathLike, user_path
from ..scenes.loading import load_scene
from .playback import Playback
from .player import Player
from .run_browser import RunBrowser, RunList
from .server import HOST, serving

SCENES_KEPT = 2
ARRIVING_S, LOADING_S = 1.0, 30.0
QUICK_S = 0.4
"""A page that gives a picture this soon has a GPU, and so can afford shadows."""


@contextmanager
def page_of_runs(folder: PathLike, scene: PathLike | None = None, port: int | None = None) -> Iterator[str]:
    """Gives the page's address. `scene` is where the scene's file is, if it has been moved."""
    folder, read = user_path(folder), lru_cache(SCENES_KEPT)(SceneKey.load)
    folder = folder.parent if folder.name in (RECORD, TRACKS) else folder
    if os.path.isfile(folder):  # noqa: PTH113 (which raises nothing)
        raise InputError(f"{folder} is a file. Give a run's folder, or to direct a scene: view --scene {folder}")
    shown = Playback.of(load_replay(folder, scene)) if is_one_run(folder) else RunList.of(folder)
    with _player(port) as player:
        if isinstance(shown, Playback):
            player.play(shown)
        else:
            RunBrowser(player, shown, lambda run: Playback.of(load_replay(run, scene, read)))
        yield _address(player)


@contextmanager
def page_to_direct(
    scene: PathLike, options: Options, config: GenerationConfig, out: Path, port: int | None
) -> Iterator[str]:
    """Gives the page's address. Takes are saved as new folders in `out`."""
    from ..paper.model.loading import load_model  # playing a run needs neither torch nor the pipeline
    from ..pipeline.session import Session
    from .instruction_panel import InstructionPanel

    Destination(unused_folder(user_path(out), "run"), RECORD)  # so that a take is not made only to be lost
    with TemporaryDirectory() as scratch:
        loaded = load_scene(scene, **options.reading)
        session = Session(loaded, options, config, load_model(config.model, config.device), Path(scratch))
        with _player(port) as player, closing(InstructionPanel(player, session, user_path(out))):
            yield _address(player)


@contextmanager
def _player(port: int | None) -> Iterator[Player]:
    with serving(port) as server:
        player, closed = Player(server), Event()
        clock = Thread(target=_keep_time, args=(player, closed), daemon=True)
        clock.start()
        try:
            yield player
        finally:
            closed.set()
            clock.join()


def _keep_time(player: Player, closed: Event) -> None:
    """A tick to a frame, evenly. Time stands still while no page is open, or has yet to draw anything."""
    last, drawing = monotonic(), set[int]()

    def await_picture(client: ClientHandle) -> None:
        sleep(ARRIVING_S)  # a page takes nothing in while it draws that picture
        with suppress(RuntimeError, TimeoutError):  # the tab is closed, or hidden
            asked = monotonic()
            client.get_render(1, 1, timeout=LOADING_S)
            if not drawing and monotonic() - asked < QUICK_S:
                player.switch_on_shadows()
        drawing.add(client.client_id)

    player.server.on_client_connect(lambda client: Thread(target=await_picture, args=(client,), daemon=True).start())
    while not closed.wait(max(0.002, last + 1 / FPS - monotonic())):
        before, last = last, monotonic()
        player.tick(last - before if drawing.intersection(player.server.get_clients()) else 0.0)


def _address(player: Player) -> str:
    return f"http://{HOST}:{player.server.get_port()}"
