import pytest

from chois_scene import InputError, parse
from chois_scene.language.simultaneous import by_person

BOX, SOFA, DOOR = "carry box table", "sit sofa", "walk door"


def doings(sentence):
    people = {}
    for step in parse(sentence):
        words = filter(None, [step["action"], step["object"], *step["landmarks"]])
        people.setdefault(step.get("person", 0), []).append(" ".join(words))
    return [", ".join(people[number]) for number in range(len(people))]


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("carry the box to the table while another person sits on the sofa", [BOX, SOFA]),
        ("Carry the box to the table, while someone else is sitting on the sofa.", [BOX, SOFA]),
        ("one person carries the box to the table while the other sits on the sofa", [BOX, SOFA]),
        ("a man carries the box to the table whilst a woman sits on the sofa", [BOX, SOFA]),
        ("he carries the box to the table while she sits on the sofa", [BOX, SOFA]),
        ("Ana carries the box to the table while Ben sits on the sofa", [BOX, SOFA]),
        ("Carry the box to the table. Meanwhile, a friend sits on the sofa.", [BOX, SOFA]),
        ("While a friend sits on the sofa, carry the box to the table", [BOX, SOFA]),
        ("while one person carries the box to the table, another sits on the sofa", [BOX, SOFA]),
        ("carry the box to the table while another sits on the sofa and a third walks to the door", [BOX, SOFA, DOOR]),
        ("carry the box to the table while someone walks to the door and sits on the sofa", [BOX, f"{DOOR}, {SOFA}"]),
        ("carry the box to the table while someone sits on the sofa, then walk to the door", [f"{BOX}, {DOOR}", SOFA]),
        (
            "a man carries the box to the table while a woman sits on the sofa. Then he walks to the door",
            [f"{BOX}, {DOOR}", SOFA],
        ),
        ("wait for a while, then sit on the sofa while another person walks to the door", [f"wait, {SOFA}", DOOR]),
    ],
)
def test_while_brings_in_another_person(sentence, meant):
    assert doings(sentence) == meant


@pytest.mark.parametrize(
    "sentence",
    [
        "the character walks to the table while carrying the box",
        "wait for a while, then walk to the door",
        "someone waits for a while, someone walks to the door",
        "push the chair to the desk, and while you are at it, walk to the door",
    ],
)
def test_without_a_subject_of_its_own_it_does_not(sentence):
    assert by_person(sentence) == [sentence] and len(doings(sentence)) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "move the lamp to the sofa while pushing the chair to the desk",
        "the man sits on the sofa while he carries the box to the table",
        "the person sits on the sofa while the person carries the box to the table",
        "sit on the sofa while the lamp stands by the bed",
    ],
)
def test_one_person_cannot_do_two_things_at_once(sentence):
    with pytest.raises(InputError, match="two things at once"):
        parse(sentence)


def test_an_order_between_people_is_refused_and_not_dropped():
    with pytest.raises(InputError, match="would start with the others"):
        parse("wait while a friend walks to the door, then another person sits on the sofa")
