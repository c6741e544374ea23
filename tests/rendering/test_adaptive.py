import numpy as np
import pytest

from chois_scene.rendering.adaptive import sampled_adaptively
from chois_scene.rendering.camera import pixels_of

CORNER, SIZE = np.array([-40.0, -30.0]), (121, 91)
PATTERNS = {
    "a disc": lambda x, y: np.hypot(x, y) < 17,
    "upright lines": lambda x, y: np.isin(x, (-11, 20)),
    "level lines": lambda x, y: np.isin(y, (-11, 20)),
}


@pytest.mark.parametrize("pattern", PATTERNS.values(), ids=PATTERNS)
def test_edges_and_lines_of_one_pixel_are_kept_with_half_of_the_rays(pattern):
    counts = []

    def sample(pixels):
        counts.append(len(pixels))
        return np.array([np.zeros(len(pixels)), 9.0 * pattern(*pixels.T)])

    found = sampled_adaptively(sample, CORNER, SIZE, 1.0)
    assert sum(counts) < np.prod(SIZE) / 2
    assert (found.reshape(2, -1) == sample(pixels_of(np.ones(SIZE[::-1], bool), CORNER))).all()
