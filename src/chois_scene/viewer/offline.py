"""`.html`: a run as one page that plays with no server."""

from pathlib import Path

from ..body.skeleton import FPS
from ..io.exports.options import ExportOptions
from ..io.runs.replay import Replay
from ..progress import Report
from . import markup
from .playback import Playback
from .server import ANY_PORT, serving


def write_html(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    with serving(ANY_PORT) as server:  # viser records only what a server would send
        from .run_view import DisplayOptions, RunView, aim_camera
        from .scene_graph import SceneGraph

        playback = Playback.of(replay)
        run_view = RunView(SceneGraph(server), playback)
        aim_camera(server, run_view.clearest_eye())
        run_view.pose(0, DisplayOptions())
        recording = server.get_scene_serializer()
        for frame in range(1, playback.frames):
            progress("Recording", frame, playback.frames)
            recording.insert_sleep(1 / FPS)
            run_view.pose(frame, DisplayOptions())
        recording.insert_sleep(1 / FPS)
        page = recording.as_html(dark_mode=True)
    body, end, rest = page.rpartition("</body>")
    path.write_text(body + markup.caption(playback) + end + rest, encoding="utf-8")
