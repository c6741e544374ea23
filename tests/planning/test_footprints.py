import numpy as np
import pytest

from chois_scene.geometry.transforms import from_stance
from chois_scene.planning.search.person import USUAL
from chois_scene.scenes.grid import distance_to, short_distance_to
from chois_scene.scenes.space import Space


@pytest.mark.parametrize(("share", "most_m"), [(0.0, 0.6), (0.001, 0.6), (0.02, 0.1), (0.3, 0.4)])
def test_short_distances_are_exact_up_to_their_limit(share, most_m):
    mask = np.random.default_rng(0).random((90, 71)) < share
    short, whole = short_distance_to(mask, most_m), distance_to(mask)
    assert short.clip(max=most_m) == pytest.approx(whole.clip(max=most_m))


def test_both_ways_of_finding_slack_agree_with_testing_each_disc(room):
    space, rng, footprint = Space.of(room(door_m=0.7)), np.random.default_rng(0), USUAL.walking
    positions = space.grid.centres(rng.permutation(np.argwhere(space.floor))[:400])
    headings = rng.uniform(0, 2 * np.pi, 5)
    stances = np.array([[[*position, heading] for heading in headings] for position in positions])
    truth = np.min(
        [
            space.clearance(layer.band)[space.grid.cells(from_stance(stances, centre))] - layer.radius_m
            for layer in footprint.layers
            for centre in layer.centres
        ],
        axis=0,
    )
    assert truth.min() < -0.1 and truth.max() > 0.3
    assert footprint.slack(space, stances) == pytest.approx(truth)
    assert footprint.slack_by_heading(space, positions, headings) == pytest.approx(truth.clip(-0.055, 0.2), abs=0.001)
