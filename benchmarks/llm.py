"""How many labelled instructions a language model gets right, beside the grammar.

    OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python benchmarks/llm.py MODEL CASES.jsonl [--misses]

Both parsers see the words alone, with no scene, and are scored as in `parsing.py`. No cached answer is used.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from parsing import read_cases, score
from tables import print_table

from chois_scene.core.steps import Step
from chois_scene.language.grammar import parse
from chois_scene.language.llm import parse_with_llm
from chois_scene.language.server import ServerError


def main() -> None:
    arguments = argparse.ArgumentParser(description="Score a language model and the grammar on the same cases.")
    arguments.add_argument("model")
    arguments.add_argument("cases", type=Path)
    arguments.add_argument("--misses", action="store_true", help="also print each case that is not right")
    options = arguments.parse_args()
    cases, faults = read_cases(options.cases), []

    def ask(text: str, has_goal: bool = False) -> tuple[Step, ...]:
        try:
            return parse_with_llm(text, options.model, has_goal).steps
        except ServerError as error:
            faults.append(f"{text!r}: {error}")
            raise

    rows, misses = [], []
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        for name, parser in (("grammar", parse), (options.model, ask)):
            start = time.perf_counter()
            result = score(parser, cases)
            rows.append([name, *map(str, result.counts), f"{(time.perf_counter() - start) / len(cases):.2g}"])
            misses += [f"{name}: {case['text']!r}\n    {said}" for case, said in result.wrong + result.refused]
    print_table(["parser", "right", "refused", "silently wrong", "seconds each"], rows)
    print(f"Server faults, each scored as a refusal: {len(faults)}", *faults, sep="\n")
    if options.misses:
        print(*misses, sep="\n")


if __name__ == "__main__":
    main()
