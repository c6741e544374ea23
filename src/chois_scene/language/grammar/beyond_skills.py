"""What no wording would make possible, since no skill does it; and goals, which only a language model can plan."""

from ..lexicon import Cursor, Lexicon
from ..nouns import is_known
from .verbs import ACTION_VERBS

_NO_SKILL = Lexicon(
    **{
        "work a switch or a machine": "(turn|switch|power|flick|shut) (on|off), switch, toggle, press, plug, unplug, "
        "activate, deactivate, dim, charge, flush",
        "throw, kick or catch": "throw, toss, chuck, fling, hurl, lob, kick, catch, juggle",
        "lock or unlock anything": "lock, unlock",
        "wash or clean anything": "wash, rinse, wipe, scrub, dust, mop, sweep, vacuum, polish, dry, iron, clean",
        "cook, cut, pour or eat": "cook, heat, cool, chill, boil, bake, fry, microwave, slice, cut, chop, peel, stir, "
        "pour, fill, water, eat, drink",
        "hang, fold or turn things over": "hang, fold, unfold, flip, tip, make the bed",
        "hand anything to you, only to 'another person' in the scene": "(hand|give|pass|bring|fetch|get) (me|us)",
        "run, jump, dance, kneel or climb": "run, jog, jump, hop, dance, kneel, crawl, climb",
    }
)
_GOALS = Lexicon(
    "tidy, clean up, clear, declutter, organise, organize, rearrange, (set|lay) the table, set up, prepare, put away, "
    "clean the (room|house|apartment|kitchen|bedroom|living room|bathroom|office)"
)
_BEFORE_A_VERB = ("", ",", ";", ".", "and", "then", "you", "us", "to", "first", "also", "now", "go", "should")
_SWITCHING = ("turn", "switch", "power")
CAN = "They can walk, carry, push, pull, turn and hold things, open and close, sit, lie down, stand up, look and wait."


def missing_skill(words: list[str]) -> str | None:
    """A whole message, if a verb asks for what nobody here can do."""
    cursor = Cursor(words)
    while word := cursor.peek():
        start, opens = cursor.at, cursor.peek(-1) in _BEFORE_A_VERB
        known = cursor.sees(_GOALS) or cursor.span(ACTION_VERBS) >= cursor.span(_NO_SKILL)
        if opens and not known and (deed := cursor.take(_NO_SKILL)) and not _is_no_verb(cursor, start):
            return f"{cursor.since(start)!r} cannot be done: the person cannot {deed}. {CAN}"
        cursor.at = start + 1
        if word in _SWITCHING and _ends_in_on_or_off(words[start:]):
            return f"'{word} on' and '{word} off' cannot be done: the person cannot work a switch. {CAN}"
    return None


def _is_no_verb(cursor: Cursor, start: int) -> bool:
    """As in "and close to the wall", "to open door" and "cool, now sit down"."""
    after = cursor.peek()
    named = cursor.peek(start - cursor.at - 1) in ("to", "and", ",") and is_known(after)
    return named or (cursor.words[start] in ("close", "cool") and after in ("to", "by", "of", ",", "."))


def _ends_in_on_or_off(words: list[str]) -> bool:
    end = next((at for at, word in enumerate(words) if word in (",", ";", ".", "and", "then")), len(words))
    return words[end - 1] in ("on", "off")


def stated_goal(words: list[str]) -> str | None:
    """The reason for refusing words such as "tidy the room"."""
    for at, before in enumerate(["", *words[:-1]]):
        if before in _BEFORE_A_VERB and (length := _GOALS.match(words, at)[1]):
            return f"{' '.join(words[at : at + length])!r} states a goal, and the grammar needs each step."
    return None
