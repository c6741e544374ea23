"""Two people in one instruction: who does each step, and with whom."""

import json

import pytest

from chois_scene import InputError
from chois_scene.language.answers import read_answer
from chois_scene.language.grammar import parse

TOGETHER = ("carry", "table", 0, 1)
GIVES = ("give", "cup", 0, 1)


def who_does_what(steps):
    return [(one.action, one.object, one.person, one.partner) for one in steps]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("two people carry the table to the window", [TOGETHER]),
        ("Two people are carrying the table to the window.", [TOGETHER]),
        ("carry the table with someone else to the window", [TOGETHER]),
        ("help a friend carry the table to the window", [TOGETHER]),
        ("carry the table to the window together", [TOGETHER]),
        ("pick up the table with a friend and put it by the window", [TOGETHER]),
        ("carry the table to the window with a friend, then sit down", [TOGETHER, ("sit", None, 0, None)]),
        (
            "a man and a woman carry the table to the window, then they sit down",
            [TOGETHER, ("sit", None, 0, None), ("sit", None, 1, None)],
        ),
        ("hand the cup to someone else", [GIVES]),
        ("give a friend the cup", [GIVES]),
        ("pick up the cup and pass it to the other person", [GIVES]),
        (
            "hand the cup to a friend, who puts it on the table and sits down, then sit down",
            [GIVES, ("carry", "cup", 1, None), ("sit", None, 1, None), ("sit", None, 0, None)],
        ),
        ("hand the cup to a friend. The friend gives it back.", [GIVES, ("give", "cup", 1, 0)]),
        (
            "take the cup to the kitchen and hand it to a friend",
            [("take", "cup", 0, None), ("walk", None, 0, None), GIVES],
        ),
        ("carry the cup and the book together to the table", [("carry", "cup", 0, None), ("carry", "book", 0, None)]),
        (
            "carry the cup, together with the plate, to the desk",
            [("carry", "cup", 0, None), ("carry", "plate", 0, None)],
        ),
        ("bring the lamp to the robot", [("carry", "lamp", 0, None)]),
        ("bring the cup to a friend", [GIVES]),
        (
            "move the table with the user manual on it to the wall",
            [("move", "table closest to the user manual", 0, None)],
        ),
        ("get the hand towel and put it on the table", [("carry", "hand towel", 0, None)]),
    ],
)
def test_each_step_says_who_does_it(said, meant):
    assert who_does_what(parse(said)) == meant


def test_a_choice_of_hands_stays_with_its_step():
    giving, putting = parse("hand the cup with your left hand to a friend, who puts it on the shelf")
    assert (giving.hands, putting.hands) == ("left", None)


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ("two people push the table to the window", "only carry"),
        ("three people carry the table to the window", "at most two"),
        ("two people carry the table to the window with one hand", "both hands"),
        ("two people walk to the door", "--also"),
        ("hand the cup to a friend in the kitchen", "where the other person is"),
        ("a man hands the cup to a woman. She sits down", "unclear who"),
        ("give the cup to the table", "needs a person"),
        ("hand the cup to a friend, then hand the book to another friend", "third person"),
        ("give the box to her old desk", "needs a person"),
        ("hand me the cup", "only to 'another person'"),
    ],
)
def test_what_two_cannot_do_is_refused(said, why):
    with pytest.raises(InputError, match=why):
        parse(said)


def test_a_language_model_says_who_in_the_same_way():
    def answer(*calls):
        keys = "action", "object", "relation", "landmarks", "who"
        steps = [dict(zip(keys, call), speed=None) for call in calls]
        return read_answer(json.dumps({"refusal": None, "steps": steps}), has_goal=False)

    sits = "sit", None, None, [], "other"
    steps = answer(("carry", "table", "near", ["window"], "both"), ("give", "cup", None, [], None), sits)
    assert who_does_what(steps) == [TOGETHER, GIVES, ("sit", None, 1, None)]
    with pytest.raises(InputError, match="must begin"):
        answer(sits)
