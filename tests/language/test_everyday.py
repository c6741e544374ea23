"""Sitting, lying, looking, holding, shelves and containers, as people word them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from chois_scene import InputError, load_scene, plan
from chois_scene.core.steps import Step
from chois_scene.geometry.transforms import rigid
from chois_scene.language.answers import read_answer
from chois_scene.language.grammar import parse
from chois_scene.language.grounding.matching import ground
from chois_scene.language.grounding.referents import ground_step

SENTENCES = """
Sit down, look at the tv = sit; look facing 'tv'
Take a seat at the table = sit near 'table'
Sit in the armchair, then get up and go to the door = sit on 'armchair'; stand; walk near 'door'
Sit in the kitchen = walk in 'kitchen'; sit
Go to the sofa and sit down = sit on 'sofa'
Sit on the sofa facing the tv = sit on 'sofa'; look facing 'tv'
Sit on the edge of the bed for ten seconds = sit on 'bed'; wait for 10 s
Pull out a chair and sit down at the table = sit near 'table'
Pull out a chair and sit down = sit on 'chair at the table'
Push the chair to the desk and sit on it = push 'chair' near 'desk'; sit on 'chair'
Pull out the stool and sit on it = sit on 'stool'
Sit down, then stand for 10 seconds = sit; stand; wait for 10 s
Put the lamp next to the middle shelf = carry 'lamp' near 'middle shelf'
Walk slowly to the sofa and sit on it = walk near 'sofa'; sit on 'sofa'
Lie in bed for a minute and then get out of bed = lie on 'bed'; wait for 60 s; stand
Lay the box on the bed = carry 'box' on 'bed'
Stand up the lamp by the sofa = carry 'lamp' near 'sofa'
Stand by the window for five seconds = walk near 'window'; wait for 5 s
Watch tv for 20 seconds = look facing 'tv' for 20 s
Turn to face the door = look facing 'door'
He carries the box to the bed and looks at the tv = carry 'box' near 'bed'; look facing 'tv'
Put the watch on the table = carry 'watch' on 'table'
Put the book on top shelf = carry 'book' on the top shelf of 'shelf'
Move the vase to the lowest shelf of the bookcase = move 'vase' on the bottom shelf of 'bookcase'
Take the basket to the door and put the cup in it = carry 'basket' near 'door'; carry 'cup' in 'basket'
Stack the two boxes = carry 'smaller box' on 'larger box'
Stack both boxes on the table = carry 'larger box' on 'table'; carry 'smaller box' on 'box'
Take the cup to the kitchen. Put it on the counter. = carry 'cup' on 'counter in the kitchen'
Grab the flowers, go to the door, put them on the bed = take 'flowers'; walk near 'door'; carry 'flowers' on 'bed'
Pick up the cup, walk to the sofa, sit down, and put it down = take 'cup'; sit on 'sofa'; carry 'cup' near 'sofa'
Pick up the cup, wait 3 seconds and put it back = take 'cup'; wait for 3 s; carry 'cup' to the goal
Get a cup, watch tv, put it on the bed = take 'cup'; look facing 'tv'; carry 'cup' on 'bed'
Start at the door, then walk to the sofa = start near 'door'; walk near 'sofa'
Starting from the bed, push the box to the door = start near 'bed'; push 'box' near 'door'
"""


@pytest.mark.parametrize("line", SENTENCES.strip().splitlines())
def test_sentences_mean_their_steps(line):
    text, steps = line.split(" = ")
    assert "; ".join(map(str, parse(text))) == steps


def test_each_hand_may_take_its_own_thing():
    steps = parse("pick up the cup with your left hand and the book with your right")
    assert [(step.action, step.object, step.hands) for step in steps] == [
        ("take", "cup", "left"),
        ("take", "book", "right"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sit down, then turn the tv off", "cannot work a switch"),
        ("switch on the lamp", "cannot work a switch"),
        ("throw the pillow on the sofa", "cannot throw"),
        ("close the door and lock it", "cannot lock or unlock"),
        ("slice the apple and put it on the plate", "cannot cook, cut"),
    ],
)
def test_what_no_skill_does_is_refused_without_advising_a_language_model(text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse(text)
    assert "--llm" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tidy the living room", "states a goal.*--llm"),
        ("tidy up, then sit on the sofa", "states a goal.*--llm"),
        ("set the table", "states a goal.*--llm"),
        ("push the box 2 m and close to the wall", "distance"),
        ("sit on the chair, then get up from the bed", "no earlier step puts the person on 'bed'"),
        ("walk to the bed, then start at the door", "only the first step"),
        ("look around", "needs a thing"),
        ("sit under the table", "cannot sit 'under the table'"),
        ("sit on the left side of the sofa", "cannot sit 'on the left side"),
        ("look at the tv and put the box there", "where 'there' is"),
        ("stack the three boxes on the table", "what goes on what"),
        ("pick up the cup, sit down, then put it down", "unclear where to put 'cup' down"),
        ("stack the boxes", "what goes on what"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_the_person_starts_where_the_words_say(room):
    scene = room(plant=(0.5, 3.5), sofa=(6.4, 2, 180))
    planned = plan("start by the plant, then walk to the sofa", scene=scene)
    (walk,) = planned.steps
    assert np.linalg.norm(walk.timeline.root[0, :2] - [0.5, 3.5]) < 1
    assert "The person starts near 'plant'" in planned.warnings[0]
    with pytest.raises(InputError, match="settled already"):
        plan("start by the plant, then walk to the sofa", scene=scene, start=(3, 2))


def lifted(scene, **rises_m):
    moved = {name: scene[name].transformed(rigid(np.eye(3), np.array([0, 0, rise]))) for name, rise in rises_m.items()}
    return replace(scene, instances=tuple(moved.get(one.name, one) for one in scene.instances))


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("take the box to the table", "on"),
        ("move the box next to the table", "near"),
        ("take the box to the plant", "near"),
        ("take the stool to the table", "near"),
        ("put the box in the bookcase", "on"),
    ],
)
def test_what_is_kept_on_furniture_goes_onto_what_it_is_taken_to(room, text, relation):
    scene = room(box=(2, 2), coffee_table=(2, 2), table=(5, 2), stool=(1, 1), plant=(1, 3), shelf=(6, 3.7))
    assert ground_step(parse(text)[0], lifted(scene, box=scene["coffee_table"].size[2])).relation == relation


def test_a_level_tells_which_thing_is_meant(shared):
    scene = load_scene(shared / "data/scenes/replica_cad/configs/scenes/apt_0.scene_instance.json")
    low, high = (ground(f"book on the {level} shelf", scene)[0] for level in ("bottom", "top"))
    assert max(one.bounds[0, 2] for one in low) < 0.7 and min(one.bounds[0, 2] for one in high) > 1.3


@pytest.mark.parametrize(("said", "label"), [("remote", "remote control"), ("mug", "cup"), ("pillows", "cushion")])
def test_a_small_thing_is_found_by_another_word_for_it(room, said, label):
    scene = room(box=(1, 1), stool=(2, 2))
    scene = scene.with_instance(replace(scene["box"], name="it", label=label))
    assert [[one.name for one in group] for group in ground(said, scene)] == [["it"]]


def answer(*steps):
    return json.dumps({"refusal": None, "steps": [step.to_json() | {"speed": None} for step in steps]})


def test_a_language_model_may_answer_with_each_action_and_no_other_relation():
    steps = parse("put the book on the top shelf, put the cup in the box, sit down, look at the tv, get up, lie down")
    assert read_answer(answer(*steps), has_goal=False) == steps
    with pytest.raises(InputError, match="look takes the relation facing"):
        read_answer(answer(Step("look", None, "under", ("bed",))), has_goal=False)
    with pytest.raises(InputError, match="has a level"):
        read_answer(answer(Step("walk", None, "near", ("shelf",), level="top")), has_goal=False)


def test_a_language_model_turns_a_goal_into_steps(room, mock_model):
    scene = room(box=(1, 1), stool=(1, 3), table=(5, 2))
    mock_model.answers(("carry", "box", "on", ["table"]), ("move", "#stool", "near", ["table"]))
    planned = plan("tidy the room", scene=scene, llm="small")
    assert [(one.step.object, one.step.relation) for one in planned.steps] == [("box", "on"), ("stool", "near")]
    assert mock_model.last_told["instruction"] == "tidy the room"
    assert "a goal, such as tidying" in mock_model.requests[-1]["messages"][0]["content"]
