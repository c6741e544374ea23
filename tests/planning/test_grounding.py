import pytest

from chois_scene import InputError
from chois_scene.planning.grounding import ground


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


def test_an_unknown_thing_gets_the_nearest_name_and_the_inventory(apartment):
    with pytest.raises(InputError, match=r"no 'lmap'.*Did you mean 'lamp'.*sofa"):
        ground("lmap", apartment)
