import gc
import weakref

import numpy as np
import pytest

from chois_scene.scenes.apartment import generate_apartment
from chois_scene.scenes.caches import Recent
from chois_scene.scenes.fronts import facade_of
from chois_scene.scenes.grid import distance_to
from chois_scene.scenes.mass import mass_kg
from chois_scene.scenes.space import NEAR_M, Space

BANDS = [(0.0, 0.7), (0.31, 0.32), (0.63, 1.29), (1.9, 2.6), (-0.1, 0.1)]


def _occupied_by_points(space, scene, things, band):
    points = np.concatenate([one.points for one in things])
    heights_cm = np.rint(100 * points[:, 2].clip(max=2.3))
    within = (heights_cm >= round(100 * band[0])) & (heights_cm <= round(100 * band[1]))
    return space.grid.mask(points[within & (points[:, 2] > scene.step_over_m)]) | ~space.floor


@pytest.mark.parametrize("gone", [None, "tv", "wall"])
def test_a_band_is_occupied_where_the_points_in_it_are(apartment, gone):
    """A wall shares cells with the next wall, which must stay."""
    whole, left = Space.of(apartment), [one for one in apartment.storey if one.name != gone]
    space = Space.of(apartment, gone and apartment[gone])
    part = whole.cropped(np.array([0.9, -0.3]), np.array([5.0, 4.3]), gone and apartment[gone])
    (x, y), (width, depth) = whole.grid.cells(part.grid.origin), part.grid.shape
    for band in BANDS:
        truth = _occupied_by_points(whole, apartment, left, band)
        assert (space.occupied(band) == truth).all()
        assert (part.occupied(band) == truth[x : x + width, y : y + depth] | ~part.floor).all()


def test_a_thing_that_is_put_back_gives_the_fields_of_the_whole_scene(apartment):
    box = apartment["box"]
    amended = Space.of(apartment, box).with_points(box.points[box.points[:, 2] > apartment.step_over_m])
    for band in BANDS:
        truth = distance_to(Space.of(apartment).occupied(band)).clip(max=NEAR_M)
        assert np.allclose(amended.clearance(band), truth)
        assert np.allclose(amended.distances(band, 2.0, 2).clip(max=NEAR_M), truth[::2, ::2])


def test_what_is_known_of_a_thing_does_not_keep_its_scene_in_memory():
    scene = generate_apartment(1)
    assert facade_of(scene, scene["sofa"]) is facade_of(scene, scene["sofa"]) and mass_kg(scene["sofa"]) > 0
    sofa = weakref.ref(scene["sofa"])
    del scene
    gc.collect()
    assert sofa() is None


def test_a_cache_forgets_what_was_asked_for_longest_ago():
    recent, made = Recent(2), []
    for key in "abacab":
        recent.get(key, lambda key=key: made.append(key))
    assert made == list("abcb")
