import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from chois_scene.core.constraints import RootPath
from chois_scene.core.timeline import Segment, Timeline
from chois_scene.core.world import WorldState
from chois_scene.geometry.transforms import to_stance


def walk_on(state):
    return Segment("walk", (RootPath.through(state.stance + np.outer([0, 0.5, 1], [1, 0, 0.7])),))


def test_the_state_after_a_step_has_its_ends_and_remembers_what_else_was_moved(lamp_timeline):
    before = WorldState(poses={"box": np.ones(4), "lamp": np.zeros(4)})
    state = before.after(lamp_timeline)
    assert_array_equal(state.stance, lamp_timeline.root[-1])
    assert_array_equal(state.poses["lamp"], lamp_timeline.paths["lamp"][-1])
    assert_array_equal(state.poses["box"], before.poses["box"])
    assert state.held == ()
    assert state.keeping_hold(walk_on(state)).contacts == ()


def test_what_is_not_put_down_stays_in_hand_on_a_walk(lamp_timeline):
    state = WorldState().after(lamp_timeline.with_segments(lamp_timeline.segments[:3]))
    walk = Timeline((state.keeping_hold(walk_on(state)),))
    later = state.after(walk)
    assert [one.entity for one in (*state.held, *later.held)] == ["lamp", "lamp"]
    assert walk.hand_contact.all()
    was, now = (to_stance(np.array(one.stance), one.poses["lamp"][:3]) for one in (state, later))
    assert_allclose(now, was, atol=1e-9)
    assert_allclose(later.poses["lamp"][3] - state.poses["lamp"][3], 0.7)
