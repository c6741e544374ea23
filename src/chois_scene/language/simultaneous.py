"""Splits a sentence about people who act at the same time into an instruction for each, before any parser reads it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from ..errors import InputError
from .grammar.verbs import PRESENTS, VERBS
from .nouns import is_thing

_MEN, _WOMEN = "he|man|guy|boy|gentleman|husband|brother|son", "she|woman|lady|girl|wife|sister|daughter"
_NOUN = (
    rf"(?:\w+ )??(?:person|character|human|adult|worker|friend|guest|visitor|partner|colleague|neighbou?r|"
    rf"(?:room|flat|house)mate|{_MEN}|{_WOMEN})"
)
_NEW = rf"(?:another|a (?:second|third|fourth|fifth))(?: one| {_NOUN})?|some(?:one|body) else"
"""Subjects that cannot be anyone who was spoken of before."""
_SUBJECT = re.compile(
    rf"(?:(?P<new>{_NEW})|the (?:other|first|second|third)(?: one| {_NOUN})?|(?:an?|one|the|my|your|his|her) {_NOUN}|"
    r"some(?:one|body)|s?he|one|(?P<name>(?-i:[A-Z][a-z]+)))\s+(?=(?:(?:slowly|quickly|then) )?(?P<verb>.+))",
    re.IGNORECASE,
)
_WHILE = r"(?:(?:and|but) )?(?:while|whilst|meanwhile|in the meantime|at the same time|simultaneously)(?: as)?,?"
_NO_NOUN = r"(?<!\ba)(?<!\ba little)(?<!\ba short)"
_JOINT = re.compile(
    rf"(?:^|[,;.]?{_NO_NOUN}\s+)({_WHILE})\s+|(?:[,;.]\s*|\s+(?=and |then ))(?:and )?(?:then )?",
    re.IGNORECASE,
)
_TOGETHER = re.compile(rf"\b(?:two|both|together|help|(?:with|to) \w+ {_NOUN}|(?:with|to) some(?:one|body))\b", re.I)


def by_person(instruction: str) -> list[str]:
    """One for each person. "While" brings in another only if a subject of their own follows it.

    >>> by_person("carry the box to the table while another person sits down")
    ['carry the box to the table', 'someone sits down']
    """
    text = " ".join(instruction.split())
    joints = list(_JOINT.finditer(text))
    if not any(joint[1] for joint in joints):
        return [instruction]
    joints = joints if not joints[0].start() else [None, *joints]  # type: ignore[list-item]
    people, subjects, now, leading = list[str](), list[str](), 0, False
    for joint, following in pairwise([*joints, None]):
        link, clause = joint[0] if joint else "", text[joint.end() if joint else 0 : following and following.start()]
        subject, meanwhile = _subject_of(clause), bool(joint and joint[1])
        said, rest = (subject[0].strip().lower(), f"someone {clause[subject.end() :]}") if subject else ("", clause)
        known = _meant(said, subjects) if subject and not subject["new"] else None
        if not people:
            people, subjects, leading = [rest], [said], meanwhile and bool(subject)
            if meanwhile and not subject:
                return [instruction]
        elif subject and known is None and (meanwhile or leading or len(people) > 1):
            if not subject["new"] and said.startswith(("the", "he", "she")) and _TOGETHER.search(people[0]):
                return [instruction]  # that may be the partner
            if "then" in link.lower() and not meanwhile:
                raise InputError(f"{said!r} would start with the others. Leave out 'then', or have them wait first.")
            people, subjects, now, leading = [*people, rest], [*subjects, said], len(people), False
        elif not subject and leading and "," in link and _is_a_command(clause):
            people, subjects, now, leading = [*people, clause], [*subjects, ""], 1, False
        else:
            commanded = subjects.index("") if "" in subjects and not subject and _is_a_command(clause) else now
            who = commanded if known is None else known
            people[who] += link + clause if who == now else f", then {rest}"
            now = who
    if "" in subjects:  # whoever is given the commands is the first person
        people.insert(0, people.pop(subjects.index("")))
    return people if len(people) > 1 else [instruction]


def _subject_of(clause: str) -> re.Match[str] | None:
    found = _SUBJECT.match(clause)
    if not found or (found["name"] and (_is_a_command(clause) or is_thing(found["name"].lower()))):
        return None
    words = found["verb"].lower().split()
    is_verb = PRESENTS.match(words, 0)[0] or words[0] in ("is", "should", "will", "hands", "gives", "passes")
    return found if is_verb and (found["name"] or "").lower() not in ("it", "this", "that", "then", "there") else None


def _is_a_command(clause: str) -> bool:
    words = re.sub(r"^(?:(?:please|you|slowly|quickly|then|finally) )+", "", clause.lower()).split()
    return bool(VERBS.match(words, 0)[0])


def _meant(said: str, subjects: list[str]) -> int | None:
    """Which of the earlier subjects this one refers to, if any."""
    if said.startswith("the first"):
        return 0
    if said.startswith(("a ", "an ", "one", "some")):
        return None
    if said not in ("he", "she"):
        same = (k for k, one in enumerate(subjects) if one and one.split()[-1] == said.split()[-1])
        return (
            None
            if said.startswith(("the other", "the second", "the third")) and said not in subjects
            else next(same, None)
        )
    others = (_WOMEN if said == "he" else _MEN).split("|")
    return next((k for k, one in reversed(list(enumerate(subjects))) if one and one.split()[-1] not in others), None)


def title_of(instructions: Sequence[str]) -> str:
    """Of a run, from each person's instruction. The first may tell of others already, after a "while"."""
    first, *others = instructions
    with suppress(InputError):  # a plan's instruction is any text
        others = others[len(by_person(first)) - 1 :]
    return " | ".join(filter(None, [first, *others]))
