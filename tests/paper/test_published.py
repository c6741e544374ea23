from dataclasses import replace

import numpy as np
import pytest
import torch

from chois_scene import InputError
from chois_scene.core.motion import Motion
from chois_scene.geometry.transforms import Z, about, rigid, transform
from chois_scene.interaction.sampling import Sampling
from chois_scene.paper.model import diffusion
from chois_scene.paper.model.bps import basis, basis_point_set
from chois_scene.paper.model.chaining import sample_chain
from chois_scene.paper.model.guidance import Guidance
from chois_scene.paper.model.layout import Channels, MinMax, canonical_frame
from chois_scene.paper.model.loading import load_model
from chois_scene.paper.model.text import caption_features
from chois_scene.paper.task import PAPER_JOINTS, paper_joints
from chois_scene.paper.training import loss_terms
from chois_scene.progress import silent


@pytest.fixture(scope="module")
def window(real_clips):
    return real_clips["sub2_woodchair_007"].window(40)


def encoded(task, motion):
    frame, contacts = canonical_frame(motion.poses, task.trans2joint), np.pad(motion.hand_contact, ((0, 0), (0, 2)))
    return Channels.of(motion.poses, motion.object_poses, contacts, frame, np.eye(3)), frame


def elsewhere(motion, move):
    rotations = motion.poses.rotations.copy()
    rotations[:, 0] = move[:3, :3] @ rotations[:, 0]
    poses = replace(motion.poses, pelvis=transform(move, motion.poses.pelvis), rotations=rotations)
    return replace(motion, poses=poses).with_object_poses(move @ motion.object_poses)


def test_a_window_begins_facing_minus_y_with_its_translation_at_the_origin(window):
    task, motion = window
    channels, frame = encoded(task, motion)
    assert channels.pack().shape == (120, 220)
    assert channels.joints[0, 0].tolist() == pytest.approx([0, -0.38, motion.poses.pelvis[0, 2]], abs=1e-6)
    left = channels.rotations[0, 0, :, 0]
    assert left[1] == pytest.approx(0, abs=1e-6) and left[0] > 0.9
    rows = (frame[:3, :3] @ motion.poses.global_rotations[5, 3])[:2].ravel()
    assert channels.pack()[5, 84 + 18 : 84 + 24].tolist() == pytest.approx(rows, abs=1e-6)


def test_channels_decode_to_the_motion(window):
    task, motion = window
    channels, frame = encoded(task, motion)
    offsets = torch.tensor(task.skeleton.offsets[PAPER_JOINTS]).float()
    torch.testing.assert_close(channels.posed_joints(offsets), channels.joints, atol=1e-5, rtol=0)
    again = Channels.unpack(channels.pack()).motion(task.skeleton, frame, np.eye(3))
    np.testing.assert_allclose(paper_joints(again.poses), paper_joints(motion.poses), atol=1e-5)
    np.testing.assert_allclose(again.object_poses, motion.object_poses, atol=1e-5)


def test_the_basis_fills_the_unit_ball_and_points_to_the_nearest_vertex():
    radii = basis().norm(dim=1)
    assert radii.max() < 1 and (radii < 0.5 ** (1 / 3)).float().mean() == pytest.approx(0.5, abs=0.05)
    ends = torch.tensor([[0.3, 0, 0], [-0.3, 0, 0]])
    torch.testing.assert_close(basis() + basis_point_set(ends), basis()[:, :1].sign() * ends[0])


@pytest.mark.parametrize("term", ["hands", "feet", "floor"])
def test_each_guidance_term_lowers_its_own_error(window, term):
    task, motion = window
    channels = encoded(task, motion)[0]
    clean = replace(channels, position=channels.position - torch.tensor([0, 0.1, 0.05])).pack()
    offsets, vertices = (
        torch.tensor(one).float() for one in (task.skeleton.offsets[PAPER_JOINTS], task.vertices.points)
    )
    guide = Guidance(MinMax(), offsets, vertices, [term])
    before, after = (guide.errors(Channels.unpack(one))[term] for one in (clean, guide(clean, 1e-8)))
    assert after < before
    assert torch.equal(replace(guide, terms=[])(clean, 1e-6), clean)


