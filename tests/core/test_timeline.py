from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import PchipInterpolator

from chois_scene import plan
from chois_scene.core.constraints import EntityPath, RootPath, interpolate


def test_the_tracks_pass_through_every_waypoint(lamp_timeline):
    roots, paths = lamp_timeline.constraints(RootPath), lamp_timeline.constraints(EntityPath)
    assert (len(roots), len(paths)) == (1, 3)
    for root in roots:
        assert_allclose(lamp_timeline.root[root.frames], root.stances, atol=1e-9)
    for path in paths:
        assert_allclose(lamp_timeline.paths["lamp"][path.frames], path.poses, atol=1e-9)


def test_a_stop_does_not_overshoot():
    track = interpolate(30 * np.arange(4), np.array([[0.0], [1.0], [2.0], [2.0]]), np.arange(91))[:, 0]
    assert (np.diff(track) >= 0).all()
    assert (track[60:] == 2).all()


def test_a_contact_that_segments_hand_on_is_one_contact(lamp_timeline):
    walk, pick, transport, place = lamp_timeline.segments
    assert [len(one.contacts) for one in (pick, transport, place)] == [2, 2, 2]
    first, last = pick.first_frame + pick.contacts[0].first, place.first_frame + place.contacts[0].last
    left, right = lamp_timeline.contacts
    for one in (left, right):
        assert (one.first - one.reach_frames, one.first) == (walk.events.reach, first)
        assert (one.last, one.last + one.withdraw_frames) == (last, walk.events.hands_free)
    assert np.flatnonzero(lamp_timeline.holding).tolist() == list(range(first, last + 1))


def test_letting_go_or_another_target_ends_a_contact(lamp_timeline):
    walk, pick, transport, place = lamp_timeline.segments
    assert len(lamp_timeline.with_segments([walk, pick, transport, place] * 2).contacts) == 4
    elsewhere = replace(transport, contacts=tuple(replace(one, target="box") for one in transport.contacts))
    targets = [one.target for one in lamp_timeline.with_segments([walk, pick, elsewhere]).contacts]
    assert sorted(targets) == ["box", "box", "lamp", "lamp"]


def test_a_walk_has_no_entity(room):
    timeline = plan("walk to the sofa", scene=room(sofa=(6.4, 2, 180)), start=(3, 2)).steps[0].timeline
    assert (timeline.entities, timeline.paths, timeline.contacts, timeline.handlings) == ({}, {}, [], [])


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_track_is_the_pchip_that_starts_and_ends_at_rest(count):
    rng = np.random.default_rng(0)
    knots, rows = rng.integers(1, 40, count).cumsum(), rng.normal(size=(count, 3)).round()
    frames = np.arange(-5, knots[-1] + 5)
    padded = PchipInterpolator(np.r_[knots[0] - 30, knots, knots[-1] + 30], np.vstack([rows[0], rows, rows[-1]]))
    assert interpolate(knots, rows, frames) == pytest.approx(padded(frames.clip(knots[0], knots[-1])), abs=1e-12)
