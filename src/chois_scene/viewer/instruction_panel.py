"""The box for instructions: each is planned, drawn, sampled and played, and goes on from the last."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock

import numpy as np
from viser import Icon

from ..core.constraints import WAYPOINT_FRAMES
from ..errors import ChoisSceneError
from ..geometry.transforms import upright
from ..pipeline.session import Draft, Session
from . import markup
from .marks import add_goal, add_label, add_paths, add_waypoints, group
from .playback import Playback, in_words
from .player import Player, set_value
from .scene_graph import WORLD

PLAN = f"{WORLD}/plan"
HINT = 'Say what to move and where to, as in "pull the lamp near the shelf", and press Enter.'


class InstructionPanel:
    def __init__(self, player: Player, session: Session, out: Path) -> None:
        """Takes are saved in `out`."""
        self._player, self._session, self._out = player, session, out
        self._busy, self._closed = Lock(), False
        gui = player.server.gui
        with gui.add_form(None, order=0) as form:
            self._box = gui.add_text("Instruction", "")
            self._go = gui.add_button("Go", icon=Icon.WALK)
            self._status = gui.add_html(markup.note([HINT, *session.scene.warnings]))
            self._stage = gui.add_html("")
            self._bar = gui.add_progress_bar(0, visible=False, animated=True)
        with gui.add_folder(None, order=0.5, visible=False) as self._with_a_take:
            self._keep = gui.add_button_group("Take", ["Save as a run", "Undo"])
        form.on_submit(lambda _: self._alone(self._direct))
        self._go.on_click(lambda _: form.submit())
        self._keep.on_click(lambda event: self._alone(self._undo if event.target.value == "Undo" else self._save))
        player.show_scene(session.scene)

    def close(self) -> None:
        """Stops the work at hand, at its next report."""
        self._closed = True
        with self._busy:
            pass

    def _alone(self, work: Callable[[], list[str]]) -> None:
        """Does the work unless some is at hand, and shows what it says or why it failed."""
        if not self._busy.acquire(blocking=False):
            return
        self._go.disabled = self._bar.visible = True
        try:
            self._status.content = markup.note(work())
        except ChoisSceneError as error:
            self._status.content = markup.note([str(error)], "error")
        except Exception as error:
            self._status.content = markup.note([f"A fault in chois-scene: {error!r}. See the terminal."], "error")
            raise
        finally:
            self._player.view.api.remove_by_name(PLAN)
            self._go.disabled = self._bar.visible = False
            self._stage.content, self._with_a_take.visible = "", bool(self._session.drafts)
            self._busy.release()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._closed:
            raise ChoisSceneError("The viewer has been stopped.")
        self._stage.content = markup.note([stage])
        set_value(self._bar, min(100.0, 100 * done / max(total, 1)))

    def _direct(self) -> list[str]:
        session, instruction = self._session, self._box.value.strip()
        if not instruction:
            return [HINT]
        done, self._status.content = session.steps_done, ""
        known = session.drafts[-1].planned.plan.warnings if done else session.scene.warnings
        draft = session.plan(instruction, self._report)
        self._show_plan(draft, done)
        playback = Playback.of(session.perform(draft, self._report))
        self._player.play(playback, playback.first_frames[done], looping=False, aim=not done)
        if self._box.value.strip() == instruction:  # or else the next is already being typed
            set_value(self._box, "")
        warnings = [warning for warning in draft.planned.plan.warnings if warning not in known]
        return [*warnings, "The next instruction goes on from the end of this take."]

    def _show_plan(self, draft: Draft, done: int) -> None:
        steps, api = list(enumerate(draft.planned.plan.steps[done:], done + 1)), self._player.view.api
        with self._player.lock:
            if self._player.run_view:
                self._player.go_to(self._player.run_view.playback.frames - 1)
            group(api, PLAN)
            for number, planned in steps:
                name, timeline, above = planned.step.object, planned.timeline, np.append(planned.end[:2], 0.1)
                paths = [timeline.root, timeline.paths[name]] if name else [timeline.root]
                waypoints = [path[::WAYPOINT_FRAMES] for path in paths]
                add_paths(api, f"{PLAN}/{number}/paths", waypoints)
                add_waypoints(api, f"{PLAN}/{number}/waypoints", waypoints)
                if name:
                    add_goal(api, f"{PLAN}/{number}/goal", draft.planned.scene[name], upright(planned.end))
                    above[2] += 2 * planned.end[2]
                add_label(api, f"{PLAN}/{number}/name", f"{number}. {name or 'walk'}", above)
        lines = [f"Planned: {number}. {in_words(planned.step)}" for number, planned in steps]
        self._status.content = markup.note(lines)

    def _undo(self) -> list[str]:
        self._session.undo()
        if replays := self._session.replays:
            self._player.play(Playback.of(replays[-1]), len(replays[-1].poses) - 1, looping=False, aim=False)
        else:
            self._player.show_scene(self._session.scene)
        return ["The last instruction is undone."]

    def _save(self) -> list[str]:
        if not self._session.drafts:
            return [HINT]
        return [f"Saved as {self._session.save(self._out, self._report).folder.absolute()}"]
