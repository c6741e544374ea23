from types import SimpleNamespace

import pytest

from chois_scene.pipeline.run import takes_by
from chois_scene.pipeline.takes import Take


@pytest.mark.parametrize(
    ("misses", "count"),
    [
        ([{"arm_object_cm": 2.5}], 1),
        ([{"off_balance_cm": 9.0}, {"off_balance_cm": 9.5}], 2),
        ([{"off_balance_cm": 9.0}, {"off_balance_cm": 14.0}, {}], 3),
        ([{"off_balance_cm": 9.0}, {"pop_m_s2": 80.0}, {}], 3),
    ],
)
def test_no_take_is_spent_on_a_miss_that_comes_from_the_plan(misses, count):
    takes = iter(Take(None, None, None, None, None, {}, one, []) for one in misses)
    generator = SimpleNamespace(sound_frames=lambda _: 0, generate=lambda *_: (), check=lambda: next(takes))
    assert len(takes_by(generator, 5)) == count