def test_a_shorter_schedule_keeps_the_guided_steps():
    assert diffusion.timesteps(1000) == list(range(999, -1, -1))
    assert diffusion.timesteps(13) == [999, 504, *range(10, -1, -1)]
    with pytest.raises(InputError, match="12 to 1000"):
        diffusion.timesteps(5)


def test_windows_are_chained_through_their_waypoints_wherever_they_are(window, imported, monkeypatch):
    """A network that glides from its first frame to its last waypoint stands in for a trained one."""
    network, (task, motion), seen = load_model(imported[1]).denoiser, window, []

    def gliding(noisy, step, told):
        seen.append(noisy[0, :10].clone())
        made = Channels.unpack(network.scale.undo(told.motion[0, :1].repeat(120, 1)))
        way = torch.linspace(0, 1, 120)[:, None] * (network.scale.undo(told.motion[0, -1])[:3] - made.position[0])
        return network.scale(replace(made, position=made.position + way, joints=made.joints + way[:, None]).pack())[
            None
        ]

    monkeypatch.setattr(network, "forward", gliding)
    first = elsewhere(Motion.of(task.first, motion[:1].tracks), rigid(about(Z, 2.0), np.array([30.0, -7, 0])))
    track = first.object_poses[0, :3, 3] + np.linspace([0, 0, 0], [2.0, 1, 0.2], 340)
    made = sample_chain(network, task, first, track, torch.Generator().manual_seed(0), Sampling(12, ()), silent)
    assert len(seen) == 3 * 12
    np.testing.assert_allclose(made.object_poses[:, :3, 3], track, atol=1e-4)
    np.testing.assert_allclose(made.poses.joints, first.poses.joints + (track - track[0])[:, None], atol=1e-4)
    assert torch.equal(seen[13], seen[23]) and not torch.equal(seen[1], seen[2])


def test_a_reference_rotation_turns_the_shape_and_the_first_frame(window, imported, monkeypatch):
    network, (task, motion), turn, seen = load_model(imported[1]).denoiser, window, about(Z, 1.0), []
    monkeypatch.setattr(network, "forward", lambda noisy, step, told: seen.append(told) or told.motion[:, [0] * 120])
    track = motion.object_poses[:, :3, 3]
    for one in (task, replace(task, reference=turn)):
        made = sample_chain(network, one, motion[:1], track, torch.Generator(), Sampling(12, ()), silent)
        np.testing.assert_allclose(made.object_poses[-1], motion.object_poses[0], atol=1e-5)
    np.testing.assert_allclose(Channels.unpack(seen[-1].motion[0, 0]).turn, turn.T, atol=1e-6)
    assert not torch.allclose(seen[0].bps, seen[-1].bps, atol=0.01)


def test_padded_frames_add_no_loss_but_count_in_the_mean(window, imported):
    network, (task, motion) = load_model(imported[1]).denoiser, window
    channels = encoded(task, motion)[0]
    clean, shifted = (
        network.scale(replace(channels, position=channels.position + shift).pack())[None] for shift in (0, 0.2)
    )
    given = torch.randn(1, 100, 3), torch.tensor(task.skeleton.offsets[PAPER_JOINTS]).float()[None]
    terms = loss_terms(network, shifted, clean, torch.arange(120)[None] < 30, *given)
    expected = {"channels": (shifted - clean).abs().mean().item() / 4, "contacts": 0, "joints": 0, "geometry": 0.05}
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(expected, abs=1e-5)


def test_a_caption_is_cut_to_32_tokens_with_its_markers():
    same, longer, other = (caption_features(text, 24) for text in ("a " * 30, "a " * 30 + "b", "a " * 29 + "b"))
    assert torch.equal(same, longer) and not torch.equal(same, other)


def test_a_wrong_or_missing_clip_is_explained(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"gives 24 numbers.*512"):
        caption_features("lift", 512)
    monkeypatch.setenv("CHOIS_SCENE_CLIP", str(tmp_path))
    with pytest.raises(InputError, match="set CHOIS_SCENE_CLIP to its folder"):
        caption_features("lift", 24)
