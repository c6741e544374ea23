"""From one sentence and a labelled 3D scene to an animation of a person moving an object.

Only the names here are public. Those that need heavy libraries load when they are first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ChoisSceneError, ImpossibleError, InputError
from .version import __version__

if TYPE_CHECKING:
    from .api import plan, run
    from .batch_api import populate
    from .evaluation.report import evaluate
    from .io.exports.exporting import export
    from .io.runs.stored import load_run
    from .io.runs.vertices import posed_mesh
    from .language.steps_json import parse
    from .scenes.loading import load_scene
    from .sensors.job import render

__all__ = [
    "ChoisSceneError",
    "ImpossibleError",
    "InputError",
    "__version__",
    "evaluate",
    "export",
    "load_run",
    "load_scene",
    "parse",
    "plan",
    "populate",
    "posed_mesh",
    "render",
    "run",
]
_HOMES = {
    "run": ".api",
    "plan": ".api",
    "parse": ".language.steps_json",
    "populate": ".batch_api",
    "evaluate": ".evaluation.report",
    "posed_mesh": ".io.runs.vertices",
    "render": ".sensors.job",
    "export": ".io.exports.exporting",
    "load_run": ".io.runs.stored",
    "load_scene": ".scenes.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
