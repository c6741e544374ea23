import pytest

from chois_scene.language.grammar import parse


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("go upstairs and lie down on the bed", [(None, "upstairs"), (None, "bed")]),
        ("climb the stairs", [(None, "upstairs")]),
        ("walk back down the stairs", [(None, "downstairs")]),
        ("carry a stool upstairs to a bedroom", [("stool", "upstairs bedroom")]),
        ("take the box upstairs next to the bed", [("box", "upstairs bed")]),
        ("take the stairs up to the bedroom", [(None, "upstairs bedroom")]),
        ("take the box downstairs", [("box", "downstairs")]),
        ("put the box on the table upstairs", [("box", "upstairs table")]),
        ("bring the chair from upstairs to the kitchen", [("upstairs chair", "kitchen")]),
        ("sit on the sofa downstairs", [(None, "downstairs sofa")]),
        ("walk to the stairs", [(None, "stairs")]),
        ("put the lamp on the floor", [("lamp", "floor")]),
    ],
)
def test_upstairs_and_downstairs_say_where_a_thing_is_or_goes(text, steps):
    assert [(step.object, *step.landmarks) for step in parse(text)] == steps
