"""The tokeniser: typed text to lower-case words, with all punctuation reduced to ",", ";" and "."."""

import re
import unicodedata

from ..lexicon import Cursor
from ..nouns import FURNITURE, NEVER_IN_A_NAME, is_thing
from ..relations import RELATIONS
from .durations import read_duration
from .fillers import CONNECTIVES, FILLERS
from .lists import is_plain_heading, with_list_in_place, without_letters, without_numbering
from .normalisation import correct_function_words, replace_light_verbs
from .storeys import with_storeys_as_nouns
from .syntax import NameWord
from .verbs import VERBS
from .vocabulary import CONTRACTIONS, EMPTY_PARTICLES, SPELLINGS

_TOKEN = re.compile(
    r"""(?P<arrow>[-=]{1,3}>|(?<=\w\s)>|[→⇒➡⟶])
    |(?P<word>w/(?!\w)|\(\d+\)|\w+(?:(?:[-.:'/|]|::)\w+)*|[&+@°%<>=/\\$^~{}])
    |(?P<pause>\.{2,}|[!?]\)|[-,:()\[\]\u2013\u2014|])
    |(?P<stop>[.!?\u3002])
    |(?P<mark>[;\n])
    |(?P<quote>["'`\u00ab\u00bb])""",
    re.VERBOSE,
)
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u201e", '\'\'"""')
_IN_COMPOUNDS = {"next", "to", "on", "top", "of", "in", "front", "between", "pick", "up", "do"}
_IN_COMPOUNDS |= {"left", "right", "one", "two", "single", "hand", "handed", "handedly"}
LONGEST_QUOTED = 4


class Arrow(str):
    """A "to" that was typed as an arrow."""


def tokenise(text: str, wrapped: bool = False) -> list[str]:
    """Normalised tokens, without fillers such as "please". A line break ends a sentence, unless `wrapped`."""
    text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    text = with_list_in_place(without_letters(text))
    text = without_numbering([" ".join(line.split()) for line in _without_heading(text).splitlines()])
    text = text.replace(" / ", " ; ")
    words: list[str] = []
    opened = None
    for token in _TOKEN.finditer(re.sub(r"(?<!\S)[:;]-?[)DP](?!\S)", " ", text)):
        if token.lastgroup == "quote":
            if opened is not None and len(words) - opened <= LONGEST_QUOTED:
                words[opened:] = map(NameWord, words[opened:])
            opened = len(words) if opened is None else None
        elif token.lastgroup == "word":
            named = token[0][0].isupper() and not token[0].isupper() and words and words[-1] not in (".", "\n")
            words += map(NameWord if named else str, _spelt_out(token[0].casefold()))
        else:
            words.append({"arrow": "->", "pause": ",", "stop": "."}.get(token.lastgroup or "", token[0]))
    return with_storeys_as_nouns(replace_light_verbs(correct_function_words(_without_fillers(words, wrapped))))


def _without_heading(text: str) -> str:
    heading = re.match(r"([^:\d]{1,80}):\s", text)
    typed = re.findall(r"[\w']+", heading[1].casefold()) if heading else []
    plain = is_plain_heading([part for word in typed for part in _spelt_out(word)])
    return text[heading.end() :] if heading and plain else text


def _spelt_out(word: str) -> list[str]:
    """Expands abbreviations and contractions, and splits joined words: "pls", "don't", "2m", "next-to"."""
    if word in SPELLINGS:
        return SPELLINGS[word].split()
    for ending, full in CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), full]
    if re.fullmatch("[12]-handed", word):
        return word.split("-")
    if measure := re.fullmatch(r"([\d.]+)-?(m|cm|mm|ft|in|deg|meters?|metres?|feet|inches|degrees?)", word):
        return list(measure.groups())
    if (joined := re.fullmatch(r"([^\W\d]+)\.([^\W\d]+)", word)) and (
        joined[2] == "then" or VERBS.match([joined[2]], 0)[1]
    ):
        return [joined[1], ".", joined[2]]
    return word.split("-") if set(word.split("-")) <= _IN_COMPOUNDS else [word]


def _without_fillers(words: list[str], wrapped: bool) -> list[str]:
    unbroken = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""]):
        if word != "\n":
            unbroken.append(word)
        elif before not in (",", "and", "then") and (not wrapped or (before in FURNITURE and is_thing(after))):
            unbroken.append(".")
    cursor, tidy = Cursor(unbroken), [""]
    while cursor.peek():
        if "if" in (lead := cursor.words[cursor.at : cursor.at + cursor.span(CONNECTIVES)]):  # "I wonder if you could"
            tidy += [cursor.next() for _ in lead]
            continue
        if not _is_timed(cursor) and cursor.take(FILLERS):
            cursor.at += (
                tidy[-1] in ("", ".")
                and cursor.peek(-1) == "please"
                and cursor.peek() == "to"
                and bool(cursor.sees(VERBS, 1))
            )
            continue
        cursor.at += bool(cursor.sees(EMPTY_PARTICLES))
        word = cursor.next()
        if word == "->":
            tidy.append("then" if cursor.sees(VERBS) and not is_thing(cursor.peek()) else Arrow("to"))
        elif (
            word == "its"
            and cursor.peek() not in ("left", "right")
            and (cursor.sees(RELATIONS) or cursor.peek() in NEVER_IN_A_NAME)
        ):
            tidy += ["it", "is"]
        elif word == "right" and tidy[-1] in ("", ".") and cursor.peek() == ",":
            continue
        elif word != "," or tidy[-1] not in (",", ".", ";", ""):
            tidy.append(word)
    return tidy[1:]


def _is_timed(cursor: Cursor) -> bool:
    """A filler such as "and stay there" is a step after all if a duration follows it."""
    length = cursor.span(FILLERS) if cursor.peek() == "and" and cursor.sees(VERBS, 1) else 0
    return length > 0 and read_duration(Cursor(cursor.words[cursor.at + length :])) is not None
