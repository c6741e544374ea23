"""Words that say who is to do it: "have him", "the character should", "generate a motion where a person"."""

from ..tables import Cursor, Table
from .chatter import LEADS
from .clause import PACES
from .verbs import GERUNDS, PARTICIPLES, PRESENTS, VERBS

_PEOPLE = (
    "person|character|avatar|human|man|woman|guy|lady|boy|girl|worker|actor|hero|humanoid|robot|agent|subject|user|"
    "figure|individual|performer|participant|mover|player|npc|child|adult|student|resident|assistant|helper|gentleman"
)
_LOOKS = "virtual|young|same|old|elderly|tall|short|strong|male|female|human|animated|digital|simulated"
_REQUESTS = Table(
    "(animate|show|generate|create|make|render|produce|simulate|synthesize|synthesise|depict|give) [me|us], have, let, "
    "tell, ask, get, imagine, (i|we) (want|need|would like|would love) [to see|to animate|to have], can, could"
)
_WORKS = Table(
    "[a|an|the|this|in this|in the] [short|new|3d] (motion|animation|clip|video|sequence|scene) [sequence|clip] "
    "(where|in which|of|showing|that shows|with|shows|should show|for)"
)
PERSONS = Table(f"[the|a|an|my|our|this] [{_LOOKS}] ({_PEOPLE}), he, she, him, her, someone, somebody")
_HELPERS = Table(
    "who, that, is, be, has, to, should, must, will, shall, can, "
    "(needs|has|ought|is going|is asked|is instructed|is told|is supposed|proceeds|goes on) to, "
    "(bends|bend|crouches|squats|reaches) (down|over)"
)
AGENTS = Table(f"by (the|a|my|our) ({_PEOPLE}), by (him|her|someone|somebody)")
"""After a passive, these are no place."""


def skip_frame(cursor: Cursor, narrated: bool) -> bool:
    """Passes such words if a verb follows them, which in "I want the robot moved to the wall" it does not.

    Once the instruction is `narrated`, "they" may be the person too.
    """
    start = cursor.at
    asked, work = cursor.take(_REQUESTS), cursor.take(_WORKS)
    they = narrated and cursor.peek() == "they" and cursor.peek(1) != "go" and cursor.skip("they")
    if they or cursor.take(PERSONS) or work:
        while cursor.take(_HELPERS):
            cursor.at += cursor.peek(-1) in ("down", "over") and cursor.peek() in (",", "and")
        ahead = cursor.span(LEADS) if cursor.sees(LEADS) in ("then", "first", "last", "also", *PACES) else 0
        forms = [VERBS, PRESENTS, GERUNDS, *([] if asked and not work else [PARTICIPLES])]
        forms = [GERUNDS] if cursor.peek(-1) in ("is", "be") else forms  # "the robot is put by the wall"
        if any(cursor.sees(form, ahead) for form in forms):
            return True
    elif cursor.at > start and cursor.peek(-1) in ("animate", "simulate") and cursor.sees(GERUNDS):
        return True
    cursor.at = start
    return False
