"""Rewrites non-standard wording in the form that the grammar reads, where only one thing can be meant."""

from ..lexicon import Cursor, Lexicon
from ..nouns import is_known, is_thing
from .syntax import NameWord
from .verbs import VERBS
from .vocabulary import ENDS

_CORRECTIONS = Lexicon(
    **{
        "on top of": "(in|at) top of",
        "in front of": "(at|on) front of",
        "next to": "(near|close|next) (from|with), beside to, aside (of|to), (at|by|to) side of",
        "closer": "more (near|close|closer|nearer)",
        "toward": "in direction (of|to), in the direction to, (to|into) [the] direction of, (toward|towards) to",
        "to face": "for (face|facing), to face (to|at)",
        "facing": "facing (to|at)",
        "faces": "faces (to|at)",
        "approach": "approach to",
        "must": "(must|should) to",
        "after that": "after of (that|this)",
        "shelf of": "(shelf|level|tier) of (the|a|my|that|this)",
        "on the top shelf": "(on|onto) top shelf",
        "get up from the": "get (off|off of) the",
        "get up from bed": "get out of [the] bed",
        "start near the": "(start|begin|starts|begins) by the",
        "sit on": "sit [down] on the edge of",
        "lie": "lie [down] on your back",
        "lie in bed": "(get|climb) (in|into) [the] bed",
        "until": "(forward|forwards|backward|backwards) (until|till)",
    }
)
_WITH_NO_OF = ("under", "underneath", "beneath", "below", "between", "nearby", "besides", "against", "atop")
_ANY_KIND = ("object", "item", "thing", "mesh", "model")
_NAMING = Lexicon("named, called, labeled, labelled, with [the] (name|label)")
_ACTION_NOUNS = Lexicon("a [little|small|good|gentle|firm|hard] (push|shove|nudge|pull|tug|yank|turn|spin)")


def correct_function_words(words: list[str]) -> list[str]:
    """Corrects prepositions and the like: "in top of" to "on top of", "next the door" to "next to the door"."""
    cursor, corrected = Cursor(words), list[str]()
    while word := cursor.peek():
        if meant := cursor.take(_CORRECTIONS):
            corrected += meant.split()
        elif length := _before_a_name(cursor):
            cursor.at += length
        elif word in ("until", "till", "next") and _is_a_bare_place(cursor):
            corrected += ["next", "to"] if cursor.next() == "next" else ["to"]
        else:
            corrected.append(cursor.next())
            cursor.at += word in _WITH_NO_OF and cursor.peek() == "of"
    return corrected


def _before_a_name(cursor: Cursor) -> int:
    """How many words only announce a name: "the table called Desk.001", "object chair_3"."""
    kind = int(cursor.peek() == "the")
    length = kind + 1 + _NAMING.match(cursor.words, cursor.at + kind + 1)[1]
    name = cursor.peek(length)
    numbered, any_kind = name[:1].isalpha() and name[-1].isdigit(), cursor.peek(kind) in _ANY_KIND
    if not (kind or cursor.peek(-1) == "to" or cursor.sees(VERBS, -1)):
        return 0
    if length == kind + 1:
        return length if numbered and cursor.peek(kind) == "object" else 0
    named = any_kind and (is_known(name) or isinstance(name, NameWord))  # a "box labelled Books" is no book
    return length if named or (numbered and is_thing(cursor.peek(kind))) else 0


def _is_a_bare_place(cursor: Cursor) -> bool:
    """Whether a thing and no more follows the next word, and that opens no clause: "push it next the door"."""
    end = 2
    while is_known(cursor.peek(end)):
        end += 1
    follows = is_known(cursor.peek(-1)) or cursor.peek(-1) in ("it", "them") or cursor.sees(VERBS, -1)
    return bool(follows) and cursor.peek(1) == "the" and end > 2 and cursor.peek(end) in ENDS


def replace_light_verbs(words: list[str]) -> list[str]:
    """Rewrites "give the box a push" as "push the box"."""
    cursor, plain, given = Cursor(words), list[str](), None
    while word := cursor.peek():
        if given is not None and cursor.take(_ACTION_NOUNS):
            plain[given], given = cursor.peek(-1), None
        else:
            given = len(plain) if word == "give" else None if word in ENDS else given
            plain.append(cursor.next())
    return plain
