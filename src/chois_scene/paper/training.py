"""How the published model is trained, as released: its windows, its four loss terms and Adam."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from ..body import skeleton as sk
from ..errors import InputError
from ..progress import Report
from ..training.dataset import GEOMETRY_POINTS
from ..training.distributed import BatchRng
from ..training.job import TrainingJob
from ..training.trainer import TrainerConfig, TrainingModule
from .model.bps import basis_point_set, nearest_vertices
from .model.diffusion import SIGNAL_POWER, STEPS
from .model.layout import Channels, canonical_frame, shown
from .model.network import Network, NetworkConfig, Told
from .model.text import caption_features
from .paired_clips import Clip
from .paired_folder import PairedData
from .task import PAPER_JOINTS, TASK_FRAMES

AS_PUBLISHED = TrainerConfig(batch=64, steps=400_000, checkpoint_steps=2000, ema_every=10)
RATE, DROPOUT = 2e-4, 0.1
LOSS_WEIGHTS = {"channels": 1.0, "contacts": 1.0, "joints": 0.5, "geometry": 1.0}
START_EVERY = 30
"""A window that is shorter than this is left out."""
HANDS, FEET = [*sk.WRISTS, -2, -1], sk.ANKLES + sk.TOES
Cut = tuple[Clip, slice]


def published_module(data: PairedData, start: Network | None, job: TrainingJob, report: Report) -> TrainingModule:
    """It is validated on the first window of each held-out clip."""
    report("Reading the clips", 0, 1)
    training, held_out = cuts_of(data.clips(data.training)), cuts_of(data.clips(data.held_out))
    if not training:
        raise InputError(f"{data.folder} has no clip of a second or more that is not held out.")
    held_out = [(clip, frames) for clip, frames in held_out if frames.start == 0]
    module = PublishedModule(start or new_network(training), training, held_out)
    job.create_folder()
    return module


def cuts_of(clips: Sequence[Clip]) -> list[Cut]:
    starts = ((clip, start) for clip in clips for start in range(0, len(clip) - START_EVERY + 1, START_EVERY))
    return [(clip, slice(start, start + TASK_FRAMES)) for clip, start in starts]


def new_network(cuts: Sequence[Cut]) -> Network:
    network = Network(NetworkConfig())
    ends = torch.stack([torch.stack(_channels(cut, 0.0)[0].aminmax(dim=0)) for cut in cuts])
    low, high = ends[:, 0].amin(dim=0), ends[:, 1].amax(dim=0)
    bounds = Channels.unpack(torch.stack([low, high.maximum(low + 1e-3)]))
    network.scale.set(bounds.position, bounds.joints)
    return network


class PublishedModule(TrainingModule):
    denoiser: Network

    def __init__(self, network: Network, training: Sequence[Cut], held_out: Sequence[Cut]) -> None:
        super().__init__()
        self.denoiser, self.loss_weights = network, dict(LOSS_WEIGHTS)
        self._training, self._held_out = training, held_out
        clips = {clip for clip, _ in (*training, *held_out)}
        self._text = {
            caption: caption_features(caption, network.config.text_width) for caption in {c.caption for c in clips}
        }
        self._vertices = {prop: torch.tensor(prop.vertices.points).float() for prop in {clip.prop for clip in clips}}
        self._nearest = {prop: nearest_vertices(vertices) for prop, vertices in self._vertices.items()}

    def optimisers(self, half: bool) -> list[tuple[torch.optim.Optimizer, float]]:
        return [(torch.optim.Adam(self.parameters(), fused=True), RATE)]

    def forward(self, rng: BatchRng, half: bool, held_out: bool = False) -> dict[str, Tensor]:
        if not (cuts := self._held_out if held_out else self._training):
            return {}
        chosen, shares = rng.choices(torch.ones(len(cuts))).tolist(), rng.uniform(2 + GEOMETRY_POINTS)
        examples = [self._example(cuts[k], own[1], own[2:], rng.device) for k, own in zip(chosen, shares.T)]
        clean, points, offsets, *conditions = map(torch.stack, zip(*examples))
        told, step = Told(*conditions), (shares[0] * STEPS).long().to(rng.device)
        power = clean.new_tensor(SIGNAL_POWER)[step, None, None]
        noisy = power.sqrt() * clean + (1 - power).sqrt() * rng.normal_like(clean)
        with torch.autocast(rng.device.type, torch.bfloat16, enabled=half):
            predicted = self.denoiser(noisy, step, told, partial(rng.dropout, rate=0.0 if held_out else DROPOUT))
        return loss_terms(self.denoiser, predicted, clean, told.valid, points, offsets)

    def _example(self, cut: Cut, moment: Tensor, picks: Tensor, device: torch.device) -> tuple[Tensor, ...]:
        """The scaled window, points for the geometry loss, bone offsets, and then what the model is told."""
        clip, (window, reference) = cut[0], _channels(cut, float(moment))
        clean = pad(self.denoiser.scale(window.to(device)), (0, 0, 0, TASK_FRAMES - len(window)))
        turn, nearest = clean.new_tensor(reference), self._nearest[clip.prop]
        return (
            clean,
            nearest[(picks * len(nearest)).long()].to(device) @ turn.T,
            clean.new_tensor(clip.skeleton.offsets[PAPER_JOINTS]),
            shown(clean, len(window)),
            torch.arange(TASK_FRAMES, device=device) < len(window),
            basis_point_set(self._vertices[clip.prop].to(device) @ turn.T),
            self._text[clip.caption].to(device),
        )


def loss_terms(
    network: Network, predicted: Tensor, clean: Tensor, valid: Tensor, points: Tensor, offsets: Tensor
) -> dict[str, Tensor]:
    """Mean absolute errors. Padded frames add nothing, but count in the mean."""

    def mean(errors: Tensor) -> Tensor:
        return (errors.abs().flatten(2).mean(dim=2) * valid).mean()

    guess, truth = (Channels.unpack(network.scale.undo(one)) for one in (predicted, clean))
    joints = guess.posed_joints(offsets[:, None]) - truth.joints
    return {
        "channels": mean(predicted - clean),
        "contacts": mean(guess.contacts - truth.contacts),
        "joints": mean(joints[:, :, HANDS]) + mean(joints[:, :, FEET]),
        "geometry": mean((guess.turn - truth.turn) @ points.mT[:, None] + (guess.position - truth.position)[..., None]),
    }


def _channels(cut: Cut, moment: float) -> tuple[Float[Tensor, "frames channels"], Float[np.ndarray, "3 3"]]:
    """A window before scaling, and the object's canonical rotation at a share of the way through it."""
    clip, frames = cut
    poses, object_poses = clip.poses(frames), clip.centred_poses(frames)
    frame, reference = canonical_frame(poses, clip.centring), object_poses[int(moment * len(poses)), :3, :3]
    return Channels.of(poses, object_poses, clip.touches[frames], frame, reference).pack(), frame[:3, :3] @ reference
