"""Finds where the name of a thing ends. Names are open-ended, so this keeps unknown words from passing as one."""

from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import NEAREST, NEVER_IN_A_NAME, NUMBERS, VAGUE, is_known, is_misspelt_thing, is_thing
from ..relations import RELATIONS
from .syntax import NameWord
from .verbs import COPULAS, GERUNDS, PARTICIPLES, VERBS
from .vocabulary import ADVERBS, PARTICLES, RELATIVES, UNSUPPORTED

LONGEST_NAME = 6
_FITTINGS = Lexicon("with (drawers|wheels|arms|cushion|shelves)")
_CANS = ("trash", "garbage", "rubbish", "waste", "watering", "recycling", "paint", "tin")
_SHAPES = ("back", "round", "front")
_SIDES = ("left", "right", "front", "back")
_AFTER_AN_ARTICLE = ("left", "right", "first", "last", "next", "far", "outside", "throw", "slow")
"""These and the shapes have other uses, but describe a thing that follows them at once."""


def read_name(cursor: Cursor, determined: bool) -> str:
    """The name at the cursor, or "". It is `determined` if an article or a number came before."""
    words: list[str] = []
    while len(words) <= LONGEST_NAME:
        word, after = cursor.peek(), cursor.peek(1)
        plain = not cursor.sees(ADVERBS) and not cursor.sees(UNSUPPORTED)
        if words and word in ("number", "no", "nr") and (after.isdecimal() or after in NUMBERS):
            cursor.next()
        elif word in ("one", "ones") and determined and plain and not any(map(is_thing, words)):
            return " ".join([*words, cursor.next()])
        elif words and word in NUMBERS and plain:
            words.append(str(NUMBERS[cursor.next()]))
        elif words and (cursor.sees(_FITTINGS) or (word == "of" and words[-1] not in VAGUE and _is_open(after))):
            words += [cursor.next(), cursor.next()]
        elif is_in_name(cursor, words, determined):
            words.append(cursor.next())
        else:
            return " ".join(words)
    raise ParseError(f"{' '.join(words)!r} is too long for a name; use at most {LONGEST_NAME} words")


def is_in_name(cursor: Cursor, words: list[str], determined: bool) -> bool:
    """Whether the next word goes on with the name that these words begin."""
    word, after = cursor.peek(), cursor.peek(1)
    opens = determined and not words
    goes_on = is_known(after) and after not in VAGUE and not cursor.sees(RELATIONS, 1) and not cursor.sees(PARTICLES, 1)
    if word == "can":
        return opens or (bool(words) and words[-1] in _CANS) or not cursor.sees(COPULAS)
    if word in (*_SHAPES, *_AFTER_AN_ARTICLE):
        describes = (opens and is_thing(after)) or (goes_on and (opens or word in _SHAPES))
        unusual = opens and word in _SIDES and _is_plain(cursor, 1) and not cursor.sees(VERBS, 1)  # "the left bunk"
        unusual = unusual and after not in VAGUE and not after.endswith("ly")
        return (describes or unusual) and not cursor.sees(RELATIONS)
    if word in NEAREST:
        return not words and after != "to"
    if not _is_plain(cursor, 0):
        return False
    if word.endswith("ly") and not (is_thing(word) or (not words and goes_on)):
        return False
    if cursor.sees(VERBS):  # "the step stool" and "the tv stand", but not "the sofa set box on table"
        return opens or (is_thing(word) and not (words and (goes_on or after in ("it", "them", "the"))))
    if words and cursor.sees(RELATIVES):
        return is_thing(after)
    if any(is_thing(one) and one not in VAGUE for one in words) and not is_known(word):
        named = isinstance(word, NameWord) or len(word) == 1 or is_misspelt_thing(word)
        return named and not cursor.sees(PARTICIPLES) and not cursor.sees(GERUNDS)
    return not (words and cursor.sees(PARTICIPLES) and not goes_on)


def _is_plain(cursor: Cursor, ahead: int) -> bool:
    """Whether that word may be in a name, and starts no phrase of function words."""
    lexicons = (RELATIONS, UNSUPPORTED, ADVERBS, PARTICLES, COPULAS)
    return _is_open(cursor.peek(ahead)) and not any(cursor.sees(one, ahead) for one in lexicons)


def _is_open(word: str) -> bool:
    choice = "/" in word and word.replace("/", "").isalpha()
    return any(map(str.isalnum, word)) and word not in NEVER_IN_A_NAME and not choice
