"""`.html`: a run as one page that plays with no server."""

from pathlib import Path

from ..body.skeleton import FPS
from ..io.exports.options import ExportOptions
from ..io.runs.replay import Replay
from ..progress import Report
from . import markup
from .server import ANY_PORT, serving
from .showing import Showing


def write_html(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    with serving(ANY_PORT) as server:  # viser records only what a server would send
        from .performer import Performer, Switches, aim_camera
        from .stage import Stage

        showing = Showing.of(replay)
        performer = Performer(Stage(server), showing)
        aim_camera(server, performer.clearest_eye())
        performer.pose(0, Switches())
        recording = server.get_scene_serializer()
        for frame in range(1, showing.frames):
            progress("Recording", frame, showing.frames)
            recording.insert_sleep(1 / FPS)
            performer.pose(frame, Switches())
        recording.insert_sleep(1 / FPS)
        page = recording.as_html(dark_mode=True)
    body, end, rest = page.rpartition("</body>")
    path.write_text(body + markup.caption(showing) + end + rest, encoding="utf-8")
