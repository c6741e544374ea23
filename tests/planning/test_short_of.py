"""A plain "to" a landmark that no floor is near."""

import json

import pytest

from chois_scene import ImpossibleError, plan
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

WINDOW = Instance("window", "window", (block((6.97, 7.0), (1.4, 2.6), (1.0, 2.0), WHITE),))
COUNTER = Instance("counter", "counter", (block((6.2, 7.0), (0.0, 4.0), (0.0, 0.9), WHITE),))


def test_a_low_thing_goes_beneath_a_high_window_and_does_not_claim_to_be_near_it(room):
    scene = room(box=(4, 2)).with_instance(WINDOW)
    found = plan("carry the box to the window", scene=scene)
    (carry,) = found.steps
    assert carry.end[0] > 6.4 and 1.2 < carry.end[1] < 2.8
    assert carry.step.relation is None and "No free floor is near 'window'" in found.warnings[-1]
    stored = json.loads(json.dumps(found.to_json()))
    assert plan(plan=stored, scene=scene).to_json()["steps"] == stored["steps"]
    with pytest.raises(ImpossibleError, match="no free place"):
        plan("carry the box near the window", scene=scene)


def test_a_walk_stops_at_the_counter_before_a_window_only_if_there_is_one(room):
    scene = room().with_instance(WINDOW)
    assert plan("walk to the window", scene=scene).steps[0].step.relation == "near"
    (walk,) = plan("walk to the window", scene=scene.with_instance(COUNTER)).steps
    assert walk.step.relation is None and 5.6 < walk.end[0] < 6.2
