"""`report.html`: one file, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..checks.limits import FINAL_LIMITS, failures
from ..io.text import printable
from ..version import __version__
from .catalogue import MEASURES
from .measuring import Measurements
from .summary import Comparison, Summary
from .tables import ReportTable

SECTIONS = ("Success", "Measures", "Comparison", "Clean-up", "Length", "Groups", "Checks")
MOST_LISTED = 200
"""Of a folder's jobs that did not pass. Damaged ones are listed however many there are."""


def page_of(
    summaries: list[Summary],
    comparisons: list[Comparison],
    tables: list[ReportTable],
    plots: Mapping[str, Mapping[str, str]],
    measured: Measurements,
) -> str:
    environment = Environment(
        loader=PackageLoader("chois_scene.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["svg"] = Markup  # the XML writer has escaped its text
    environment.filters["base64"] = lambda content: Markup(b64encode(content).decode())
    environment.filters["over_final"] = lambda measures: failures(measures, FINAL_LIMITS)
    sections = {name: ([one for one in tables if one.section == name], plots.get(name, {})) for name in SECTIONS}
    failed = ("failed_check", "incomplete", "error", "impossible", "refused")
    return environment.get_template("report.html.jinja").render(
        version=__version__,
        summaries=summaries,
        unpaired=[one for one in comparisons if not one.pairs],
        sections={name: content for name, content in sections.items() if any(content)},
        measured=measured,
        failed={name: [one.job for one in own if one.job.outcome in failed] for name, own in measured.results.items()},
        most_listed=MOST_LISTED,
        measures=MEASURES,
    )
