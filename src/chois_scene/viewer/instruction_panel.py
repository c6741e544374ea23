"""The box for instructions: each is planned, drawn, sampled and played, and goes on from the last."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from viser import GuiEvent, Icon

from ..core.constraints import WAYPOINT_FRAMES
from ..geometry.transforms import upright
from ..pipeline.pointing import PointedAt
from ..pipeline.session import Draft, Session
from . import markup
from .marks import add_goal, add_label, add_paths, add_waypoints, group
from .playback import Playback, in_words
from .player import Player, set_value
from .scene_graph import WORLD
from .work_queue import Work, WorkQueue

PLAN = f"{WORLD}/plan"
HINT = 'Say what to do, as in "pull the lamp near the shelf", or click a place and say "put the box there".'
SAVE, UNDO, REDO = "Save as a run", "Undo", "Redo"


class InstructionPanel:
    def __init__(self, player: Player, session: Session, out: Path) -> None:
        """Takes are saved in `out`."""
        self._player, self._session, self._out = player, session, out
        gui = player.server.gui
        with gui.add_form(None, order=0) as form:
            self._box = gui.add_text("Instruction", "")
            go = gui.add_button("Go", icon=Icon.WALK)
            self._status = gui.add_html(markup.note([HINT, *session.scene.warnings]))
            self._stage = gui.add_html("")
            self._bar = gui.add_progress_bar(0, visible=False, animated=True)
        self._cancel = gui.add_button("Cancel", visible=False, color="gray", order=0.2)
        self._keep = gui.add_button_group("Take", [SAVE, UNDO, REDO], visible=False, order=0.5)
        self._queue = WorkQueue(self._show_work, Work("Warming up", self._warm_up))
        form.on_submit(self._submitted)
        go.on_click(lambda _: form.submit())
        self._cancel.on_click(lambda _: self._queue.cancel())
        self._keep.on_click(self._pressed)
        player.show_scene(session.scene)

    def close(self) -> None:
        """Stops the work at hand, at its next report."""
        self._queue.close()

    # These two are coroutines so that viser runs them in order.
    async def _submitted(self, _: GuiEvent) -> None:
        instruction = self._box.value.strip()
        work = Work(repr(instruction), partial(self._direct, instruction, self._player.pointer.marked))
        if work not in self._queue.pending:  # or else Enter was pressed twice
            self._queue.add(work)

    async def _pressed(self, event: GuiEvent) -> None:
        name = event.target.value
        self._queue.add(Work(name, {SAVE: self._save, UNDO: self._undo, REDO: self._redo}[name]))

    def _show_work(self) -> None:
        queue, session = self._queue, self._session
        waiting = [f"Next: {one.name}" for one in list(queue.pending)[1:]]
        failure = markup.note([queue.error] if queue.error else [], "error")
        self._status.content = markup.note([*queue.said, *waiting]) + failure
        self._cancel.visible = self._bar.visible = bool(queue.pending)
        self._keep.visible = bool(session.drafts or session.undone or queue.pending)
        if not queue.pending:
            self._stage.content = ""

    def _report(self, stage: str, done: int, total: int, planned: Sequence[str] = ()) -> None:
        self._queue.check()
        self._stage.content = markup.note([*planned, stage])
        set_value(self._bar, min(100.0, 100 * done / max(total, 1)))

    def _warm_up(self) -> list[str]:
        """While the first instruction is typed."""
        self._session.warm_up()
        return []

    def _direct(self, instruction: str, pointed: PointedAt | None) -> list[str]:
        if not instruction:
            return [HINT]
        session, done = self._session, self._session.steps_done
        known = session.drafts[-1].planned.plan.warnings if done else session.scene.warnings
        draft = session.plan(instruction, self._report, pointed)
        try:
            replay = session.perform(draft, partial(self._report, planned=self._show_plan(draft, done)))
        finally:
            self._player.view.api.remove_by_name(PLAN)
        playback = Playback.of(replay)
        self._player.play(playback, playback.first_frames[done], looping=False, aim=not done)
        if self._box.value.strip() == instruction:  # or else the next is already being typed
            set_value(self._box, "")
        warnings = [warning for warning in draft.planned.plan.warnings if warning not in known]
        return [*warnings, "The next instruction goes on from the end of this take."]

    def _show_plan(self, draft: Draft, done: int) -> list[str]:
        """On the floor, and in words."""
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
        return [f"Planned: {number}. {in_words(planned.step)}" for number, planned in steps]

    def _undo(self) -> list[str]:
        if not self._session.drafts:
            return ["There is nothing to undo."]
        self._session.undo()
        self._show_take()
        self._queue.said = [line for line in self._queue.said if not line.startswith("Undone")]
        return [f"Undone: {draft.instruction!r}" for draft in self._session.undone]

    def _redo(self) -> list[str]:
        if not self._session.undone:
            return ["There is nothing to redo."]
        self._session.redo()
        self._show_take()
        return [f"Redone: {self._session.drafts[-1].instruction!r}"]

    def _show_take(self) -> None:
        if replays := self._session.replays:
            self._player.play(Playback.of(replays[-1]), len(replays[-1].poses) - 1, looping=False, aim=False)
        else:
            self._player.show_scene(self._session.scene)

    def _save(self) -> list[str]:
        if not self._session.drafts:
            return [HINT]
        return [f"Saved as {self._session.save(self._out, self._report).folder.absolute()}"]
