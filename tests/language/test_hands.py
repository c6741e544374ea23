import pytest

from chois_scene import InputError
from chois_scene.core.steps import Step
from chois_scene.language.grammar import parse
from chois_scene.language.llm import parse_with_llm


@pytest.mark.parametrize(
    ("text", "hands"),
    [
        ("carry the box to the table", None),
        ("carry the box to the table with one hand", "one"),
        ("Carry the box one-handed to the table.", "one"),
        ("carry the box 1-handed to the table", "one"),
        ("carry the box, with just one hand, to the table", "one"),
        ("With a single hand, carry the box to the table", "one"),
        ("carry the box to the table, using only your left hand, please", "left"),
        ("carry the box in your right hand to the table", "right"),
        ("use your left hand to carry the box to the table", "left"),
        ("Carry the box to the table. Use your right hand.", "right"),
        ("Use one hand. Carry the box to the table.", "one"),
        ("carry the box to the table and use one hand", "one"),
        ("carry the box to the table (left-handed)", "left"),
        ("pick up the box with one hand and carry it to the table with your left hand", "left"),
        ("carry the box to the table with both hands", "both"),
        ("using two hands, carry the box to the table", "both"),
        ("carry the box two-handed to the table", "both"),
    ],
)
def test_the_hands_may_be_chosen_anywhere_in_a_move(text, hands):
    assert parse(text) == (Step("carry", "box", "near", ("table",), hands=hands),)


@pytest.mark.parametrize(
    ("text", "manners"),
    [
        ("slowly pull the lamp to the sofa with one hand", [("one", 0.7)]),
        ("pull the lamp to the sofa with your left hand, quickly", [("left", 1.45)]),
        ("pull the lamp to the sofa slowly and with one hand", [("one", 0.7)]),
        ("pull the lamp to the sofa with one hand and slowly", [("one", 0.7)]),
        ("pull the lamp to the sofa with one hand, then push the box to the bed", [("one", None), (None, None)]),
        ("pull the lamp to the sofa, then with one hand push the box to the bed", [(None, None), ("one", None)]),
        ("pull the lamp to the sofa and, with one hand, push the box to the bed", [(None, None), ("one", None)]),
        ("pull the lamp to the sofa and use one hand to push the box to the bed", [(None, None), ("one", None)]),
        ("pull the lamp and the chair to the sofa one-handed", [("one", None)] * 2),
        ("pull the lamp to the sofa with one hand, and the chair to the bed", [("one", None)] * 2),
        ("push the chair to the desk with one hand, facing the tv", [("one", None)] * 2),
        ("move the lamp to the right hand side of the sofa", [(None, None)]),
        ("walk to the door with both hands", [(None, None)]),
    ],
)
def test_each_move_has_its_own_hands_and_pace(text, manners):
    assert [(step.hands, step.speed) for step in parse(text)] == manners


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pick up the box with your left hand and put it on the table with your right hand", "different hands"),
        ("carry the box to the table with one hand with both hands", "different hands"),
        ("pull the lamp to the sofa, with one hand, push the box to the bed", "which move"),
        ("Pull the lamp to the sofa. Push the box to the bed. Use one hand.", "which move"),
        ("walk to the door with one hand", "nothing is moved"),
        ("carry the box to the table without using your left hand", "what not to do"),
        ("carry the box to the table, not with one hand", "what not to do"),
        ("carry the box to the table with one hand or both", "choice"),
        ("with one hand", "asks for no action"),
    ],
)
def test_hands_that_are_unclear_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_a_language_model_is_asked_for_the_hands(mock_model):
    mock_model.answers(
        ("pull", "lamp", "near", ["sofa"], "slowly", "left"), ("walk", None, "near", ["bed"], None, "one")
    )
    steps = parse_with_llm("tug the lamp to the sofa with your left, gently, and be off to bed", "small").steps
    assert [(step.hands, step.speed) for step in steps] == [("left", 0.7), (None, None)]
    assert (
        "hands" in mock_model.requests[0]["response_format"]["json_schema"]["schema"]["$defs"]["AnswerStep"]["required"]
    )
