"""SigLIP, which puts pictures and captions in one space. torch loads only for what is not in the cache."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import MissingExtraError
from ...geometry.transforms import unit
from ...paths import replacing, user_path
from .views import Views

HUB_NAME, VARIABLE = "google/siglip-base-patch16-224", "CHOIS_SCENE_SIGLIP"
FORMAT = 1
"""Of the cache. It is part of every key, so another format never meets these files."""
TOKENS = 64
"""SigLIP was trained on captions padded to this length, and reads shorter ones wrongly."""
WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"
"""How SentencePiece marks the first token of a word."""


def chosen_encoder() -> "Encoder":
    """Of the folder or hub name in `CHOIS_SCENE_SIGLIP`, or else of the hub's base model."""
    if find_spec("transformers") is None:
        raise MissingExtraError.of("--recognise", "recognise")
    return _encoder(os.environ.get(VARIABLE) or HUB_NAME)


class Encoder:
    """Its vectors are of unit length."""

    def __init__(self, source: str) -> None:
        self._folder = user_path(source) if os.path.isdir(user_path(source)) else None  # noqa: PTH112 (never raises)
        self._source = str(self._folder.absolute()) if self._folder else source
        weights = sorted(self._folder.glob("*.safetensors")) if self._folder else []
        with self._explained():  # new weights in a folder get new keys in the cache
            self._key = [self._source, *([file.stat().st_size, file.stat().st_mtime_ns] for file in weights)]

    @cache  # noqa: B019 (an encoder lasts as long as the process anyway)
    def caption(self, text: str) -> Float[Array, "width"]:
        return _remembered([self._key, text], lambda: self._of_caption(text))

    def picture(self, views: Views, number: int) -> Float[Array, "width"]:
        return _remembered([self._key, views.key, number], lambda: self._of_picture(views, number))

    def is_english(self, word: str) -> bool:
        """Whether a word is common enough in English text to be a token of its own, as "guitar" is and "Stuhl" not."""
        return len(word) > 2 and self._tokeniser.token_to_id(WORD_START + word) is not None

    def _of_caption(self, text: str) -> Float[Array, "width"]:
        return _pooled(self._model.text_model, np.array(self._tokeniser.encode(text).ids))

    def _of_picture(self, views: Views, number: int) -> Float[Array, "width"]:
        picture = views.picture(number).resize((self._model.config.vision_config.image_size,) * 2)
        return _pooled(self._model.vision_model, np.asarray(picture, np.float32).transpose(2, 0, 1) / 127.5 - 1)

    @cached_property
    def _tokeniser(self) -> Any:
        """Read directly, since transformers' own class for it needs SentencePiece, and takes seconds to import."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tokenizers import Tokenizer

        with self._explained():
            name = "tokenizer.json"
            file = self._folder / name if self._folder else try_to_load_from_cache(self._source, name)
            found = self._folder or isinstance(file, str)
            tokeniser = Tokenizer.from_file(str(file if found else hf_hub_download(self._source, name)))
            tokeniser.enable_truncation(TOKENS)
            tokeniser.enable_padding(length=TOKENS, pad_id=tokeniser.token_to_id("</s>"), pad_token="</s>")
            return tokeniser

    @cached_property
    def _model(self) -> Any:
        from transformers import SiglipModel, logging

        logging.set_verbosity_error()  # or it remarks on token ids that SigLIP does not use
        logging.disable_progress_bar()
        with self._explained():
            loaded: Any = SiglipModel.from_pretrained(self._source, output_loading_info=True, use_safetensors=True)
            model, found = loaded
            if found["missing_keys"]:
                raise ValueError(f"it has no {min(found['missing_keys'])}")
            return model.float().eval()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub's client, the tokeniser and safetensors each raise their own
            cause = str(error).strip().partition("\n")[0]
            raise MissingExtraError(
                f"--recognise cannot load SigLIP from {self._source} ({cause}). Download huggingface.co/{HUB_NAME}, "
                f"and set {VARIABLE} to its folder; or name things with `scene --export labels.csv` and --labels."
            ) from error


_encoder = cache(Encoder)


def _pooled(tower: Any, values: Array) -> Float[Array, "width"]:
    import torch

    with torch.inference_mode():
        return unit(tower(torch.from_numpy(values)[None]).pooler_output[0].numpy())


def _remembered(key: Any, compute: Callable[[], Float[Array, "width"]]) -> Float[Array, "width"]:
    """The unit vector that is stored on disk under a key of JSON values, or else computed and stored.

    A cache that cannot be read or written only costs time.
    """
    folder = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "chois-scene" / "recognition"
    path = folder / f"{hashlib.sha256(json.dumps([FORMAT, key]).encode()).hexdigest()}.f32"
    with suppress(OSError, ValueError), np.errstate(all="ignore"):
        stored = np.frombuffer(path.read_bytes(), "<f4")
        if abs(np.linalg.norm(stored) - 1) < 1e-5:  # a damaged file is not of unit length
            return stored
    vector = compute().astype("<f4")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(vector.tobytes())
    return vector
