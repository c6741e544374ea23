import pytest

from chois_scene.language.answers import read_answer
from chois_scene.language.grammar import parse


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (
            "Open the fridge, put the bowl in it and close it.",
            "open 'fridge'; carry 'bowl' in 'fridge'; close 'fridge'",
        ),
        ("close the door, then open it again", "close 'door'; open 'door'"),
        ("push the door open and pull the drawer out", "open 'door'; open 'drawer'"),
        ("push the drawer back in, then pull the door shut", "close 'drawer'; close 'door'"),
        ("open the top drawer of the chest of drawers", "open 'top chest drawer'"),
        ("open the door to the hall", "open 'hall door'"),
        ("go to the door and open it", "open 'door'"),
        ("open the door, go to the bed and shut it behind you", "open 'door'; walk near 'bed'; close 'door'"),
        ("pick up the cup, open the cupboard and put it in", "take 'cup'; open 'cupboard'; carry 'cup' in 'cupboard'"),
        ("open the drawer, take out the cup and close it", "open 'drawer'; take 'cup from the drawer'; close 'drawer'"),
        ("put the cup in the fridge and close it", "carry 'cup' in 'fridge'; close 'fridge'"),
        (
            "open the fridge, go to the table and put the cup on it",
            "open 'fridge'; walk near 'table'; carry 'cup' on 'table'",
        ),
        (
            "open the fridge, go to the bin and put the cup in it",
            "open 'fridge'; walk near 'bin'; carry 'cup' in 'bin'",
        ),
        ("open the door, walk to the bed and sit on it", "open 'door'; sit on 'bed'"),
        ("go close to the sofa", "walk near 'sofa'"),
        ("put the chair close to the open door", "carry 'chair' near 'open door'"),
        ("pull the chair to the open door", "pull 'chair' near 'open door'"),
    ],
)
def test_the_grammar_reads_opening_and_closing(text, steps):
    assert "; ".join(map(str, parse(text))) == steps


def test_a_language_model_may_answer_with_them():
    call = '{"action": "close", "object": "fridge", "relation": null, "landmarks": [], "speed": null}'
    assert read_answer(f'{{"refusal": null, "steps": [{call}]}}', False) == parse("shut the fridge")
