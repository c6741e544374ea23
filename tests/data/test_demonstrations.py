import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.checks.measures import body_measures, object_measures
from chois_scene.data.captures import read_clips
from chois_scene.data.corpus import Corpus


@pytest.fixture(scope="module")
def corpus(shared):
    return Corpus(shared / "data/motion")


def test_only_the_open_clips_are_read(shared):
    assert {clip.source for clip in read_clips(shared / "data/motion/open")} == {"o3de", "accad", "cmu"}


def test_demonstrations_show_every_hold_and_keep_the_final_limits(corpus):
    shown = [corpus.demonstration(0, index) for index in range(30)]
    assert {one.hold.name for schedule, _ in shown for one in schedule.handlings} == {"carry", "push", "pull"}
    assert {len(schedule.handlings) for schedule, _ in shown} >= {1, 2}
    assert any(one.caption.startswith("turn") for schedule, _ in shown for one in schedule.handlings)
    for schedule, motion in shown:
        assert failures(body_measures(motion.poses) | object_measures(motion, schedule.shape), FINAL_LIMITS) == []
        assert_allclose(motion.object_poses[[0, -1]], schedule.object_poses[[0, -1]], atol=1e-6)
        assert np.abs(np.diff(motion.foot_contact.astype(int), axis=0)).sum() >= 4


def test_a_demonstration_depends_only_on_its_seed_and_index(corpus):
    first, _, again = (corpus.demonstration(3, index)[1].poses.joints for index in (5, 6, 5))
    assert (first == again).all()
