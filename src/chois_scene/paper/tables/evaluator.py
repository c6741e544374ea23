"""The text-motion evaluator of Guo et al. (2022), which the release retrained for FID and R-precision."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from jaxtyping import Float
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import one_hot

from ...errors import InputError, check_format

FORMAT, KEY = 1, "chois_scene_evaluator"
KEYWORD_CLASSES = ("location", "body", "object", "action", "manner")
WORD_CLASSES = ("VERB", "NOUN", "DET", "ADP", "NUM", "AUX", "PRON", "ADJ", "ADV", *KEYWORD_CLASSES, "OTHER")
MOST_WORDS, SLOPE = 30, 0.2
MARKS = ("sos", "eos", "unk")
"""The words that begin and end a caption, and that stand for an unknown one."""
State = dict[str, Tensor]


class _Reader(nn.Module):
    """From a sequence to one vector. The names are those of the official weights."""

    def __init__(self, state: State) -> None:
        super().__init__()
        (width, given), out = state["input_emb.weight"].shape, len(state["output_net.3.weight"])
        self.pos_emb = nn.Linear(len(WORD_CLASSES), given) if "pos_emb.weight" in state else nn.Identity()
        self.input_emb, self.gru = nn.Linear(given, width), nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.hidden = nn.Parameter(torch.zeros(2, 1, width))
        self.output_net = nn.Sequential(
            nn.Linear(2 * width, width), nn.LayerNorm(width), nn.LeakyReLU(SLOPE), nn.Linear(width, out)
        )
        self.load_state_dict(state)

    def forward(self, sequence: Float[Tensor, "steps given"]) -> Float[Tensor, "out"]:
        return self.output_net(self.gru(self.input_emb(sequence)[None], self.hidden)[1].flatten())


class _Movements(nn.Module):
    def __init__(self, state: State) -> None:
        super().__init__()
        (hidden, given, _), out = state["main.0.weight"].shape, len(state["main.3.weight"])
        first, second = nn.Conv1d(given, hidden, 4, 2, 1), nn.Conv1d(hidden, out, 4, 2, 1)
        self.main = nn.Sequential(first, nn.Identity(), nn.LeakyReLU(SLOPE), second, nn.LeakyReLU(SLOPE))
        self.out_net = nn.Linear(out, out)
        self.load_state_dict(state)

    def forward(self, frames: Float[Tensor, "frames given"]) -> Float[Tensor, "steps out"]:
        return self.out_net(self.main(frames.T).T)


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    """One for each row of the vectors."""
    keywords: dict[str, str]
    """The class of each word that is on one of the five lists."""
    absent: list[str] | None = None
    """The words that were looked for, and that GloVe lacks. None if `words` has all of GloVe's."""

    def left_out(self, words: Iterable[str]) -> list[str]:
        """Those that the import did not keep. They are read as unknown, though GloVe may have them."""
        return [] if self.absent is None else sorted(set(words).difference(self.words, self.absent))


def words_in(tokens: str) -> list[str]:
    return [token.rpartition("/")[0] for token in tokens.split()[:MOST_WORDS]]


class Evaluator:
    """`tensors` has the three encoders' weights under their names, `mean` and `spread`, and perhaps `vectors`."""

    def __init__(self, tensors: State, vocabulary: Vocabulary | None) -> None:
        def part(name: str) -> State:
            return {key.partition(".")[2]: value for key, value in tensors.items() if key.startswith(f"{name}.")}

        self._tensors, self.vocabulary = tensors, vocabulary
        self._movements = _Movements(part("movement_encoder"))
        self._motions, self._texts = _Reader(part("motion_encoder")), _Reader(part("text_encoder"))

    @torch.no_grad()
    def of_motion(self, joints: Float[Tensor, "frames 24 3"]) -> Float[Tensor, "width"]:
        """`joints` are in the canonical frame."""
        return self._motions(self._movements((joints.flatten(1) - self._tensors["mean"]) / self._tensors["spread"]))

    @torch.no_grad()
    def of_text(self, tokens: str) -> Float[Tensor, "width"]:
        """`tokens` are as in "lift/VERB the/DET box/NOUN"."""
        assert self.vocabulary
        words, rows, classes = self.vocabulary.words, [], []
        for token in ["sos/OTHER", *tokens.split()[:MOST_WORDS], "eos/OTHER"]:
            word, _, kind = token.rpartition("/")
            word, kind = (word, self.vocabulary.keywords.get(word, kind)) if word in words else ("unk", "OTHER")
            rows.append(words.index(word))
            classes.append(WORD_CLASSES.index(kind if kind in WORD_CLASSES else "OTHER"))
        marks = one_hot(torch.tensor(classes), len(WORD_CLASSES)).float()
        return self._texts(self._tensors["vectors"][rows] + self._texts.pos_emb(marks))

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "vocabulary": self.vocabulary and vars(self.vocabulary)}
        return save({name: value.contiguous() for name, value in self._tensors.items()}, {KEY: json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> "Evaluator":
        try:
            with safe_open(path, framework="pt") as file:
                header = json.loads((file.metadata() or {})[KEY])
                check_format(path, header["format"], FORMAT)
                vocabulary = header["vocabulary"] and Vocabulary(**header["vocabulary"])
                return cls({name: file.get_tensor(name) for name in list(file.keys())}, vocabulary)
        except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"{path} is not an evaluator written by `chois-scene import finest.tar`: {error}"
            ) from error
