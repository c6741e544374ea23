"""Skips the subject of a narrated instruction: "have him", "the character should", "animate a person who"."""

from ..lexicon import Cursor, Lexicon
from .fillers import CONNECTIVES
from .syntax import PACES
from .verbs import GERUNDS, PARTICIPLES, PRESENTS, VERBS

PEOPLE = (
    "person|character|avatar|human|man|woman|guy|lady|boy|girl|worker|actor|hero|humanoid|robot|agent|subject|user|"
    "figure|individual|performer|participant|mover|player|npc|child|adult|student|resident|assistant|helper|gentleman"
)
LOOKS = "virtual|young|same|old|elderly|tall|short|strong|male|female|human|animated|digital|simulated"
_REQUESTS = Lexicon(
    "(animate|show|generate|create|make|render|produce|simulate|synthesize|synthesise|depict|give) [me|us], have, let, "
    "tell, ask, get, imagine, (i|we) (want|need|would like|would love) [to see|to animate|to have], can, could"
)
_ANIMATIONS = Lexicon(
    "[a|an|the|this|in this|in the] [short|new|3d] (motion|animation|clip|video|sequence|scene) [sequence|clip] "
    "(where|in which|of|showing|that shows|with|shows|should show|for)"
)
PERSONS = Lexicon(f"[the|a|an|my|our|this] [{LOOKS}] ({PEOPLE}), he, she, him, her, someone, somebody")
_AUXILIARIES = Lexicon(
    "who, that, is, be, has, to, should, must, will, shall, can, "
    "(needs|has|ought|is going|is asked|is instructed|is told|is supposed|proceeds|goes on) to, "
    "(bends|bend|crouches|squats|reaches) (down|over)"
)
AGENTS = Lexicon(f"by (the|a|my|our) ({PEOPLE}), by (him|her|someone|somebody)")
"""The agent of a passive, which is not a place although it starts with "by"."""


def skip_subject(cursor: Cursor, narrated: bool) -> bool:
    """Skips it only if a verb follows, which in "I want the robot moved to the wall" it does not.

    Once the instruction is `narrated`, "they" may be the person too.
    """
    start = cursor.at
    asked, work = cursor.take(_REQUESTS), cursor.take(_ANIMATIONS)
    they = narrated and cursor.peek() == "they" and cursor.peek(1) != "go" and cursor.skip("they")
    if they or cursor.take(PERSONS) or work:
        while cursor.take(_AUXILIARIES):
            cursor.at += cursor.peek(-1) in ("down", "over") and cursor.peek() in (",", "and")
        ahead = cursor.span(CONNECTIVES) if cursor.sees(CONNECTIVES) in ("then", "first", "last", "also", *PACES) else 0
        forms = [VERBS, PRESENTS, GERUNDS, *([] if asked and not work else [PARTICIPLES])]
        forms = [GERUNDS] if cursor.peek(-1) in ("is", "be") else forms  # "the robot is put by the wall"
        if any(cursor.sees(form, ahead) for form in forms):
            return True
    elif cursor.at > start and cursor.peek(-1) in ("animate", "simulate") and cursor.sees(GERUNDS):
        return True
    cursor.at = start
    return False
