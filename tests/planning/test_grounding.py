import pytest

from chois_scene import InputError
from chois_scene.language.grammar import parse
from chois_scene.planning.grounding import ground, with_own_names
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
