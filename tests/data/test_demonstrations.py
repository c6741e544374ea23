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


@pytest.fixture(scope="module")
def unfiltered(corpus):
    """The generator's first attempts, with the filter that drops bad ones switched off."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("chois_scene.data.corpus.LIMITS", {})
        return [corpus.demonstration(0, index) for index in range(30)]


def missed_limits(timeline, motion):
    measures = body_measures(motion.poses)
    for entity in timeline.entities.values():
        measures |= object_measures(motion, entity.shape)
    return failures(measures, FINAL_LIMITS)


def test_most_first_attempts_keep_the_final_limits(unfiltered):
    assert sum(not missed_limits(*one) for one in unfiltered) >= 20


def test_an_attempt_that_misses_a_limit_is_replaced(corpus, unfiltered):
    index = next(index for index, one in enumerate(unfiltered) if missed_limits(*one))
    assert missed_limits(*corpus.demonstration(0, index)) == []


def test_demonstrations_show_every_hold_take_steps_and_rest_the_object_as_planned(unfiltered):
    handlings = [timeline.handlings for timeline, _ in unfiltered]
    assert {one.grasp.hold.name for own in handlings for one in own} == {"carry", "push", "pull"}
    assert set(map(len, handlings)) >= {1, 2}
    assert any(one.caption.startswith("turn") for own in handlings for one in own)
    for timeline, motion in unfiltered:
        for name, planned in timeline.tracks.items():
            assert_allclose(motion.tracks[name][[0, -1]], planned[[0, -1]], atol=1e-6)
        assert np.abs(np.diff(motion.foot_contact.astype(int), axis=0)).sum() >= 4


def test_a_demonstration_depends_only_on_its_seed_and_index(corpus):
    first, _, again = (corpus.demonstration(3, index)[1].poses.joints for index in (5, 6, 5))
    assert (first == again).all()
