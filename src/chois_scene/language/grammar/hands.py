"""Reads "with one hand" and its like. They may stand anywhere, so are cut out first and then given to a clause."""

from collections.abc import Sequence

from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import is_thing
from .syntax import Clause
from .verbs import VERBS

_WITH = "(with|using|use|uses|by using|in|only with|only using|only use) [just|only]"
_HANDS = Lexicon(
    both=f"{_WITH} (both|two|2|both your|both of your|your|your two) (hands|arms), (two|2) (handed|handedly)",
    one=f"{_WITH} (one|1|a single|one single|either) hand [only|alone], {_WITH} one of your hands, "
    "(using|use) [just|only] one arm, (one|1|single) handed, one handedly",
    **{
        side: f"{_WITH} [your|the|his|her|their] {side} hand [only|alone], {_WITH} (your|his|her|their) {side} arm, "
        f"{side} (handed|handedly)"
        for side in ("left", "right")
    },
)
_OTHER = Lexicon(
    one="(with|in) (the|your|his|her) other [hand]", left="(with|in) your left", right="(with|in) your right"
)
_ARTICLES = ("the", "a", "my", "this", "that")
_STOPS = (".", ";")


def without_hands(words: list[str]) -> tuple[list[str], list[tuple[str, int]]]:
    """The remaining tokens, and each choice of hands with its position among them."""
    cursor, rest, choices = Cursor(words), list[str](), list[tuple[str, int]]()
    while cursor.peek():
        start, before = cursor.at, cursor.peek(-1)
        hands = cursor.take(_HANDS) or (cursor.take(_OTHER) if choices and _is_the_other_hand(cursor) else "")
        if not hands or _describes_a_thing(cursor, before):
            cursor.at = start
            rest.append(cursor.next())
            continue
        if words[start].startswith("us") and cursor.peek() == "to" and cursor.sees(VERBS, 1):
            cursor.next()  # "use one hand to pull it"
        elif before == "and" and cursor.peek() in ("", ",", "and", "then", *_STOPS):
            rest.pop()  # "and use one hand"
        if cursor.peek() == "," and (not rest or rest[-1] in (",", *_STOPS) or _goes_on(cursor, rest)):
            cursor.next()
        choices.append((hands, len(rest)))
        if verb := _gapped_verb(cursor, rest):
            rest += [cursor.next(), *verb]
    return rest, choices


def _is_the_other_hand(cursor: Cursor) -> bool:
    return cursor.peek(cursor.span(_OTHER)) in ("", ",", "and", "then", *_STOPS)


def _gapped_verb(cursor: Cursor, rest: list[str]) -> list[str]:
    """The verb that goes unsaid in "take the cup in your left hand and the book in your right hand"."""
    ahead = next((k for k in range(3, 7) if cursor.sees(_HANDS, k) or cursor.sees(_OTHER, k)), 0)
    if cursor.peek() != "and" or cursor.peek(1) not in _ARTICLES or not ahead:
        return []
    verbs = (rest[at : at + VERBS.match(rest, at)[1]] for at in reversed(range(len(rest))))
    return next(filter(None, verbs), [])


def _goes_on(cursor: Cursor, rest: list[str]) -> bool:
    return rest[-1] in ("and", "then") and bool(cursor.sees(VERBS, 1))


def _describes_a_thing(cursor: Cursor, before: str) -> bool:
    """As in "the left-handed guitar", and "in the right hand corner"."""
    if cursor.peek(-1) == "handed":
        return before in _ARTICLES
    word = cursor.peek()
    return cursor.peek(-1) == "hand" and (word in ("side", "corner") or (is_thing(word) and not cursor.sees(VERBS)))


def assign_hands(hands: str, at: int, words: list[str], clauses: Sequence[tuple[range, Clause]]) -> None:
    """Gives the choice to the clause that it stood in, or else to the one that it is least separated from."""
    meant = clause_meant(at, words, clauses)
    if not meant and hands != "both":  # both are used anyway
        raise ParseError("it is unclear which move is made with one hand; put that next to the move's verb")
    for span, clause in clauses:
        if span == meant:
            clause.set_hands(hands)


def clause_meant(at: int, words: list[str], clauses: Sequence[tuple[range, Clause]]) -> range | None:
    last = next((span for span, _ in reversed(clauses) if span.start < at), None)
    following = next((span for span, _ in clauses if span.start >= at), None)
    if last and at <= last.stop:
        return last
    behind = _separation(words[last.stop : at]) if last else len(_SEPARATORS)
    ahead = _separation(words[at : following.start]) if following else len(_SEPARATORS)
    if min(behind, ahead) >= _SEPARATORS.index("."):  # a sentence of its own
        moves = {span for span, clause in clauses if clause.places}
        return moves.pop() if len(moves) == 1 else None
    return None if behind == ahead else last if behind < ahead else following


_SEPARATORS = ("", "and", "then", ";", ".")
"""From the tightest to the loosest. A comma may be either the move's end or a pause in it."""


def _separation(words: list[str]) -> int:
    return max((_SEPARATORS.index(word) for word in words if word in _SEPARATORS), default=0)
