"""The `parse` command."""

from typing import Annotated

from typer import Argument

from . import summaries
from .console import errors_reported, print_json
from .options import INSTRUCTION_HELP, Json, flag


def parse(
    instruction: Annotated[str, Argument(help=INSTRUCTION_HELP)],
    llm: Annotated[str | None, flag("llm")] = None,
    as_json: Json = False,
) -> None:
    """Show the steps that the words mean, with no scene."""
    with errors_reported(as_json):
        from ..language import steps_json

        steps = steps_json.parse(instruction, llm=llm)
    if as_json:
        print_json({"steps": steps})
    else:
        for number in range(len(steps)):
            summaries.show_step(steps, number)
