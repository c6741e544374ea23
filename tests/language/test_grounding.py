from dataclasses import replace

import numpy as np
import pytest

from chois_scene import InputError
from chois_scene.core.steps import Name
from chois_scene.geometry.transforms import rigid
from chois_scene.language.grammar import parse
from chois_scene.language.grounding.matching import ground, with_own_names
from chois_scene.scenes.furniture import block
from chois_scene.scenes.labels import label_of
from chois_scene.scenes.scene import Instance, Scene


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("bookcase", ["shelf"]),
        ("couch", ["sofa"]),
        ("table", ["table"]),
        ("coffee table", ["coffee_table"]),
        ("chair", ["chair", "chair_2"]),
        ("chair 2", ["chair_2"]),
    ],
)
def test_the_closest_match_comes_first(apartment, phrase, names):
    assert [instance.name for instance in ground(phrase, apartment)[0]] == names


@pytest.mark.parametrize(
    ("instruction", "names"),
    [
        ("carry Chair to Cube", ["Chair"]),
        ("carry the Chair to Cube", ["Chair", "Chair.001", "Armchair"]),
        ("carry the armchair to Cube", ["Armchair"]),
        ("carry the cube to Chair", ["Cube"]),
        ("carry Cube.11 to Chair", ["Cube.11"]),
    ],
)
def test_an_own_name_means_that_instance(apartment, instruction, names):
    own = ["Chair", "Chair.001", "Armchair", "Cube", "Cube.1.1", "Cube.11"]
    scene = Scene("named", tuple(Instance(name, label_of(name), apartment["box"].parts) for name in own))
    step = with_own_names(*parse(instruction), instruction, scene)
    assert [one.name for group in ground(step.object, scene) for one in group] == names


def test_an_unknown_thing_gets_the_nearest_name_and_the_inventory(apartment):
    with pytest.raises(InputError, match=r"no 'lmap'.*Did you mean 'lamp'.*sofa"):
        ground("lmap", apartment)


def names_of(phrase, scene):
    return [one.name for one in ground(phrase, scene)[0]]


def test_a_name_holds_only_for_the_steps_in_which_it_was_typed(apartment):
    own = ["Chair", "Chair.001", "Cube"]
    scene = Scene("named", tuple(Instance(name, label_of(name), apartment["box"].parts) for name in own))
    text = "carry Chair to Cube, push another chair to Chair.001, and then turn it to face Cube"
    steps = [with_own_names(step, text, scene) for step in parse(text)]
    assert [(step.object, isinstance(step.object, Name)) for step in steps] == [
        ("Chair", True),
        ("another chair", False),
        ("chair", False),
    ]
    assert all(isinstance(step.landmarks[0], Name) for step in steps)
    assert names_of(steps[0].object, scene) == ["Chair"]


@pytest.fixture(scope="module")
def study(room):
    scene = room(
        table=(1, 1), coffee_table=(5, 3), chair=(2.2, 1), chair_2=(6, 1), lamp=(6.6, 1), bin=(4, 1), box=(1, 1)
    )
    top = np.array([0, 0, scene["table"].bounds[1, 2]])
    box = replace(scene["box"], name="box_2").transformed(rigid(np.eye(3), top))
    red = Instance("box_3", "box", (block((3, 3.3), (3.5, 3.8), (0, 0.3), (200, 30, 30)),))
    return scene.with_instance(box).with_instance(red)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("the chair closest to the lamp", ["chair_2"]),
        ("the chair nearest the table", ["chair"]),
        ("the chair farthest from the lamp", ["chair"]),
        ("the chair by the lamp", ["chair_2"]),
        ("the chair near the coffee table", ["chair_2"]),
        ("the chair from the table", ["chair"]),
        ("the box from the table", ["box_2"]),
        ("the box under the table", ["box"]),
        ("the bin between the chairs", ["bin"]),
        ("the table next to the chair closest to the box on the table", ["table"]),
        ("the small table", ["coffee_table"]),
        ("the biggest table", ["table"]),
        ("the low table", ["coffee_table"]),
        ("the tall chair", ["chair", "chair_2"]),
        ("the red box", ["box_3"]),
        ("all the chairs", ["chair", "chair_2"]),
        ("the other chair", ["chair", "chair_2"]),
    ],
)
def test_a_phrase_picks_among_like_things(study, words, names):
    (step,) = parse(f"move {words} to the floor")
    assert names_of(step.object, study) == names


def test_a_word_of_the_label_wins_over_a_measure(study):
    scene = study.with_instance(Instance("Small table", "small table", study["table"].parts))
    assert names_of("small table", scene) == ["Small table"]


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("chair on the table", "no 'chair on the table'.*'chair_2'"),
        ("lamp near the box on the table", "no 'lamp near"),
        ("green box", "no 'green box'"),
        ("wooden chair", "No 'chair' is labelled 'wooden'"),
        ("chair in the kitchen", "no 'kitchen'"),
        ("chair near the other chair", "instance name"),
        ("chiar_2", "Did you mean 'chair_2'"),
        ("box on " * 50 + "box", "limit"),
    ],
)
def test_no_picking_word_is_ignored(study, phrase, cause):
    with pytest.raises(InputError, match=cause):
        ground(phrase, study)
