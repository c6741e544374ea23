"""The offline parser for one-step instructions. When unsure it refuses, and says what it did not understand."""

import re
import unicodedata
from itertools import takewhile

from ..errors import InputError
from ..motion.steps import Step
from .vocabulary import (
    ACTIONS,
    ALSO_ADJECTIVES,
    COURTESY,
    DETERMINERS,
    FILLERS,
    FUNCTION_WORDS,
    MANNERS,
    NEGATIONS,
    OWN_MOVEMENTS,
    RELATIONS,
    SEQUENCERS,
    TOWARDS,
    WEAK_RELATIONS,
)

LONGEST = 500
EXAMPLE = 'Say what to move and where to, as in "pull the lamp near the shelf" or "put the box on the table".'


def _any_of(phrases: set[str] | dict[str, str]) -> str:
    return "(?:" + "|".join(re.escape(phrase) for phrase in sorted(phrases, key=lambda p: (-len(p), p))) + ")"


_VERB = re.compile(rf"^({_any_of(ACTIONS)})\b ?")
_RELATION = re.compile(rf"(?<![\w.-])({_any_of(RELATIONS)})(?= |$)")
_TO_THE_GOAL = re.compile(r" (?:(?:over |to )?t?here|to (?:the|that|this) (?:goal|target|point|spot))$")
_AGAIN = re.compile(rf"(?:,? and then|,? and|,? then|,) (?={_any_of(ACTIONS)} it\b)")


def parse(instruction: str, has_goal: bool = False) -> tuple[Step, ...]:
    """The steps that the words mean, with the user's own phrases for the things. Raises `InputError`.

    With `has_goal`, a point is given besides the words, and they need not say where to go.
    """
    if len(instruction) > LONGEST:
        raise InputError(f"The instruction has {len(instruction)} characters, and the limit is {LONGEST}.")
    try:
        return (_step(_normalise(instruction), has_goal),)
    except _Unclear as unclear:
        raise InputError(f"Cannot understand {instruction.strip()!r}: {unclear}. {EXAMPLE}") from None


class _Unclear(Exception):
    pass


def _normalise(instruction: str) -> str:
    text = unicodedata.normalize("NFKC", instruction).casefold().replace("\u2019", "'")
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    text = re.sub(r"[\"`\u2018\u201c\u201d\u00ab\u00bb]|(?<!\w)'|'(?!\w)", " ", text)
    text = re.sub(r"\s*(?:[,;!?]|[.:](?!\w))[\s,;!?:.]*", ", ", text)
    text = re.sub(rf"(?<![\w-]){_any_of(COURTESY)}(?![\w-]),?", " ", " ".join(text.split()))
    return re.sub(r" +,", ",", " ".join(text.split())).strip(" ,")


def _step(text: str, has_goal: bool) -> Step:
    if not text:
        raise _Unclear("it is empty")
    if negation := re.search(rf"\b{_any_of(NEGATIONS)}\b", text):
        raise _Unclear(f"{negation[0]!r} says what not to do")
    if manner := re.search(rf"\b{_any_of(MANNERS)}\b", text):
        raise _Unclear(f"the speed and the hands cannot be chosen, so leave out {manner[0]!r}")
    actions, clauses = zip(*map(_verb_and_rest, _AGAIN.split(_TO_THE_GOAL.sub("", text) if has_goal else text)))
    thing, relation, landmarks = _join(clauses)
    # In "pick up the lamp and pull it", or "pull it over and put it by", sliding is the manner that was meant.
    action = next((action for action in ("walk", "turn", "push", "pull", "carry") if action in actions), "move")
    if action == "turn":
        towards = relation == "facing" or (relation and _RELATION.findall(text)[-1] in TOWARDS)
        if not towards or len(set(actions) - {"carry"}) > 1:
            raise _Unclear('a turn needs something to face, as in "turn the chair to face the tv"')
        relation = "facing"
    if relation and len(actions) == 1 and (only_lifts := re.match(r"pick up|pick|grab", text)):
        raise _Unclear(f"{only_lifts[0]!r} says what to take, but not where to put it")
    if not relation and not has_goal:
        raise _Unclear("it does not say where to go, and no --goal is given")
    if action == "walk" and (_bare(thing) or len(actions) > 1):
        raise _Unclear("a walk takes only a place; to take something along, say 'carry'")
    return Step(action, None if action == "walk" else _noun(thing), relation or None, landmarks)


