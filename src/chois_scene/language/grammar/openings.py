"""Ways of speaking of doors and drawers, rewritten to the plain ones: "push the door open" is "open the door"."""

from ..lexicon import Lexicon
from .vocabulary import ENDS

OPENING_VERBS = {
    "open": "open",
    "opens": "open",
    "close": "close",
    "closes": "close",
    "shut": "close",
    "shuts": "close",
}
LINKS = ("door", "doors", "drawer", "drawers")
HOLDERS = (
    "drawer",
    "fridge",
    "refrigerator",
    "freezer",
    "cupboard",
    "cabinet",
    "wardrobe",
    "closet",
    "dresser",
    "chest",
)
_MOVES = ("push", "pull", "swing", "slide", "draw", "tug")
_RESULTS = Lexicon(open="[wide|back] open", close="[back] (shut|closed)")
_DRAWER_RESULTS = Lexicon(open="out", close="[back] in")
_BEHIND = Lexicon("(behind|after) (you|yourself|her|him)")
_ARTICLES = ("the", "a", "my", "that", "this")


def with_plain_openings(words: list[str]) -> list[str]:
    """Clause by clause. Only after furniture has been opened may "inside" and "out" leave it unsaid."""
    plain, start, opened = list[str](), 0, False
    for end, word in enumerate([*words, ""]):
        if word in ENDS:
            clause = _with_verb_first(_with_near(words[start:end]))
            if OPENING_VERBS.keys() & set(clause[:3]):
                clause, opened = (
                    _without_behind(_with_owner_first(clause)),
                    holds_things(clause) or (opened and "it" in clause),
                )
            elif opened:
                clause = _with_container(clause)
            plain += [*clause, *words[end : end + 1]]
            start = end + 1
    return plain


def holds_things(words: list[str]) -> bool:
    """Whether they name furniture or a drawer, as opposed to a room's door."""
    return any(word.removesuffix("s") in HOLDERS for word in words)


def _with_near(clause: list[str]) -> list[str]:
    """Where a verb could stand, as in "go close to the sofa" and "and close by the wall", "close" is none."""
    for k, word in enumerate(clause[:-1]):
        if (
            word == "close"
            and clause[k + 1] in ("to", "by")
            and (not k or clause[k - 1] in ("go", "come", "goes", "comes"))
        ):
            return [*clause[:k], "near", *clause[k + 2 :]]
    return clause


def _with_verb_first(clause: list[str]) -> list[str]:
    at = next(
        (
            k
            for k, word in enumerate(clause)
            if word.removesuffix("es") in _MOVES or word[:-1] in _MOVES or word in _MOVES
        ),
        None,
    )
    if at is None:
        return clause
    before, rest = clause[:at], clause[at + 1 :]
    if rest[:1] == ["out"] and rest[-1] == "drawer":
        return [*before, "open", *rest[1:]]
    for k in range(1, len(rest)):
        verb, length = (_DRAWER_RESULTS if rest[k - 1] == "drawer" else _RESULTS).match(rest, k)
        verb, length = (verb, length) if verb else _RESULTS.match(rest, k)
        if (
            verb
            and rest[k - 1] not in _ARTICLES
            and rest[k + length : k + length + 1] in ([], ["with"], ["again"], ["behind"])
        ):
            return [*before, verb, *rest[:k], *rest[k + length :]]
    return clause


def _with_owner_first(clause: list[str]) -> list[str]:
    """The "top drawer of the chest" is the "top chest drawer", and the "door to the hall" the "hall door"."""
    for k, word in enumerate(clause):
        if word in LINKS and clause[k + 1 : k + 3] in (["of", "the"], ["to", "the"], ["into", "the"]):
            if clause[k + 3 : k + 4] in (["left"], ["right"]):
                return [*clause[: k + 1], *(["on", *clause[k + 2 :]] if "of" in clause[k + 4 :] else clause[k + 1 :])]
            end = next(
                (at for at in range(k + 3, len(clause)) if clause[at] in ("with", "again", "behind", "in", "by")),
                len(clause),
            )
            owner = clause[k + 3 : end]
            return [*clause[:k], *(owner[:1] if owner[1:] == ["of", "drawers"] else owner), word, *clause[end:]]
    return clause


def _without_behind(clause: list[str]) -> list[str]:
    return clause[:-2] if len(clause) > 2 and _BEHIND.match(clause, len(clause) - 2)[1] else clause


def _with_container(clause: list[str]) -> list[str]:
    if clause[-1:] in (["in"], ["inside"]) and len(clause) > 2:
        return [*clause[:-1], "in", "it"]
    if clause[:1] in (["take"], ["get"]) and "of" not in clause and "out" in (clause[1:2] + clause[-1:]):
        thing = [word for word in clause[1:] if word != "out"]
        return ["take", *thing] if thing == ["it"] else ["take", *thing, "out", "of", "it"]
    return clause
