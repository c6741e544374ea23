"""The words that the grammar knows. Words for things are the scene's business, not the grammar's."""


def _words(text: str) -> set[str]:
    return {phrase.strip() for phrase in text.split(",")}


def _meanings(**phrases: str) -> dict[str, str]:
    return {phrase: meaning for meaning, text in phrases.items() for phrase in _words(text)}


ACTIONS = _meanings(
    carry="carry, put, place, set, bring, take, lift, pick up, pick, fetch, grab, lug, stand, leave, drop, lay, "
    "deliver",
    push="push, shove, slide, nudge, scoot, roll",
    pull="pull, drag, haul, tug, tow, draw",
    move="move, shift, relocate, reposition, position, get, transfer",
    turn="turn, rotate, swivel, spin, point, aim, face, orient, angle",
    walk="walk, go, head, step",
)
RELATIONS = _meanings(
    near="near, near to, nearer, nearer to, next to, close to, closer to, close by, beside, besides, by, alongside, "
    "against, up against, up to, adjacent to, to, toward, towards, at",
    on="on, onto, on to, upon, atop, on top of, on the top of, onto the top of, to the top of",
    under="under, beneath, underneath, below",
    between="between, in between",
    in_front_of="in front of, to the front of",
    behind="behind, in back of",
    left_of="left of, to the left of, on the left of, on the left side of, to the left side of",
    right_of="right of, to the right of, on the right of, on the right side of, to the right side of",
    facing="facing, to face, faces, face, face toward, face towards, to face toward, to face towards, to point at",
)
WEAK_RELATIONS = _words("to, up to")
"""These give way to a relation that follows them at once."""
DETERMINERS = _words("the, a, an, that, this, my, our, your, some, any")
FILLERS = _words("around, round, over, up, down, back, right, just, there, along, across, somewhere, directly")
ALSO_ADJECTIVES = _words("round, right, back")
TOWARDS = _words("to, toward, towards, at")
COURTESY = _words(
    "please, kindly, thanks, thank you, for me, could you, can you, would you, will you, i want you to, "
    "i would like you to, i'd like you to, i need you to, go and, let's, now, carefully, gently"
)
OWN_MOVEMENTS = _words("run, sit, stand, look, come, lie, jump")
NEGATIONS = _words("not, don't, dont, never, no, avoid, without, away")
MANNERS = _words("slowly, quickly, fast, one hand, one-handed, left hand, right hand")
SEQUENCERS = {",", *_words("and, then, or, before, after, while, also")}
FUNCTION_WORDS = _words("from, off, out, in, into, inside, which, closest, nearest, farthest, furthest, is, it, if")
