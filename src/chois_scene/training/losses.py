"""The training loss: the paper's two terms, and those that make a small model step cleanly."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from ..body import skeleton as sk
from ..body.body import bundled_body
from ..interaction.denoiser import WINDOW_FRAMES, Denoiser
from ..interaction.diffusion import signal_and_noise
from ..interaction.features import Features
from .dataset import Batch
from .distributed import BatchRng

LOSS_WEIGHTS = {
    "features": 1.0,
    "geometry": 6.0,
    "joints": 3.0,
    "palms": 4.0,
    "twist": 3.0,
    "flexion": 1.0,
    "velocity": 25.0,
    "acceleration": 30.0,
    "planted": 25.0,
}
"""Each term is a mean absolute error: of standardised features, or in metres, radians and frames."""
HISTORY_NOISE = 0.12
"""Known frames are blurred by up to this many standard deviations, or errors would add up along a chain."""


def loss_terms(
    denoiser: Denoiser, batch: Batch, rng: BatchRng, half: bool, from_first_frame: bool
) -> dict[str, Tensor]:
    """The unweighted terms for one batch. With `from_first_frame`, most windows know one frame, as in the paper."""
    clean = denoiser.features(batch.features)
    level, blur, draw, length = rng.uniform(4).to(clean.device)
    noise = rng.normal_like(clean)
    signal, spread = (part[:, None, None] for part in signal_and_noise(level))
    usual = torch.ones_like(length) if from_first_frame else 1 + 28 * length
    history = torch.where(draw < 0.2, 0, torch.where(draw < 0.8, usual, 1 + 100 * length).long())
    known = torch.arange(WINDOW_FRAMES, device=clean.device) < history[:, None]
    blurred = clean + HISTORY_NOISE * blur[:, None, None] * noise
    noisy = torch.where(known[..., None], blurred, signal * clean + spread * noise)
    with torch.autocast(clean.device.type, torch.bfloat16, enabled=half):
        predicted = denoiser(noisy, level, known, batch.conditions)

    guess, truth = Features.unpack(denoiser.features.undo(predicted)), Features.unpack(batch.features)
    return {
        "features": (predicted - clean).abs().mean(),
        "geometry": geometry_loss(guess, truth, batch.points),
        **_kinematic_terms(guess, truth, batch),
    }


def geometry_loss(guess: Features, truth: Features, points: Float[Tensor, "batch points 3"]) -> Tensor:
    """The paper's object geometry loss: points of the object under the predicted pose, against the true pose."""
    turned = ((guess.object_tilt - truth.object_tilt).flatten(1, 2) @ points.mT).unflatten(1, (-1, 3))
    return (turned + (guess.object_shift - truth.object_shift)[..., None]).abs().mean()


def _kinematic_terms(guess: Features, truth: Features, batch: Batch) -> dict[str, Tensor]:
    skeleton = bundled_body().skeleton
    scale = (batch.height_m / skeleton.height_m)[:, None, None, None]
    (joints, palms), (true_joints, true_palms) = (part.joints_and_palms(skeleton, scale) for part in (guess, truth))
    x, y, z = (joints - true_joints).unbind(-1)
    cos, sin = batch.heading.cos()[..., None], batch.heading.sin()[..., None]
    error = torch.stack([cos * x - sin * y, sin * x + cos * y, z], dim=-1)  # in the world's axes
    velocity = error.diff(dim=1)
    planted = (truth.foot_contact[:, 1:] * truth.foot_contact[:, :-1]).repeat(1, 1, 2)
    grip = (palms - guess.object_shift[..., None, :]) - (true_palms - truth.object_shift[..., None, :])
    return {
        "joints": error.abs().mean(),
        "palms": (grip.abs() * truth.hand_contact[..., None]).mean(),
        "twist": (_twist(joints) - _twist(true_joints)).abs().mean(),
        "flexion": (_flexion(joints) - _flexion(true_joints)).abs().mean(),
        "velocity": velocity.abs().mean(),
        "acceleration": velocity.diff(dim=1).abs().mean(),
        "planted": (velocity[:, :, sk.ANKLES + sk.TOES].abs() * planted[..., None]).mean(),
    }


def _twist(joints: Float[Tensor, "*frames 22 3"]) -> Float[Tensor, "*frames 3"]:
    """The line of the shoulders less that of the hips. Its swing moves joints too little for the other terms to see."""
    shoulders, hips = (joints[..., left, :] - joints[..., right, :] for left, right in (sk.SHOULDERS, sk.HIPS))
    return normalize(shoulders, dim=-1) - normalize(hips, dim=-1)


def _flexion(joints: Float[Tensor, "*frames 22 3"]) -> Float[Tensor, "*frames 4"]:
    """Of the elbows and knees, in about radians. Near straight, that too hardly moves a joint."""
    roots, middles, ends = sk.SHOULDERS + sk.HIPS, sk.ELBOWS + sk.KNEES, sk.WRISTS + sk.ANKLES
    upper, lower = (
        normalize(joints[..., b, :] - joints[..., a, :], dim=-1) for a, b in ((roots, middles), (middles, ends))
    )
    return (upper - lower).norm(dim=-1)
