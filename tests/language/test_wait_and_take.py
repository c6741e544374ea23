import json

import pytest

from chois_scene import InputError
from chois_scene.core.steps import Step
from chois_scene.language.grammar import parse
from chois_scene.language.llm import parse_with_llm

TAKE = Step("take", "box", None, ())
WALK = Step("walk", None, "near", ("door",))
PUT = Step("carry", "box", "on", ("table",))


def wait(seconds):
    return Step("wait", None, None, (), seconds=seconds)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("wait 3 seconds", [wait(3)]),
        ("wait for two seconds", [wait(2)]),
        ("pause for a minute", [wait(60)]),
        ("wait", [wait(2)]),
        ("wait a moment", [wait(2)]),
        ("go to the door, wait 4 s, then put the box on the table", [WALK, wait(4), PUT]),
        ("go to the door after waiting 5 seconds", [wait(5), WALK]),
        ("go to the door and wait there for 3 seconds", [WALK, wait(3)]),
        ("wait by the door", [WALK, wait(2)]),
        ("hold the box for 3 seconds", [TAKE, wait(3)]),
        ("take the box", [TAKE]),
        ("go to the box and pick it up", [TAKE]),
        ("pick up the box with your left hand", [Step("take", "box", None, (), hands="left")]),
        ("take the box from the table", [Step("take", "box on the table", None, ())]),
        ("lift the box and wait 3 seconds", [TAKE, wait(3)]),
        ("pick up the box, wait, then put it on the table", [TAKE, wait(2), PUT]),
        ("pick up the box and put it on the table", [PUT]),
        ("take the box to the sofa", [Step("carry", "box", "near", ("sofa",))]),
        (
            "put the box and waiting room chair on the table",
            [PUT, Step("carry", "waiting room chair", "on", ("table",))],
        ),
        ("guests are waiting. Put the box on the table so I can sit and wait", [PUT]),
    ],
)
def test_sentences_mean_their_steps(text, steps):
    assert list(parse(text)) == steps


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wait 3 minutes", "from 1 to 120 s"),
        ("wait 0 seconds", "from 1 to 120 s"),
        ("wait 3", "not understood as a duration"),
        ("wait -3 seconds", "say for how long"),
        ("wait on the bed", "takes no place"),
        ("put the box on the table, wait, put it on the bed", "interjection"),
        ("take out the trash", "has no destination"),
        ("pick up the box and put it down", "has no destination"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_a_goal_makes_a_carry_of_a_take_and_does_not_suit_a_wait():
    assert parse("take the box", has_goal=True) == (Step("carry", "box", None, ()),)
    with pytest.raises(InputError, match="'wait' goes nowhere"):
        parse("take the box and wait", has_goal=True)


def test_a_language_model_may_answer_with_both(mock_model):
    steps = [step.to_json() | {"speed": None} for step in (TAKE, wait(3))]
    mock_model.says(json.dumps({"refusal": None, "steps": steps}))
    assert parse_with_llm("hold the box for 3 seconds", "small").steps == (TAKE, wait(3))
