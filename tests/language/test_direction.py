"""Direction in words: pace, duration, way, pause, weight and seed."""

import json

import pytest

from chois_scene import InputError
from chois_scene.language.answers import read_answer
from chois_scene.language.grammar import parse


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("hurry and carry the box to the table", {"speed": 1.45}),
        ("Carry the box to the table. Hurry!", {"speed": 1.45}),
        ("carry the box to the table, dawdling", {"speed": 0.7}),
        ("carry the box to the table in 10 seconds", {"seconds": 10}),
        ("take half a minute to carry the box to the table", {"seconds": 30}),
        ("pick up the box as if it were heavy and carry it to the table", {"mass": "heavy"}),
        ("carry the box, as though it is light, to the table", {"mass": "light"}),
        ("carry the box to the table with seed 0", {"seed": 0}),
        ("carry the box past the sofa to the table", {"passing": (("past", "sofa"),)}),
        (
            "carry the box to the table via the hall and round the bed",
            {"passing": (("past", "hall"), ("round", "bed"))},
        ),
        ("carry the box to the table, going round the other side of the bed", {"passing": (("other_side", "bed"),)}),
        ("Carry the box to the table. Go round the other side.", {"passing": (("other_side", ""),)}),
    ],
)
def test_a_direction_changes_its_own_field_and_no_other(said, meant):
    (step,), (plain,) = parse(said), parse("carry the box to the table")
    assert vars(step) == vars(plain) | meant


def test_each_direction_stays_with_its_step():
    first, second = parse(
        "walk to the bed in 6 seconds, then carry the box with your left hand past the bed to the desk"
    )
    assert (first.seconds, first.passing, second.seconds, second.hands) == (6, (), None, "left")


@pytest.mark.parametrize(
    ("said", "steps"),
    [
        ("put the box on the table, then sit on the sofa, in 40 seconds in all", 2),
        ("Put the box on the table and sit on the sofa. The whole thing should take 40 seconds.", 2),
        ("carry the box and the lamp to the table in 40 seconds", 2),
        ("carry the box to the table in 40 seconds, pausing by the sofa", 4),
    ],
)
def test_a_duration_of_several_steps_goes_with_the_first(said, steps):
    assert [(one.total_seconds, one.total_steps) for one in parse(said)] == [(40, steps)] + [(None, None)] * (steps - 1)


def test_a_language_model_gives_direction_in_the_grammars_words():
    def answered(*hows):
        call = {"action": "carry", "object": "box", "relation": "near", "landmarks": ["table"], "speed": None}
        return read_answer(json.dumps({"refusal": None, "steps": [call | {"how": how} for how in hows]}), False)

    for how in (
        "in 9 seconds past the bed",
        "as if it were heavy, with seed 4",
        "pausing by the bed",
        "hurrying, past the bed",
    ):
        assert answered(how) == parse(f"carry the box to the table {how}")
    assert [one.total_seconds for one in answered(None, "in 40 seconds in all")] == [40, None]
    with pytest.raises(InputError, match="\"how\" is wrong: 'like a cat' is not a direction"):
        answered("like a cat")


def test_a_pause_on_the_way_is_a_wait_with_the_thing_in_hand():
    steps = parse("carry the box to the table, pausing by the sofa for 3 seconds")
    assert list(map(str, steps)) == ["take 'box'", "walk near 'sofa'", "wait for 3 s", "carry 'box' near 'table'"]


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ("in 10 seconds, walk to the door", "may be a wait"),
        ("quickly walk to the door in 5 seconds", "sets the pace"),
        ("walk to the door in 4.5 seconds", "4 or 5"),
        ("walk to the door in 5 minutes", "from 1 to 120"),
        ("carry the box and the lamp round the bed to the table", "one thing"),
        ("quickly walk to the bed, then sit down, all in 20 seconds", "sets the pace"),
        ("walk to the bed, then carry the box to the desk. Take 20 seconds.", "add 'in all'"),
        ("sit on the sofa, going past the table", "which way"),
        ("walk to the door as if it were heavy", "moves nothing"),
        ("two people carry the table to the sofa as if it were heavy", "what two people hold"),
        ("go round the other side", "needs its step"),
    ],
)
def test_an_unclear_direction_is_refused(said, why):
    with pytest.raises(InputError, match=why):
        parse(said)


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("take a second chair to the table", ["carry 'another chair' near 'table'"]),
        ("put the box in a second bin", ["carry 'box' in 'another bin'"]),
        ("turn around the chair to face the table", ["turn 'chair' facing 'table'"]),
        ("move around the chair to the desk", ["move 'chair' near 'desk'"]),
        ("walk around the chair to the desk", ["walk near 'desk' round 'chair'"]),
        ("pick up the box in 5 seconds and carry it to the table", ["take 'box' in 5 s", "carry 'box' near 'table'"]),
    ],
)
def test_words_that_only_look_like_a_direction_keep_their_meaning(said, meant):
    assert list(map(str, parse(said))) == meant
