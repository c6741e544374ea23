"""`report.html`: one file, with no script and nothing to fetch."""

import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ...checks.limits import DRAFT_LIMITS, FINAL_LIMITS
from ...core.steps import person_name
from ...io.runs.folders import Folder
from ...io.runs.stored import RECORD
from ...io.text import printable, spelt_out
from ...version import __version__
from ..catalogue import CHECKS, MEASURES
from ..causes import STAGES, stage_of
from ..comparison import Comparison
from ..findings import Severity
from ..measuring import Measurements
from ..results import Result
from ..step_checks import NOT_MEASURED
from ..summary import Summary
from . import sentences
from .cells import ReportTable

SECTIONS = ("Success", "Checks", "Measures", "Groups", "Length", "Clean-up")
"""Those of tables and plots alone."""
CAUSES_SHOWN, JOBS_SHOWN, MOST_LISTED = 4, 3, 50
"""The causes of each stage in the opening; and the jobs of each cause, at once and in all, unless they are damaged."""
LINKED = {"preview.png": "preview", "animation.glb": "animation.glb"}


def page_of(
    folders: Sequence[Folder],
    summaries: list[Summary],
    comparisons: list[Comparison],
    tables: list[ReportTable],
    plots: Mapping[str, Mapping[str, str]],
    measured: Measurements,
    out: Path,
) -> str:
    """`out` is the folder in which the page will lie."""
    environment = Environment(
        loader=PackageLoader("chois_scene.evaluation.presentation"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "svg": Markup,  # the XML writer has escaped its text
        "base64": lambda content: Markup(b64encode(content).decode()),
        "verbatim": lambda text: escape(spelt_out(text)),
        "links": partial(_links, out=out),
        "player": _player,
        "person": person_name,
        "stage": stage_of,
    }
    environment.globals |= {"say": sentences, "Severity": Severity, "STAGES": STAGES, "version": __version__}
    environment.globals |= {"CAUSES_SHOWN": CAUSES_SHOWN, "JOBS_SHOWN": JOBS_SHOWN, "MOST_LISTED": MOST_LISTED}
    sections = {name: ([one for one in tables if one.section == name], plots.get(name, {})) for name in SECTIONS}
    tasks = {one.name: [*measured.results[one.name], *map(Result, one.discarded)] for one in folders}
    return environment.get_template("report.html.jinja").render(
        summaries=summaries,
        comparisons=comparisons,
        compared=[one for one in tables if one.section == "Comparison"],
        sections={name: content for name, content in sections.items() if any(content)},
        measured=measured,
        tasks={name: {result.job.name: result for result in own} for name, own in tasks.items()},
        measures={name: one for name, one in MEASURES.items() if name not in CHECKS},
        checks={name: (one, DRAFT_LIMITS[name], FINAL_LIMITS[name]) for name, one in CHECKS.items()},
        not_measured=NOT_MEASURED,
    )


def _links(result: Result, out: Path) -> dict[str, str]:
    """To a run's folder and what can be looked at in it. They are relative, so they last if both are moved together."""
    if not (folder := result.job.path) or not folder.is_dir():
        return {}
    try:
        url = "./" + quote(os.fsencode(Path(os.path.relpath(folder.resolve(), out.resolve())).as_posix()))
    except ValueError:  # on another drive
        url = folder.resolve().as_uri()
    return {"folder": f"{url}/"} | {
        label: f"{url}/{name}" for name, label in LINKED.items() if (folder / name).exists()
    }


def _player(result: Result) -> str | None:
    """The command that plays it. The viewer does not open another method's motion."""
    folder = result.job.path
    playable = folder and result.moment and (folder / RECORD).exists()
    return sentences.command("view", folder.absolute()) if folder and playable else None
