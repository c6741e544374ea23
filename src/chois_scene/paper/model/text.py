"""Captions as CLIP's features."""

import os
from functools import lru_cache
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from ...errors import InputError
from ...paths import user_path
from .requirements import check_clip_installed

VARIABLE, HUB_NAME = "CHOIS_SCENE_CLIP", "openai/clip-vit-base-patch32"
MOST_TOKENS = 32


def caption_features(caption: str, width: int) -> Float[Tensor, "width"]:
    """From the folder or hub name in `CHOIS_SCENE_CLIP`, or else from the hub's ViT-B/32."""
    source = os.environ.get(VARIABLE) or HUB_NAME
    features = _features(caption, source)
    if len(features) != width:
        raise InputError(
            f"{source} gives {len(features)} numbers for a caption, and the model needs ViT-B/32's {width}."
        )
    return features


@lru_cache(maxsize=4096)
@torch.no_grad()
def _features(caption: str, source: str) -> Tensor:
    tokeniser, encoder = _clip(source)
    tokens = tokeniser(caption, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
    return encoder(input_ids=tokens["input_ids"]).text_embeds[0].float()


@lru_cache(maxsize=1)
def _clip(source: str) -> tuple[Any, Any]:
    check_clip_installed()
    from transformers import CLIPTextModelWithProjection, CLIPTokenizer, logging

    logging.set_verbosity_error()  # or it lists every weight of the image tower as unused
    logging.disable_progress_bar()
    place = str(user_path(source))
    try:
        loaded: Any = CLIPTextModelWithProjection.from_pretrained(place, output_loading_info=True)
        encoder, found = loaded
        if found["missing_keys"]:
            raise ValueError(f"it has no {min(found['missing_keys'])}")
        return CLIPTokenizer.from_pretrained(place), encoder.eval()
    except Exception as error:  # the hub's client, the unpickler and safetensors each raise their own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load CLIP from {source} ({cause}). Download huggingface.co/{HUB_NAME}, "
            f"and set {VARIABLE} to its folder."
        ) from error
