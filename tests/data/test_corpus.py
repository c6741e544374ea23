from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError, plan
from chois_scene.body import skeleton as sk
from chois_scene.core.constraints import EffectorPose
from chois_scene.core.contacts import PALMS
from chois_scene.core.phases import Phase, phases_of
from chois_scene.core.seating import SEATED_FRAME, TOUCH_FRAME, seating_of, stages_of
from chois_scene.data.captures import read_captures
from chois_scene.data.corpus import Corpus
from chois_scene.data.demonstrations import demonstrate
from chois_scene.geometry.transforms import to_stance
from chois_scene.interaction.denoiser import WINDOW_FRAMES
from chois_scene.interaction.resting import seat_places


@pytest.fixture(scope="module")
def corpus(few_captures):
    return Corpus.read(few_captures)


def drawn(corpus, kind, count):
    """First attempts, before the filter that drops bad ones."""
    rng = np.random.default_rng(0)
    return [clip for _ in range(count) if (clip := corpus.draw(kind, rng))]


@pytest.fixture(scope="module")
def matched(corpus):
    return drawn(corpus, "matched", 45)


def test_only_open_takes_are_read_and_a_corrected_one_replaces_its_original(shared, monkeypatch):
    monkeypatch.setattr("chois_scene.data.captures._read", lambda path, activity: path)
    both = {path.relative_to(shared / "data").as_posix() for path in read_captures(shared / "data")}
    assert all(name.split("/")[1] == "open" for name in both)
    assert "everyday_motion/open/cmu_restored/115_01.npz" in both
    assert "motion/open/cmu/115_01.npz" not in both
    assert shared / "data/motion/open/cmu/115_01.npz" in read_captures(shared / "data/motion/open")


def test_a_folder_with_no_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"clips\.tsv"):
        read_captures(tmp_path)


def test_the_filter_drops_some_first_attempts_and_keeps_many(corpus, matched):
    assert 0.25 < np.mean([not corpus.faults(clip) for clip in matched]) < 1


def test_clips_show_every_hold_take_steps_and_rest_the_object_as_planned(matched):
    handlings = [clip.timeline.handlings for clip in matched]
    assert {one.grasp.hold.name for own in handlings for one in own} == {"carry", "push", "pull"}
    assert set(map(len, handlings)) >= {1, 2}
    for clip in matched:
        for name, planned in clip.timeline.tracks.items():
            resting = ~clip.timeline.holding
            assert_allclose(clip.motion.tracks[name][resting], planned[resting], atol=1e-6)
        assert np.abs(np.diff(clip.motion.foot_contact.astype(int), axis=0)).sum() >= 4


def test_most_frames_keep_their_captured_trunk(corpus):
    clips = [corpus.clip(0, index) for index in range(20)]
    edits = np.concatenate([np.broadcast_to(clip.trunk_edit_m, len(clip.timeline)) for clip in clips])
    assert 0.6 < np.mean(edits < 0.1) < 1


def test_a_heavy_load_is_leaned_against(corpus, room):
    def neck_ahead_m(mass_kg):
        add = [f"box,at=2:2:0,mass={mass_kg}"]
        loaded = plan("carry the box near the sofa", scene=room(sofa=(6.4, 2, 180)), add=add).steps[0].timeline
        on_the_way = slice(*loaded.handlings[0].transit)
        poses = demonstrate(loaded, 1.72, corpus.locomotion, corpus.bending, np.random.default_rng(0)).motion.poses
        return to_stance(poses.stances, poses.joints[:, sk.NECK])[on_the_way, 0].mean()

    assert neck_ahead_m(20.0) < neck_ahead_m(2.0) - 0.04


def test_a_box_is_fitted_to_a_captured_lift_whose_trunk_is_hardly_edited(corpus):
    clips = [clip for clip in drawn(corpus, "lifting", 12) if not corpus.faults(clip)]
    assert len(clips) >= 4
    for clip in clips:
        assert np.ptp(clip.motion.object_poses[:, 2, 3]) > 0.4
        assert np.median(clip.trunk_edit_m) < 0.06


@pytest.mark.parametrize("kind", ["sitting", "lying"])
def test_a_resting_clip_has_the_hips_on_its_seat_and_the_feet_where_the_person_stood(corpus, kind):
    clips = drawn(corpus, kind, 4)
    assert clips
    for clip in clips:
        poses, stages, seating = clip.motion.poses, stages_of(clip.timeline), seating_of(clip.timeline)
        on, rest = stages >= TOUCH_FRAME, stages == seating.way[-1]
        assert_allclose(poses.pelvis[on], seat_places(clip.timeline)[on], atol=0.05)
        steps_m = seating.drawing_in[0] if seating.drawing_in else 0.0  # the feet go after a chair that is drawn in
        feet = poses.joints[on & (stages <= SEATED_FRAME)][:, sk.ANKLES]
        assert_allclose(np.linalg.norm(feet - feet[0], axis=2).max(axis=0), steps_m, atol=0.03)
        assert ((poses.joints[rest, sk.HEAD, 2] < seating.surface_m + 0.3) == (kind == "lying")).all()


def test_someone_who_waits_stirs_on_the_spot(corpus):
    clips = drawn(corpus, "idling", 4)
    assert clips
    for clip in clips:
        joints = clip.motion.poses.joints[phases_of(clip.timeline) == Phase.WAIT][20:-20]
        assert np.ptp(joints[:, sk.HEAD], axis=0).max() > 0.02 and np.ptp(joints[:, sk.ANKLES], axis=0).max() < 0.02


def test_a_clip_shorter_than_a_window_is_dropped(corpus, matched):
    clip = next(one for one in matched if not corpus.faults(one))
    assert corpus.faults(replace(clip, motion=clip.motion[: WINDOW_FRAMES - 1])) == ["too_short"]


def test_a_reach_is_read_where_a_hand_is_far_out(corpus):
    reaches = [(c, one) for c in drawn(corpus, "reaching", 4) for one in c.timeline.constraints(EffectorPose)]
    assert {one.effector for _, one in reaches} == set(PALMS)
    for clip, reach in reaches:
        ahead, _, up = to_stance(clip.timeline.root[reach.frames[0]], reach.world_from_joint[0, :3, 3])
        assert ahead > 0.2 or abs(up - 0.85) > 0.2


def test_stairs_are_read_from_where_the_feet_stood(corpus):
    clips = drawn(corpus, "stairs", 4)
    assert max(np.ptp(clip.timeline.terrain.height(clip.timeline.root)) for clip in clips) > 0.3
    for clip in clips:
        assert (
            np.median(clip.timeline.terrain.above(clip.motion.poses.joints[:, sk.TOES])[clip.motion.foot_contact])
            < 0.08
        )


def test_a_clip_depends_only_on_its_seed_and_index(corpus):
    first, _, again = (corpus.clip(3, index).motion.poses.joints for index in (5, 6, 5))
    assert (first == again).all()


def test_elbows_hold_their_angle_on_what_slides(matched):
    spreads = []
    for clip in matched:
        for one in (one for one in clip.timeline.handlings if not one.grasp.hold.lifts):
            joints = clip.motion.poses.joints[one.moving[0] : one.moving[1]][:75]
            reach_m = np.linalg.norm(joints[:, sk.WRISTS] - joints[:, sk.SHOULDERS], axis=-1)
            spreads.append(reach_m[:, one.grasp.used].std(axis=0).mean())
    assert np.median(spreads) < 0.004
