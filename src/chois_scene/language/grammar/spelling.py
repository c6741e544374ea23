"""The word that a misspelt verb or relation was meant to be."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..nouns import NEVER_IN_A_NAME, OTHER_VERBS, is_known
from ..relations import RELATIONS
from .chatter import LEADS, REASONS
from .verbs import GERUNDS, LINKS, PARTICIPLES, PRESENTS, VERBS
from .vocabulary import ADVERBS, PARTICLES, UNSUPPORTED

MOST_SUSPECTS = 8
_MEANT = sorted(VERBS.first_words | RELATIONS.first_words | {"front", "left", "right", "then"})
_TABLES = (VERBS, PRESENTS, GERUNDS, PARTICIPLES, RELATIONS, PARTICLES, LEADS, LINKS, REASONS, ADVERBS, UNSUPPORTED)
_REAL = NEVER_IN_A_NAME.union(OTHER_VERBS, *(table.words for table in _TABLES))


def respellings(words: list[str]) -> Iterator[tuple[str, str]]:
    """Words that mean nothing here, each with a like one that does."""
    suspects = [word for word in dict.fromkeys(words) if word.isalpha() and word not in _REAL and not is_known(word)]
    for word in suspects[:MOST_SUSPECTS]:
        alike = get_close_matches(word, _MEANT, cutoff=0.74)
        for meant in sorted(alike, key=lambda one: sorted(one) != sorted(word)):  # swapped letters are likeliest
            yield word, meant
