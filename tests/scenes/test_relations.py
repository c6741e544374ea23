import pytest

from chois_scene.scenes.relations import is_near, is_on


@pytest.mark.parametrize(("gap", "holds"), [(0.1, True), (0.48, True), (0.52, False)])
def test_near_is_half_a_metre_between_surfaces(room, gap, holds):
    scene = room(box=(1, 2), box_2=(1, 2))
    assert is_near(scene, scene["box"].points + [scene["box"].size[0] + gap, 0, 0], scene["box_2"]) == holds


def test_near_does_not_reach_through_a_wall(room):
    places = {"box": (3.15, 0.6), "bin": (3.8, 0.6)}
    for scene, holds in ((room(**places), True), (room(door_m=0.9, **places), False)):
        assert is_near(scene, scene["box"].points, scene["bin"]) == holds


@pytest.mark.parametrize(("aside", "above", "holds"), [(0, 0, True), (0, 0.1, False), (0.6, 0, False)])
def test_on_needs_support_under_the_centre(room, aside, above, holds):
    scene = room(box=(2, 2), table=(2, 2))
    assert is_on(scene, scene["box"].points + [aside, 0, scene["table"].size[2] + above], scene["table"]) == holds
