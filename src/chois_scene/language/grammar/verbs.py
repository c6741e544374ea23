"""The verbs in all their forms, each with its class: an action of `ACTIONS`, or one of the classes below."""

from ...core.steps import ACTIONS
from ..lexicon import Lexicon

INTRANSITIVE = {name for name, action in ACTIONS.items() if not action.has_object}
IN_PLACE = {name for name, action in ACTIONS.items() if not action.has_destination}
POSTURES = {name for name, action in ACTIONS.items() if None in action.relations}
"""The actions that rest the person on something, which may go unsaid."""
CARRYING = ("put", "lift", "grab")
"""The classes that mean `carry`. They differ in whether a following place is where the object is or where it goes."""
_LISTED = {name: action.verbs for name, action in ACTIONS.items()}
_CLASSES = {
    **{name: _LISTED[name] for name in sorted(ACTIONS, key=lambda name: name not in IN_PLACE)},
    "put": "put, place, set, stand, leave, drop, drop off, lay, stick, pop, plop, plonk, plunk, deposit, rest, stack, "
    "stow, stash, store, lower, sit, perch, plump, bung, sit down, lay down, stand up",
    "lift": "take, lift, fetch, hoist, raise, heave, remove",
    "grab": "pick, pick up, grab, collect, retrieve, grasp, grip, seize, hold, take hold of, grab hold of, get hold of",
    "get": "get",
    "find": "find, locate",
    "approach": "approach, enter, visit, head for, make for",
    "hurry": "hurry, rush",
}
"""A verb that is in two classes is read as the later, so a move wins over an action in place."""
_IRREGULAR = (
    "bring brought, take taken took, stand stood, leave left, lay laid, stick stuck, sit sat, hold held, slide slid, "
    "draw drawn drew, get got gotten, find found, spin spun, swing swung, go gone went, make made, put put, set set, "
    "begin began begun, rise rose risen, sleep slept, have had has, lie lain"
)


def _inflected(verbs: dict[str, str], *endings: str) -> Lexicon:
    """The verbs with these endings. Forms that English lacks ("puted") are made too, and do no harm."""
    pasts = {verb: forms for verb, *forms in map(str.split, _IRREGULAR.split(","))} if "ed" in endings else {}

    def forms(phrase: str) -> str:
        verb, *rest = phrase.split()
        stems = {verb, verb.removesuffix("e"), verb + verb[-1], verb.replace("rry", "rri"), verb.replace("lie", "ly")}
        spelt = {stem + ending for stem in stems for ending in endings} | set(pasts.get(verb, ()))
        return f"({'|'.join(spelt)}) {' '.join(rest)}"

    return Lexicon(**{kind: ",".join(map(forms, text.split(","))) for kind, text in verbs.items()})


VERBS = Lexicon(**_CLASSES)
PARTICIPLES, GERUNDS, PRESENTS = (
    _inflected(_CLASSES, "ed"),
    _inflected(_CLASSES, "ing"),
    _inflected(_CLASSES, "s", "es"),
)
VERB_FORMS = (VERBS, PARTICIPLES, GERUNDS, PRESENTS)
ACTION_VERBS = _inflected(_LISTED, "", "ed", "ing", "s", "es")
"""Any form of a verb, with the action that lists it, whatever its class."""
IDIOMS = Lexicon(
    "(take|have|grab|get) a (break|photo|step|shower|bath|drink|sip|picture|stand), "
    "(put out|roll up|roll out|set off|take apart|take in) (the|a|my|that|this), draw (a|an), set fire"
)
SAME = Lexicon(
    "[do] [the] same [thing] (with|for|to|goes for), (likewise|ditto) [with|for], repeat [that|this] (with|for)"
)
PRESENTATIVES = Lexicon("there (is|are), [do] [you] see, you know, as for")
"""These introduce a thing for a later "it": "there is a box by the bed; put it on the table"."""
_BE = "be|go|stand|sit|end up|get|live|be standing|be sitting"
COPULAS = Lexicon(
    wanted=f"(should|must|can|could|shall|will|gotta) [really|also|then|both|all|each|first|now] ({_BE}), "
    "(needs|need|has|have|ought|has "
    f"got|is|are|is supposed|is meant|is going) to ({_BE}), goes, go, belongs, belong, to (be|go), be, needs, need, "
    "gets, would (be|look|go|work|fit) (better|best|good|nice|great)",
    bound="should, must, has, have, ought",
    stated="is, are, was, were, ends up, end up, stands, sits, has been, have been, (is|are) being",
)
"""The verbs after a clause-initial object: "the box should be". Those marked `bound` need "face" to follow."""
