import numpy as np
import pytest

from chois_scene.body.skeleton import TOES
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.evaluation.results import open_job
from chois_scene.evaluation.scoring import score
from chois_scene.io.runs.folders import read_folders
from chois_scene.io.runs.replay import load_replay
from chois_scene.viewer.playback import Playback
from chois_scene.viewer.player import Player
from chois_scene.viewer.server import ANY_PORT, serving


@pytest.fixture(scope="module")
def climbed(make_run):
    return make_run("go upstairs, then wait 2 seconds", "house", start=(10.1, 0.6))


@pytest.fixture(scope="module")
def replay(climbed):
    return load_replay(climbed.folder)


def test_a_foot_is_planted_on_every_tread_and_the_next_step_is_upstairs(climbed, replay):
    heights = replay.poses.joints[:, TOES, 2] - replay.poses.skeleton.toe_height_m
    treads = heights[climbed.motion.foot_contact] / (2.6 / 15)
    assert climbed.passed and set(treads.round()) == set(range(16))
    assert np.percentile(np.abs(treads - treads.round()), 95) < 0.15
    assert heights[-1] == pytest.approx(2.6, abs=0.02)


def test_a_report_measures_the_feet_against_the_stairs(climbed, replay):
    (job,) = read_folders([climbed.folder])[0].jobs
    measures = score(open_job(job, replay.scene, []))[0]
    assert "foot_sunk_cm" in measures and not failures(measures, FINAL_LIMITS)


def test_the_viewer_shows_the_storey_that_the_person_is_on(replay):
    with serving(ANY_PORT) as server:
        player, floors = Player(server), []
        player.play(Playback.of(replay))
        for frame in (len(replay.poses) - 1, 0):
            player.go_to(frame)
            player.tick(0.0)
            offset = server.scene.get_handle_by_name("/world").position
            floors.append(player.view.picked(np.array([5.0, 3.0, 9.0]) + offset, np.array([0.0, 0.0, -1.0]))[1][2])
    assert floors == pytest.approx([2.6, 0.0], abs=1e-3)
