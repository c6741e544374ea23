"""The live page: its controls, and the clock that plays a run."""

from dataclasses import fields
from threading import RLock
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from viser import GuiEvent, Icon, SceneClickEvent, ViserServer

from ..body.skeleton import FPS
from ..geometry.transforms import Z
from ..scenes.movable import why_fixed
from ..scenes.scene import Instance, Scene
from . import markup
from .marks import add_label
from .performer import FIELD_OF_VIEW, LOOK_AT, Performer, Switches, aim_camera, eye_at
from .showing import Showing, in_words
from .stage import WORLD, Stage

SPEEDS = {"0.1x": 0.1, "0.25x": 0.25, "0.5x": 0.5, "1x": 1.0, "2x": 2.0, "4x": 4.0}
OVERVIEW = np.radians(-70), np.radians(52)
"""The angle and elevation from which a scene with nobody in it is seen."""
HINT = "Click anything for its name."
PICKED = f"{WORLD}/picked"


def set_value(control: Any, value: object) -> None:
    """mypy takes viser's `value` to be read-only."""
    control.value = value


class Player:
    """viser calls back on many threads, so whatever changes the page holds `lock`."""

    def __init__(self, server: ViserServer) -> None:
        self.server, self.stage, self.lock = server, Stage(server, shadows=False), RLock()
        self.performer: Performer | None = None
        self._time, self._playing, self._looping = 0.0, False, True
        self._drawn: tuple[int, Switches] | None = None
        gui = server.gui
        with gui.add_folder(None, visible=False) as self._transport:
            self._title, self._timeline = gui.add_html(""), gui.add_html("")
            self._button = gui.add_button("Play", icon=Icon.PLAYER_PLAY_FILLED, hint="Or press the space bar.")
            self._frame = gui.add_slider("Frame", 0, 1, 1, 0, marks=())
            self._step = gui.add_dropdown("Step", [str(1)])
            self._speed = gui.add_dropdown("Speed", list(SPEEDS), initial_value="1x")
            self._checks = gui.add_html("")
            self._to_fault = gui.add_button("Go to the next failed check", color="red")
        self._picked = gui.add_html(markup.note([HINT]))
        with gui.add_folder("Show"):
            self._switches = {
                one.name: gui.add_checkbox(one.name.replace("_", " ").capitalize(), bool(one.default))
                for one in fields(Switches)
            }
        self._button.on_click(lambda _: self.toggle())
        gui.add_command("Play or pause", hotkey="space").on_trigger(lambda _: self.toggle())
        self._frame.on_update(self._scrubbed)
        self._step.on_update(self._step_chosen)
        self._to_fault.on_click(lambda _: self._go_to_fault())
        server.scene.on_click()(self._clicked)

    @property
    def switches(self) -> Switches:
        return Switches(**{name: box.value for name, box in self._switches.items()})

    def switch_on_shadows(self) -> None:
        set_value(self._switches["shadows"], True)

    def show_scene(self, scene: Scene) -> None:
        """With nobody in it, and all of it in sight."""
        with self.lock:
            self.clear()
            self.stage.set_scene(scene)
            corners = np.concatenate([one.bounds for one in scene.storey]) * [1, 1, 0]
            self.stage.centre_on((corners.min(axis=0) + corners.max(axis=0)) / 2 - LOOK_AT)
            distance_m = 0.56 * float(np.linalg.norm(np.ptp(corners, axis=0))) / np.tan(FIELD_OF_VIEW / 2)
            self._aim(eye_at(*OVERVIEW, distance_m))

    def play(self, showing: Showing, frame: int = 0, looping: bool = True, aim: bool = True) -> None:
        """Without `aim`, the cameras stay as their users left them."""
        with self.lock, self.server.atomic():
            self.clear()
            self.performer, self._looping = Performer(self.stage, showing), looping
            self._title.content = markup.note([showing.title], "title")
            self._frame.max = showing.frames - 1
            self._step.options = [f"{k}. {in_words(step)}" for k, step in enumerate(showing.record.steps, 1)]
            passed = f"{len(showing.checks) - len(showing.faults)} of {len(showing.checks)} checks passed."
            failed = [f"Step {fault.check.step + 1}: {fault}." for fault in showing.faults]
            self._checks.content = markup.note([passed, *failed] * bool(showing.checks), "error" if failed else "plain")
            self._transport.visible, self._to_fault.visible = True, bool(failed)
            if aim:
                self.stage.centre_on(showing.focus[frame])
                self._aim(self.performer.clearest_eye())
            self.go_to(frame, playing=True)
            self.tick(0.0)

    def clear(self) -> None:
        with self.lock:
            if self.performer:
                self.performer.remove()
            self.performer, self._drawn, self._transport.visible = None, None, False
            self._name(None)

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
            self.stage.show_walls(self.switches.walls)
            self.stage.show_shadows(self.switches.shadows)
            if not self.performer:
                return
            showing = self.performer.showing
            self._time += self._playing * seconds * FPS * SPEEDS[self._speed.value]
            if self._time >= showing.frames:
                again = self._playing and self._looping
                self.go_to(0 if again else showing.frames - 1, again)
            frame = int(self._time)
            if self._drawn != (frame, self.switches):
                self._drawn = frame, self.switches
                with self.server.atomic():
                    self.performer.pose(*self._drawn)
                    set_value(self._frame, frame)
                    set_value(self._step, self._step.options[showing.step_at(frame)])
                    self._timeline.content = markup.timeline(showing, frame)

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
            if event.client and self.performer and chosen in self._step.options:
                self.go_to(self.performer.showing.first_frames[self._step.options.index(chosen)], self._playing)

    def _go_to_fault(self) -> None:
        with self.lock:
            if frames := sorted(fault.middle for fault in self.performer.showing.faults) if self.performer else []:
                self.go_to(next((frame for frame in frames if frame > self._time), frames[0]))

    def _clicked(self, event: SceneClickEvent) -> None:
        with self.lock:
            self._name(self.stage.picked(np.array(event.ray_origin), np.array(event.ray_direction)))

    def _name(self, picked: tuple[Instance, Array] | None) -> None:
        self.stage.api.remove_by_name(PICKED)
        lines = [HINT]
        if picked:
            instance, (x, y, _) = picked
            add_label(self.stage.api, PICKED, instance.name, picked[1] + 0.05 * Z)
            reason = why_fixed(self.stage.scene, instance)
            can = f"It cannot be moved: {reason}." if reason else "It can be moved."
            lines = [f"{instance.name} (class: {instance.label}), clicked at {x:.2f},{y:.2f}", can]
        self._picked.content = markup.note(lines)
