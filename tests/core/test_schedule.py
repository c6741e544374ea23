import numpy as np
from numpy.testing import assert_allclose

from chois_scene.core.constraints import interpolate


def test_the_schedule_passes_through_every_waypoint(lamp_step, lamp_timeline):
    assert_allclose(lamp_timeline.object[::30], lamp_step.waypoints.object, atol=1e-9)
    assert_allclose(lamp_timeline.person[::30], lamp_step.waypoints.person, atol=1e-9)


def test_a_stop_does_not_overshoot():
    track = interpolate(np.array([[0.0], [1.0], [2.0], [2.0]]))[:, 0]
    assert (np.diff(track) >= 0).all()
    assert (track[60:] == 2).all()
