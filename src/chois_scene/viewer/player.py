"""The live page: its controls, and the clock that plays a run."""

from dataclasses import fields
from threading import RLock
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from viser import GuiEvent, Icon, SceneClickEvent, ViserServer

from ..body.skeleton import FPS
from ..scenes.scene import Scene
from . import markup
from .avatar import Avatar
from .playback import Playback, in_words
from .pointer import Pointer
from .run_view import FIELD_OF_VIEW, LOOK_AT, DisplayOptions, RunView, aim_camera, eye_at
from .scene_graph import SceneGraph

SPEEDS = {"0.1x": 0.1, "0.25x": 0.25, "0.5x": 0.5, "1x": 1.0, "2x": 2.0, "4x": 4.0}
OVERVIEW = np.radians(-70), np.radians(52)
"""The angle and elevation from which a scene with nobody in it is seen."""


def set_value(control: Any, value: object) -> None:
    """mypy takes viser's `value` to be read-only."""
    control.value = value


class Player:
    """viser calls back on many threads, so whatever changes the page holds `lock`."""

    def __init__(self, server: ViserServer) -> None:
        self.server, self.view, self.lock = server, SceneGraph(server, shadows=False), RLock()
        self.run_view: RunView | None = None
        self._avatars = dict[str, Avatar]()
        self._time, self._playing, self._looping = 0.0, False, True
        self._drawn: tuple[int, DisplayOptions] | None = None
        gui = server.gui
        with gui.add_folder(None, visible=False) as self._transport:
            self._title, self._timeline = gui.add_html(""), gui.add_html("")
            self._button = gui.add_button("Play", icon=Icon.PLAYER_PLAY_FILLED, hint="Or press the space bar.")
            self._frame = gui.add_slider("Frame", 0, 1, 1, 0, marks=())
            self._step = gui.add_dropdown("Step", [str(1)])
            self._speed = gui.add_dropdown("Speed", list(SPEEDS), initial_value="1x")
            self._checks = gui.add_html("")
            self._to_fault = gui.add_button("Go to the next failed check", color="red")
        self.pointer = Pointer(gui, self.view)
        gui.add_html(markup.page_script())
        with gui.add_folder("Show"):
            self._checkboxes = {
                one.name: gui.add_checkbox(one.name.replace("_", " ").capitalize(), bool(one.default))
                for one in fields(DisplayOptions)
            }
        self._button.on_click(lambda _: self.toggle())
        gui.add_command("Play or pause", hotkey="space").on_trigger(lambda _: self.toggle())
        self._frame.on_update(self._scrubbed)
        self._step.on_update(self._step_chosen)
        self._to_fault.on_click(lambda _: self._go_to_fault())
        server.scene.on_click()(self._clicked)

    @property
    def display(self) -> DisplayOptions:
        return DisplayOptions(**{name: box.value for name, box in self._checkboxes.items()})

    def switch_on_shadows(self) -> None:
        set_value(self._checkboxes["shadows"], True)

    def show_scene(self, scene: Scene) -> None:
        """With nobody in it, and all of it in sight."""
        with self.lock:
            self.clear()
            self.view.set_scene(scene)
            corners = np.concatenate([one.bounds for one in scene.storey]) * [1, 1, 0]
            self.view.centre_on((corners.min(axis=0) + corners.max(axis=0)) / 2 - LOOK_AT)
            distance_m = 0.56 * float(np.linalg.norm(np.ptp(corners, axis=0))) / np.tan(FIELD_OF_VIEW / 2)
            self._aim(eye_at(*OVERVIEW, distance_m))

    def play(self, playback: Playback, frame: int = 0, looping: bool = True, aim: bool = True) -> None:
        """Without `aim`, the cameras stay as their users left them."""
        with self.lock, self.server.atomic():
            self.clear()
            self.run_view, self._looping = RunView(self.view, playback, self._avatars), looping
            self._title.content = markup.note([playback.title], "title")
            self._frame.max = playback.frames - 1
            self._step.options = [f"{k}. {in_words(step)}" for k, step in enumerate(playback.record.steps, 1)]
            passed = f"{len(playback.checks) - len(playback.faults)} of {len(playback.checks)} checks passed."
            failed = [f"Step {fault.check.step + 1}: {fault}." for fault in playback.faults]
            lines = [passed, *failed] if playback.checks else []
            self._checks.content = markup.note(lines, "error" if failed else "plain")
            self._transport.visible, self._to_fault.visible = True, bool(failed)
            if aim:
                self.view.centre_on(playback.focus[frame])
                self._aim(self.run_view.clearest_eye())
            self.go_to(frame, playing=True)
            self.tick(0.0)

    def clear(self) -> None:
        with self.lock:
            if self.run_view:
                self.run_view.remove()
            self.run_view, self._drawn, self._transport.visible = None, None, False
            self.pointer.unmark()

    def go_to(self, frame: int, playing: bool = False) -> None:
        with self.lock:
            self._time, self._playing = float(frame), playing
            self._button.label = "Pause" if playing else "Play"
            self._button.icon = Icon.PLAYER_PAUSE_FILLED if playing else Icon.PLAYER_PLAY_FILLED

    def toggle(self) -> None:
        with self.lock:
            at_the_end = not self._playing and self._time >= self._frame.max
            self.go_to(0 if at_the_end else int(self._time), not self._playing)

    def tick(self, seconds: float) -> None:
        """Moves the clock on, and draws whatever has changed."""
        with self.lock:
            self.view.show_walls(self.display.walls)
            self.view.show_shadows(self.display.shadows)
            self.pointer.show_movable(self.display.movable_things)
            if not self.run_view:
                return
            playback = self.run_view.playback
            if self._playing:
                self._time += seconds * FPS * SPEEDS[self._speed.value]
            if self._time >= playback.frames:
                again = self._playing and self._looping
                self.go_to(0 if again else playback.frames - 1, again)
            frame = int(self._time)
            if self._drawn != (frame, self.display):
                self._drawn = frame, self.display
                with self.server.atomic():
                    self.run_view.pose(*self._drawn)
                    set_value(self._frame, frame)
                    set_value(self._step, self._step.options[playback.step_at(frame)])
                    self._timeline.content = markup.timeline(playback, frame)

    def _aim(self, eye: Float[Array, "3"]) -> None:
        aim_camera(self.server, eye)
        for client in self.server.get_clients().values():
            with client.atomic():
                client.camera.position, client.camera.look_at = eye, LOOK_AT

    # These two are coroutines so that viser runs them in order, and at once: the clock also writes to their controls.
    async def _scrubbed(self, event: GuiEvent) -> None:
        if event.client:
            self.go_to(max(0, event.target.value))

    async def _step_chosen(self, event: GuiEvent) -> None:
        chosen = event.target.value
        with self.lock:
            if event.client and self.run_view and chosen in self._step.options:
                self.go_to(self.run_view.playback.first_frames[self._step.options.index(chosen)], self._playing)

    def _go_to_fault(self) -> None:
        with self.lock:
            if frames := sorted(fault.middle for fault in self.run_view.playback.faults) if self.run_view else []:
                self.go_to(next((frame for frame in frames if frame > self._time), frames[0]))

    def _clicked(self, event: SceneClickEvent) -> None:
        with self.lock:
            self.pointer.click(np.array(event.ray_origin), np.array(event.ray_direction))