def _verb_and_rest(clause: str) -> tuple[str, str]:
    if verb := _VERB.match(clause):
        return ACTIONS[verb[1]], clause[verb.end() :]
    stated = re.sub(r" (?:should|must|needs to|has to) (?:be|go|stand)\b| (?:goes|belongs)\b", "", clause)
    words = stated.split()
    verbless = len(words) > 1 and (words[0] in DETERMINERS or _RELATION.match(" ".join(words[1:])))
    if (stated != clause or verbless) and words[0] not in OWN_MOVEMENTS:
        return "move", stated
    raise _Unclear(f"{words[0]!r} is not a way of moving an object, as carry, put, push, pull, move and turn are")


def _join(clauses: tuple[str, ...]) -> tuple[str, str, tuple[str, ...]]:
    """The object of the first clause, and the one destination among them all."""
    parts = [_split(clause) for clause in clauses]
    if any(_bare(thing) != "it" for thing, _, _ in parts[1:]):
        raise _Unclear("it moves more than one thing")
    goals = [(relation, places) for _, relation, places in parts if relation]
    if len({places for _, places in goals}) > 1:
        raise _Unclear("it has more than one destination")
    relation, places = goals[-1] if goals else ("", ())
    return parts[0][0], relation, places


def _split(clause: str) -> tuple[str, str, tuple[str, ...]]:
    """A clause without its verb, as its object, relation and landmarks."""
    clause = re.sub(r"\b(?:until|so that|so) it(?: is|'s| stands| sits| ends up|(?= faces))\b ", "", clause)
    clause = re.sub(r"\ball the way\b", "", clause)
    clause = re.sub(r"\b(?:across|through) the (?:room|floor|door|doorway|apartment|house) (?=\w)", "", clause)
    found = list(_RELATION.finditer(clause))
    if (
        len(found) > 1
        and RELATIONS[found[0][1]] == "on"
        and _bare(clause[found[0].end() : found[1].start()]) == "floor"
    ):
        clause = clause[: found[0].start()] + clause[found[1].start() :]  # "on the floor near the sofa"
        found = list(_RELATION.finditer(clause))
    if not found:
        return clause, "", ()
    if len(found) > 1 and (found[0][1] in WEAK_RELATIONS and not _bare(clause[found[0].end() : found[1].start()])):
        return _split(clause[: found[0].start()] + clause[found[1].start() :])  # "to beside the sofa"
    if len(found) > 1:
        raise _Unclear(f"{clause[found[0].start() :]!r} names more than one place")
    relation, rest = RELATIONS[found[0][1]], clause[found[0].end() :]
    places = rest.split(" and ") if relation == "between" else [rest]
    if relation == "between" and len(places) == 1 and rest.endswith("s"):  # "between the two chairs"
        places = [re.sub(r"\b(?:two|both) ", "", rest)] * 2
    if relation == "between" and len(places) != 2:
        raise _Unclear("'between' needs two landmarks")
    return clause[: found[0].start()], relation, tuple(map(_noun, places))


def _bare(phrase: str) -> str:
    words = phrase.replace(",", " , ").split()
    while words and words[-1] in FILLERS | {","}:
        del words[-1]
    leading = list(takewhile((DETERMINERS | FILLERS | {","}).__contains__, words))
    while leading and leading[-1] in ALSO_ADJECTIVES:  # "the round table"
        del leading[-1]
    del words[: len(leading)]
    return " ".join(words)


def _noun(phrase: str) -> str:
    noun = _bare(phrase)
    words = set(noun.split())
    if not re.search(r"\w", noun) or noun in ("it", "them", "something", "me", "here"):
        raise _Unclear("it does not name both a thing to move and a landmark")
    if words & (SEQUENCERS | {"all", "both", "every", "each"}):
        raise _Unclear(f"{noun!r} is more than one thing or step, and an instruction can have only one")
    if extra := words & (FUNCTION_WORDS | DETERMINERS):
        raise _Unclear(f"{min(extra)!r} in {noun!r} is not understood; name a thing by its kind or its instance name")
    return noun
