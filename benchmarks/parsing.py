"""How many labelled instructions the grammar gets right, refuses, or misreads without saying so.

    python benchmarks/parsing.py tests/language/cases/*.jsonl [--misses]

A case is a line `{"text", "steps"}`, with `"has_goal": true` if a point is given besides. Null steps mean that it
should be refused. A step's `object` and `landmarks` give words that the parsed phrases must contain, its `action` is
one or a list of acceptable ones, and its `speed`, if the key is there, is a share of the usual pace or null.
Likewise its `hands`.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tables import print_table

from chois_scene.core.steps import Step
from chois_scene.errors import InputError
from chois_scene.language.grammar import parse

Case = dict[str, Any]


@dataclass(frozen=True)
class Score:
    """Each case with what the parser said of it. A refusal that was called for is right."""

    right: list[tuple[Case, str]] = field(default_factory=list)
    refused: list[tuple[Case, str]] = field(default_factory=list)
    wrong: list[tuple[Case, str]] = field(default_factory=list)

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.right), len(self.refused), len(self.wrong)


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def score(parser: Callable[..., Sequence[Step]], cases: Iterable[Case]) -> Score:
    """`parser` takes a text, and `has_goal=True` where a case has that. It refuses with an `InputError`."""
    result = Score()
    for case in cases:
        try:
            steps = parser(case["text"], has_goal=True) if case.get("has_goal") else parser(case["text"])
        except InputError as error:
            (result.right if case["steps"] is None else result.refused).append((case, str(error)))
            continue
        meant = case["steps"]
        right = meant is not None and len(meant) == len(steps) and all(map(_agrees, steps, meant))
        (result.right if right else result.wrong).append((case, "; ".join(map(str, steps))))
    return result


def _agrees(step: Step, meant: Case) -> bool:
    actions = [meant["action"]] if isinstance(meant["action"], str) else meant["action"]
    return (
        step.action in actions
        and step.relation == meant["relation"]
        and step.speed == meant.get("speed", step.speed)
        and step.hands == meant.get("hands", step.hands)
        and len(step.landmarks) == len(meant["landmarks"])
        and all(map(_contains, [step.object, *step.landmarks], [meant["object"], *meant["landmarks"]]))
    )


def _contains(phrase: str | None, words: str | None) -> bool:
    if phrase is None or words is None:
        return phrase is words
    return all(word in phrase.casefold() for word in re.findall(r"[^\W_]+", words.casefold()))


def main() -> None:
    arguments = argparse.ArgumentParser(description="Score the grammar on files of labelled instructions.")
    arguments.add_argument("files", nargs="+", type=Path)
    arguments.add_argument("--misses", action="store_true", help="also print each case that is not right")
    options = arguments.parse_args()
    scores = {path: score(parse, read_cases(path)) for path in options.files}
    rows = [[path.name, *map(str, (sum(one.counts), *one.counts))] for path, one in scores.items()]
    print_table(["cases", "count", "right", "refused", "silently wrong"], rows)
    for one in scores.values() if options.misses else ():
        for verdict, misses in (("WRONG", one.wrong), ("REFUSED", one.refused)):
            for case, said in misses:
                print(f"{verdict} {case['text']!r}\n    {said}")


if __name__ == "__main__":
    main()
