import importlib
import random
from pathlib import Path

import pytest

from chois_scene import InputError
from chois_scene.language.grammar import LONGEST, parse
from chois_scene.motion.steps import Step

LAMP = Step("pull", "lamp", "near", ("shelf",))


@pytest.fixture
def parsing(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("parsing")


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("pull the lamp near the shelf", LAMP),
        ("  PULL the\tLamp  next to the shelf!\r\n", LAMP),
        ("\ufeff\u201cCould you please drag the lamp over to the shelf?\u201d", LAMP),
        ("grab the lamp and pull it by the shelf", LAMP),
        ("put the box on top of the coffee table.", Step("carry", "box", "on", ("coffee table",))),
        ("pick up the box, then set it down on the table", Step("carry", "box", "on", ("table",))),
        ("put the box on the floor beside the sofa", Step("carry", "box", "near", ("sofa",))),
        ("shove Chair.002 against the wall", Step("push", "chair.002", "near", ("wall",))),
        ("turn the chair around to face the TV", Step("turn", "chair", "facing", ("tv",))),
        ("rotate the chair so that it faces the bed", Step("turn", "chair", "facing", ("bed",))),
        ("go over to the window", Step("walk", None, "near", ("window",))),
        ("push the bin between the two chairs", Step("push", "bin", "between", ("chairs", "chairs"))),
        ("slide the box under the table", Step("push", "box", "under", ("table",))),
        ("move the lamp to the left of the sofa", Step("move", "lamp", "left_of", ("sofa",))),
        ("carry the round table right by the back door", Step("carry", "round table", "near", ("back door",))),
        (
            "push ns:pCube1 all the way round to Round window.001",
            Step("push", "ns:pcube1", "near", ("round window.001",)),
        ),
        ("the stool should be close to the bed", Step("move", "stool", "near", ("bed",))),
    ],
)
def test_sentences_mean_their_steps(text, step):
    assert parse(text) == (step,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  ", "empty"),
        ("juggle the lamp near the shelf", "'juggle'"),
        ("pull the lamp", "where"),
        ("don't pull the lamp near the shelf", "what not to do"),
        ("pull the lamp near the shelf and the box", "second landmark"),
        ("turn the chair next to the table", "something to face"),
        ("pick up the box next to the sofa", "not where to put it"),
        ("pull it near the shelf", "what it stands for"),
        ("x" * (LONGEST + 1), "limit"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize("text", ["push Cube.003", "push Cube.003 over there", "push Cube.003 to the goal."])
def test_a_goal_stands_in_for_a_destination(text):
    assert parse(text, has_goal=True) == (Step("push", "cube.003", None, ()),)


def test_any_jumble_gives_a_whole_step_or_a_refusal():
    words = ["pull", "put", "the", "lamp", "it", "near", "on", "to", "and", "then", ",", "floor", "goes", "up", "'"]
    rng, parsed = random.Random(0), 0
    for _ in range(4000):
        try:
            step, *_ = parse(" ".join(rng.choices(words, k=rng.randint(1, 7))))
        except InputError:
            continue
        parsed += 1
        assert step.object and all(step.landmarks)
    assert parsed


def test_every_shared_case_is_right(shared, parsing):
    result = parsing.score(parse, parsing.read_cases(shared / "cases/instructions.jsonl"))
    assert result.right and not result.refused and not result.wrong
