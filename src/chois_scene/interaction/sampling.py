"""How the model is sampled. This needs no torch, so that a plan can be made without loading it."""

from dataclasses import dataclass

PAPER_TERMS = ("hands", "feet", "floor")
"""The guidance terms that CHOIS was published with."""


@dataclass(frozen=True)
class Sampling:
    steps: int | None = None
    """Of denoising. By default, as many as the model was made for."""
    guidance: tuple[str, ...] = ("seat", "lean", "gaze", "off_hand", "scene", "footholds", *PAPER_TERMS)
    """Names in `guidance.TERMS`."""
    guided_steps: int | None = None
    """Guidance acts in at most so many of the last denoising steps. By default, each term has its own number."""
    history_frames: int = 20
    """Each window is given this much of the motion so far, and is faded in over it."""
    dropped_frames: int = 9
    """A window's end is sampled with no sight of what follows, so the next window does it again.

    Each window then adds 91 frames: a step lasts whole seconds and one frame, and so needs none for that frame alone.
    """
    tries: int = 3
    """The most times that one window is sampled."""
