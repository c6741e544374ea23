"""Progress and errors on standard error, results on standard output. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from ..errors import ChoisSceneError
from ..progress import Report

stdout, stderr = (Console(stderr=stream, markup=False, emoji=False, highlight=False) for stream in (False, True))


def plain(text: object, style: str = "") -> Text:
    """Text with its control characters escaped, so that a terminal cannot act on them."""
    return Text("".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text)), style)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1))


def print_rows(rows: Mapping[str, object], width: int = 10) -> None:
    for name, value in rows.items():
        stdout.print(plain(f"{name:<{width}}", "bold") + plain(value), soft_wrap=True)


def print_error(message: str) -> None:
    stderr.print(Text("Error: ", "bold red") + plain(message), soft_wrap=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        stderr.print(Text("Warning: ", "yellow") + plain(warning), soft_wrap=True)


@contextmanager
def errors_reported(as_json: bool) -> Iterator[None]:
    try:
        yield
    except ChoisSceneError as error:
        print_error(str(error))
        if as_json:
            print_json({"error": str(error), "exit_code": error.exit_code})
        raise typer.Exit(error.exit_code) from None


@contextmanager
def progress_bar() -> Iterator[Report]:
    """One line that follows the work, on a terminal. Elsewhere, a line at each tenth of any long stage."""
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def report(stage: str, done: int, total: int) -> None:
            if done < bar.tasks[0].completed:
                bar.reset(task)
            bar.update(task, description=stage, completed=done, total=total)
            if bar.disable and total >= 100 and done % (total // 10) == 0:
                stderr.print(f"{stage}: {done} of {total}")

        yield report
