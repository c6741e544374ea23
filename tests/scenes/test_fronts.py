import numpy as np
import pytest
import trimesh

from chois_scene import load_scene
from chois_scene.scenes.fronts import facade_of


@pytest.mark.parametrize("degrees", [0, 50, 200])
@pytest.mark.parametrize("name", ["chair", "sofa", "bed"])
def test_the_front_is_away_from_the_backrest(room, name, degrees):
    scene = room(**{name: (3, 2, degrees)})
    assert np.cos(facade_of(scene, scene[name]).front - np.radians(degrees)) > 0.999


@pytest.mark.parametrize(("x", "degrees"), [(3.0, 180), (4.0, 0)])
def test_without_one_it_is_the_open_side(room, x, degrees):
    scene = room(door_m=0.01, table=(x, 2))
    assert np.cos(facade_of(scene, scene["table"]).front - np.radians(degrees)) > 0.999


@pytest.mark.parametrize("home", ["studio", "2-bedroom-apartment", "4-bedroom-house"])
def test_real_furniture_faces_as_it_was_authored(shared, home):
    path = shared / f"data/scenes/homes/{home}.glb"
    scene, graph = load_scene(path), trimesh.load_scene(path).graph
    standing = [one for one in scene.storey if one.bounds[0, 2] < 0.05]  # a board on a wall may be any piece, reused
    for instance in (one for one in standing if one.kind in ("chair", "shelf", "wardrobe", "chest", "nightstand")):
        x, _, z = graph[instance.name][0][:3, 2]
        assert np.cos(facade_of(scene, instance).front - np.arctan2(-z, x)) > 0.98, instance.name
