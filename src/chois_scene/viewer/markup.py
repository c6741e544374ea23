"""All the HTML in the page. It is made only here, from a template that escapes whatever it is given."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..body.skeleton import FPS
from ..io.text import printable
from .playback import Playback, in_words

_ENVIRONMENT = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
_MACROS: Any = _ENVIRONMENT.get_template("markup.html.jinja").module


def note(lines: Sequence[str], kind: str = "plain") -> str:
    """`kind` is `plain`, `title` or `error`."""
    return _made("note", [printable(line) for line in lines], kind)


def timeline(playback: Playback, frame: int) -> str:
    def share(start: int, stop: int) -> tuple[float, float]:
        return round(100 * start / playback.frames, 2), round(100 * (stop - start) / playback.frames, 2)

    step, steps = playback.step_at(frame), playback.record.steps
    return _made(
        "timeline",
        steps=[(*share(span.start, span.stop), in_words(one)) for span, one in zip(playback.record.spans, steps)],
        holds=[share(*span) for span in playback.holds],
        faults=[share(fault.frames.start, fault.frames.stop) for fault in playback.faults],
        current=step,
        head=share(frame, frame)[0],
        moment=playback.moment(frame),
        frames=playback.frames,
    )


def caption(playback: Playback) -> str:
    """What lies over the exported page, which has no panel."""
    steps = [(first / FPS, in_words(step)) for first, step in zip(playback.first_frames, playback.record.steps)]
    return _made("caption", playback.title, steps, [printable(str(fault)) for fault in playback.faults])


def page_script() -> str:
    """What viser's live page lacks: seeking by a click, menus that free the keyboard, lossless typing, textures."""
    return _made("page_script")


def _made(macro: str, *values: Any, **named: Any) -> str:
    return str(getattr(_MACROS, macro)(*values, **named))
