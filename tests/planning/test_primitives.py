"""Each relation is planned in a plain room, and the goal is judged by its coordinates alone."""

import numpy as np
import pytest

from chois_scene import plan
from chois_scene.language.relations import RELATION_KINDS
from chois_scene.planning.primitives import PRIMITIVES


def goal_of(instruction, scene):
    goal = plan(instruction, scene=scene).to_json()["steps"][0]["goal"]
    return *goal["position"][:2], goal["yaw"]


@pytest.mark.parametrize(
    ("words", "x", "y"),
    [
        ("in front of", (3.3, 4.6), (1.6, 2.4)),
        ("behind", (1.4, 2.7), (1.6, 2.4)),
        ("to the left of", (2.6, 3.4), (0.6, 1.7)),
        ("to the right of", (2.6, 3.4), (2.3, 3.4)),
    ],
)
def test_sides_are_those_of_someone_who_faces_the_landmark(room, words, x, y):
    """The chair faces east, so whoever faces it has south on their left."""
    position = goal_of(f"move the bin {words} the chair", room(bin=(6, 1), chair=(3, 2)))
    assert x[0] < position[0] < x[1] and y[0] < position[1] < y[1]


def test_between_is_on_the_line(room):
    x, y, _ = goal_of("move the bin between the chairs", room(bin=(6, 1), chair=(1, 1), chair_2=(3, 3)))
    assert abs(x - y) < 0.3 and 1.5 < x < 2.5


@pytest.mark.parametrize("verb", ["push", "put"])
def test_under_has_the_centre_beneath_the_top(room, verb):
    scene = room(box=(5, 2), table=(2, 2))
    position = np.array(goal_of(f"{verb} the box under the table", scene)[:2])
    assert (np.abs(position - 2) < scene["table"].size[:2] / 2 - 0.05).all()


def test_a_turn_points_the_front_at_the_landmark_and_stays_in_place(room):
    scene = room(chair=(3, 1.5, 200), sofa=(6.4, 2.5, 180))
    path = plan("turn the chair to face the sofa", scene=scene).steps[0].timeline.paths["chair"]
    assert np.ptp(path[:, :2], axis=0).max() < 0.1
    assert np.cos(np.radians(200) + path[-1, 3] - np.arctan2(1, 3.4)) > np.cos(np.radians(15))


def test_every_relation_has_a_primitive():
    assert PRIMITIVES.keys() == RELATION_KINDS.keys()
