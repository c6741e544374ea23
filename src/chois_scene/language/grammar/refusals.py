"""Finds the most helpful reason for refusing some words: an unsupported construction, or a misspelling."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..lexicon import Cursor, ParseError
from ..nouns import NEVER_IN_A_NAME, OTHER_VERBS, is_known
from ..relations import RELATIONS
from .fillers import CONNECTIVES, REASONS
from .verbs import COPULAS, VERB_FORMS, VERBS
from .vocabulary import ADVERBS, ENDS, PARTICLES, UNSUPPORTED

MOST_SUSPECTS = 8
_MEANT = sorted(VERBS.first_words | RELATIONS.first_words | {"front", "left", "right", "then"})
_LEXICONS = (*VERB_FORMS, RELATIONS, PARTICLES, CONNECTIVES, COPULAS, REASONS, ADVERBS, UNSUPPORTED)
_REAL = NEVER_IN_A_NAME.union(OTHER_VERBS, *(lexicon.words for lexicon in _LEXICONS))


def unexpected(cursor: Cursor, wanted: str = "") -> ParseError:
    """The error for the words at the cursor, where something `wanted`, such as "a place", should have stood."""
    start = cursor.at
    while cursor.peek() not in ENDS and cursor.at < start + 8:
        at = cursor.at
        if reason := cursor.take(UNSUPPORTED):
            if at == start or cursor.since(at) not in ("in", "left"):
                return ParseError(f"{cursor.since(at)!r} {reason}")
        else:
            cursor.next()
    if cursor.at == start:
        return ParseError(f"{wanted or 'something'} is missing after {cursor.since(max(0, start - 4))!r}")
    return ParseError(f"{cursor.since(start)!r} is not understood" + (f" as {wanted}" if wanted else ""))


def respellings(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each unknown word, paired with a verb or preposition that is spelt nearly the same."""
    suspects = [word for word in dict.fromkeys(words) if word.isalpha() and word not in _REAL and not is_known(word)]
    for word in suspects[:MOST_SUSPECTS]:
        alike = get_close_matches(word, _MEANT, cutoff=0.74)
        for meant in sorted(alike, key=lambda one: sorted(one) != sorted(word)):  # swapped letters are likeliest
            yield word, meant
