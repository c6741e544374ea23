import json
import random

import pytest

from chois_scene import InputError
from chois_scene.language.grammar import LONGEST, parse
from chois_scene.motion.steps import Step

LAMP = Step("pull", "lamp", "near", ("shelf",))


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
        ("pull the lamp and the box near the shelf", "more than one"),
        ("pull it near the shelf", "both a thing"),
        ("x" * (LONGEST + 1), "limit"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_any_jumble_gives_a_whole_step_or_a_refusal():
    words = ["pull", "put", "the", "lamp", "it", "near", "on", "to", "and", "then", ",", "floor", "goes", "up", "'"]
    rng, parsed = random.Random(0), 0
    for _ in range(4000):
        try:
            (step,) = parse(" ".join(rng.choices(words, k=rng.randint(1, 7))))
        except InputError:
            continue
        parsed += 1
        assert step.object and all(step.landmarks)
    assert parsed


def test_no_shared_case_is_misread(shared):
    cases = [json.loads(line) for line in (shared / "cases/instructions.jsonl").read_text("utf-8").splitlines()]
    understood = 0
    for case in cases:
        try:
            (step,) = parse(case["text"])
        except InputError:
            continue
        (meant,) = case["steps"]
        assert (step.action, step.relation) == (meant["action"], meant["relation"]), case
        assert all(
            word in said for word, said in zip([meant["object"], *meant["landmarks"]], [step.object, *step.landmarks])
        )
        understood += 1
    assert understood > len(cases) / 3
