import importlib
import random
from pathlib import Path

import pytest

from chois_scene import InputError
from chois_scene.core.steps import ACTIONS, MOST_STEPS, Name, Step
from chois_scene.language.grammar import LONGEST, parse
from chois_scene.language.phrases import Description, describe

OWN_CASES = Path(__file__).parent / "cases" / "instructions.jsonl"
LAMP = Step("pull", "lamp", "near", ("shelf",))


@pytest.fixture
def parsing(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("parsing")


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("pull the lamp near the shelf", LAMP),
        ("try moving yourself to the sofa", Step("walk", None, "near", ("sofa",))),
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
        ("  ", "asks for no action"),
        ("juggle the lamp near the shelf", "'juggle'"),
        ("pull the lamp", "where"),
        ("don't pull the lamp near the shelf", "what not to do"),
        ("pull the lamp near the shelf and the box", "second landmark"),
        ("turn the chair next to the table", "something to face"),
        ("collect the box next to the sofa", "not where to put it"),
        ("pull it near the shelf", "what it stands for"),
        ("x" * (LONGEST + 1), "limit is 4000"),
        ("go to the door. " * (MOST_STEPS + 1), "more than 50 steps"),
        ("move 60 chairs to the door", "more than 50 steps"),
        ("push the chair to the wall and do the same with", "the same with"),
        ("put the box into motion", "'into' needs a room or a container.*--llm"),
        ("push the box 2m toward the wall", "distance"),
        ("carry the box to the table with your other hand", "does not plainly choose the hands"),
        ("move the lamp to the sofa if it is dark", "condition"),
        ("put the box on the table or the shelf", "choice"),
        ("move the lamp to the sofa blorp", "'blorp'"),
        ("move the lamp and the chair to the desk, then turn it to the tv", "'lamp' and 'chair'"),
        ("move the chair by the window next to the sofa", "more than one place"),
        ("pul the lamp near the shelf", r"'pul' is not understood\. Did you mean 'pull'\?"),
        ("pull the lamp naer the shelf", "Did you mean 'near'"),
        ("paint the box and put it on the bed", "'paint' is not a known action"),
        ("turn the radio on and go to the door", "cannot work a switch"),
        ("put the box on and go to the door", "the name of an object is missing after 'put the box on'"),
        ("move the desk to the wall with great care", "'with great care' is not understood\\."),
        ("walk beyond the table to the door", "'beyond the table to the door' is not understood as a place"),
        ("fetch the stool by the door", "'stool by the door' has no destination"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize("text", ["push Cube.003", "push Cube.003 over there", "push Cube.003 to the goal."])
def test_a_goal_stands_in_for_a_destination(text):
    assert parse(text, has_goal=True) == (Step("push", "cube.003", None, ()),)


def test_only_the_last_step_may_go_to_the_goal():
    assert [step.relation for step in parse("put the box on the bed, then push the bin", has_goal=True)] == ["on", None]
    with pytest.raises(InputError, match="last step only"):
        parse("push the bin, then put the box on the bed", has_goal=True)


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        (
            "push the chair closest to the door to the desk and turn it to the tv",
            ["chair closest to the door", "chair"],
        ),
        ("before you turn the tall lamp to the bed, pull it to the desk", ["tall lamp", "lamp"]),
        ("push Chair.002 to the desk and turn it to the tv", ["chair.002", "chair.002"]),
        ("go to the small box, pick it up and carry it to the bed", ["small box"]),
        ("carry the box from the table to the bed", ["box on the table"]),
        ("carry both chairs to the bed", ["chair", "another chair"]),
        ("push a chair to the bed and a chair to the desk", ["chair", "another chair"]),
        ("push one chair to the bed and the other to the desk", ["chair", "other chair"]),
        ("carry every box to the bed, then put them under the desk", ["all boxes", "all boxes"]),
    ],
)
def test_phrases_pick_once_and_then_name_the_kind(text, objects):
    assert [step.object for step in parse(text)] == objects


@pytest.mark.parametrize(
    ("phrase", "description"),
    [
        ("coffee table", Description("coffee table")),
        ("another chair", Description("chair", other=True)),
        ("all small boxes", Description("boxes", every=True, qualities=("small",))),
        ("chair closest to the door", Description("chair", relation="closest", landmarks=("door",))),
        ("box on the table by the bed", Description("box", relation="on", landmarks=("table by the bed",))),
        ("bin between the bed and the desk", Description("bin", relation="between", landmarks=("bed", "desk"))),
        (Name("other small table"), Description("other small table")),
    ],
)
def test_a_phrase_is_taken_apart(phrase, description):
    assert describe(phrase) == description


def test_the_longest_errand_is_read_whole():
    steps = parse(", then ".join(f"push chair_{k} to table_{k}" for k in range(MOST_STEPS)))
    assert steps == tuple(Step("push", f"chair_{k}", "near", (f"table_{k}",)) for k in range(MOST_STEPS))


def test_any_jumble_gives_whole_steps_or_a_refusal(parsing):
    texts = [case["text"].split() for case in parsing.read_cases(OWN_CASES)]
    words, rng, parsed = [word for text in texts for word in text], random.Random(0), 0
    for _ in range(4000):
        text = list(rng.choice(texts))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        try:
            steps = parse(" ".join(text))
        except InputError:
            continue
        parsed += 1
        for step in steps:
            action = ACTIONS[step.action]
            assert (step.object is not None) == action.has_object, text
            assert action.needs_destination <= (step.relation is not None) <= action.has_destination, text
            assert not action.relations or step.relation in action.relations, text
            assert len(step.landmarks) == {None: 0, "between": 2}.get(step.relation, 1), text
            assert not {"", "it", "them"} & {step.object, *step.landmarks}, text
    assert parsed > 200


def test_every_own_case_is_right(parsing):
    result = parsing.score(parse, parsing.read_cases(OWN_CASES))
    assert len(result.right) > 300 and not result.refused and not result.wrong


def test_the_score_tells_a_refusal_from_a_misreading(parsing):
    meant = [LAMP.to_json() | {"action": ["pull", "move"]}]
    cases = [
        {"text": "move the floor lamp to the shelf", "steps": meant},
        {"text": "juggle", "steps": None},
        {"text": "juggle the lamp to the shelf", "steps": meant},
        {"text": "pull the lamp to the sofa", "steps": meant},
        {"text": "pull the lamp to the shelf", "steps": None},
    ]
    assert parsing.score(parse, cases).counts == (2, 1, 2)


def test_every_shared_case_is_right(shared, parsing):
    result = parsing.score(parse, parsing.read_cases(shared / "cases/instructions.jsonl"))
    assert result.right and not result.refused and not result.wrong
