"""Rewrites lettered, numbered and bulleted lists as plain sentences, and recognises their headings."""

import re
from string import ascii_lowercase

from ..lexicon import Lexicon, ParseError
from ..nouns import ROOMS, is_thing, singular_of
from ..relations import RELATIONS
from .fillers import CONNECTIVES
from .verbs import VERBS
from .vocabulary import SPEEDS, UNSUPPORTED

_ITEM = r"(?:step ?(\d{1,3})[.):]?|\(?(\d{1,3})(?:[.):]| -(?!>)))(?!\d)"
_LETTER = re.compile(r"(?:^|(?<=[:,;.] )|(?<!\S)(?=\(|.\)))\(?([a-zA-Z])[.)](?=\s)", re.MULTILINE)
_ANNOUNCED = re.compile(
    r"(?<!of )\b(?:these|the following)(?: (?:two|three|four|five))?(?: (?:things|items|objects))?"
    r"(?P<place> [^:.;,\n]+):\s(?P<list>[^:.!?]+)",
    re.IGNORECASE,
)
_HEADINGS = Lexicon(
    "plan, task, chore, job, errand, step, list, instruction, following, request, prompt, goal, idea, need, want, do, "
    "sequence, motion, animation, animate, scene, action, scenario, favor, favour, layout, setup, rearrange, "
    "rearranging, tidy, cleanup, deal, change, room"
)
CAVEATS = Lexicon(
    "reverse, reversed, opposite, undo, twice, time, repeat, skip, ignore, forget, wrong, forbidden, bad, one, any, "
    "hand, handed, choose, pick, option, alternative, second, third, final"
)
"""A heading or small talk with one of these may change what is asked, so is not dropped."""


def without_letters(text: str) -> str:
    """The items of a list that runs "(a) ... (b) ..." as sentences."""
    letters = "".join(_LETTER.findall(text)).lower()
    return _LETTER.sub(". ", text) if len(letters) > 1 and ascii_lowercase.startswith(letters) else text


def without_numbering(lines: list[str]) -> str:
    """The items of a list as sentences, whether it has a line for each or runs on."""
    lines = [re.sub(r"^(?:[-*•>\u2013]+ ?(?:\[ ?\])?|\(?[a-hA-H]\))(?!>)", ". ", line) for line in lines]
    items = [re.match(_ITEM, line, re.IGNORECASE) for line in lines]
    numbers = [int(item[1] or item[2]) for item in items if item]
    if numbers != sorted(numbers):
        raise ParseError("the list is not numbered in order; number its items 1, 2, 3")
    if len(numbers) > 1:
        return "\n".join(". " + line[item.end() :] if item else line for line, item in zip(lines, items))
    counted = 0

    def unnumbered(item: re.Match[str]) -> str:
        nonlocal counted
        if int(item[1] or item[2]) != counted + 1 or (not counted and item.string[: item.start()][-2:-1].isalpha()):
            return item[0]  # the end of a name, as in "chair 1."
        counted += 1
        return ". "

    return re.sub(rf"(?<!\S){_ITEM}(?= ?[^\W\d])", unnumbered, "\n".join(lines), flags=re.IGNORECASE)


def with_list_in_place(text: str) -> str:
    """Rewrites "Take these to the door: the box, the bag" as "Take the box and the bag to the door"."""

    def placed(found: re.Match[str]) -> str:
        items = [item.strip(" -*•\r") for item in re.split(r"[,\n]|\band\b", found["list"])]
        words = " ".join(items).casefold().split()
        more = any(
            lexicon.match(words, at)[1] for lexicon in (RELATIONS, VERBS, CONNECTIVES) for at in range(len(words))
        )
        return found[0] if more else " and ".join(filter(None, items)) + found["place"]

    return _ANNOUNCED.sub(placed, text)


def is_plain_heading(words: list[str]) -> bool:
    """Whether a heading such as "Here is the plan:" can be dropped: it holds no pace, order, thing or negation."""
    singulars = list(map(singular_of, words))
    for at, word in enumerate(singulars):
        limits = (UNSUPPORTED.match(words, at)[1] and word != "in") or CAVEATS.match(singulars, at)[1]
        steers = CONNECTIVES.match(words, at)[0] in (*SPEEDS, "before", "after", "earlier", "last")
        if limits or steers or (is_thing(word) and word not in ROOMS):
            return False
    return any(_HEADINGS.match(singulars, at)[1] for at in range(len(words)))
