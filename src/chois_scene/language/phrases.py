"""Takes a step's phrase apart for grounding: "another small chair by the door"."""

from dataclasses import dataclass, replace

from ..core.steps import Name, Step
from .lexicon import Lexicon
from .nouns import QUALITIES
from .relations import PICKERS, RELATIONS

_LEVELS = Lexicon(
    top="(top|topmost|upper|uppermost|highest) shelf",
    middle="(middle|centre|center) shelf",
    bottom="(bottom|bottommost|lower|lowest) shelf",
)
_ARTICLES = ("the", "a", "an")


class Common(str):
    """A common-noun phrase: it had an article or was a pronoun, so is never an instance's own name."""


class Along(Common):
    """The second of two objects of one verb: "the book", in "put the cup and the book on the table"."""


class Loose(str):
    """A relation that was said as "to". A cup that is taken to a table goes on it, and a chair beside it."""


@dataclass(frozen=True)
class Description:
    noun: str
    """The words that name the kind of thing, or the instance."""
    other: bool = False
    """Whether it means one that no earlier step has named: "another chair"."""
    every: bool = False
    """Whether it means each one that matches: "all chairs"."""
    qualities: tuple[str, ...] = ()
    """The words before the noun for its size or colour, or "nearest"."""
    relation: str | None = None
    """Where it is: one of a step's relations, or `closest`, `farthest`, `source` ("from") or `in`."""
    landmarks: tuple[str, ...] = ()
    """Phrases in their turn."""

    @property
    def picks(self) -> bool:
        """Whether it says which one, by its looks or its place."""
        return bool(self.qualities or self.relation)


def describe(phrase: str) -> Description:
    words = phrase.split()
    if isinstance(phrase, Name) or len(words) < 2:
        return Description(phrase)
    quantifier = words.pop(0) if words[0] in ("another", "other", "all") else ""
    end, relation, landmarks = _place(words)
    start = 0
    while start < end - 1 and words[start] in QUALITIES:
        start += 1
    other, every = quantifier in ("another", "other"), quantifier == "all"
    return Description(" ".join(words[start:end]), other, every, tuple(words[:start]), relation, landmarks)


def split_level(phrase: str) -> tuple[str | None, str]:
    """The level and the shelving unit, in "top shelf" or "top shelf of bookcase"."""
    words = phrase.split()
    level, length = ("", 0) if isinstance(phrase, Name) else _LEVELS.match(words, 0)
    if not level:
        return None, phrase
    rest = words[length:]
    return level, Common(_bare(rest[1:]) if rest[:1] == ["of"] else " ".join(["shelf", *rest]))


def with_level(step: Step) -> Step:
    """With `level` set, where an object goes to a landmark such as "top shelf"."""
    if not step.object or not (step.relation in ("on", "in") or isinstance(step.relation, Loose)):
        return step
    level, unit = split_level(step.landmarks[0])
    return replace(step, relation="on", landmarks=(unit,), level=level) if level else step


def _place(words: list[str]) -> tuple[int, str | None, tuple[str, ...]]:
    """Where the words for a place start, with its relation and landmarks."""
    for at in range(1, len(words) - 1):
        room = ("in", 1) if words[at] == "in" else ("", 0)
        relation, length = max(RELATIONS.match(words, at), PICKERS.match(words, at), room, key=lambda found: found[1])
        if relation and (rest := words[at + length :]) and not (words[at] in QUALITIES and words[at - 1] in QUALITIES):
            if relation != "between":
                return at, relation, (_bare(rest),)
            cut = rest.index("and") if "and" in rest[1:-1] else len(rest)
            return at, relation, (_bare(rest[:cut]), _bare(rest[cut + 1 :] or rest))
    return len(words), None, ()


def _bare(words: list[str]) -> str:
    return " ".join(words[1:] if words[1:] and words[0] in _ARTICLES else words)
