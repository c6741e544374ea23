"""The words that hold an instruction together. Contractions are spelt out before these are looked up."""

from .tables import Table

_VERBS = {
    "carry": "carry, bring, lug, deliver, transport, ferry, tote, schlep, cart, return",
    "put": "put, place, set, stand, leave, drop, drop off, lay, stick, pop, plop, plonk, plunk, deposit, rest, stack, "
    "stow, stash, store, lower, sit, perch",
    "take": "take, lift, fetch, hoist, raise, heave, remove",
    "pick": "pick, pick up, grab, collect, retrieve, grasp, grip, seize, hold, take hold of, grab hold of, get hold of",
    "push": "push, shove, slide, nudge, scoot, roll, wheel, scooch, shunt, budge",
    "pull": "pull, drag, haul, tug, tow, draw, yank",
    "move": "move, shift, relocate, reposition, position, transfer, park, tuck, arrange, situate, shuffle, maneuver, "
    "manoeuvre",
    "get": "get",
    "find": "find, locate",
    "turn": "turn, rotate, swivel, spin, point, aim, face, orient, orientate, reorient, angle, pivot, twist, swing",
    "walk": "walk, go, head, step, come, stroll, wander, proceed, navigate, amble, make your way, take a walk",
    "approach": "approach, visit",
    "hurry": "hurry, rush",
}
"""By what they say of the manner, and of whether a place after them is where the thing is or where it goes."""
ACTIONS = {"put": "carry", "take": "carry", "pick": "carry", "get": "move", "find": "move", "": "move"}
"""For the kinds of verb that are not named as their action is."""
_IRREGULAR = (
    "bring brought, take taken took, stand stood, leave left, lay laid, stick stuck, sit sat, hold held, slide slid, "
    "draw drawn drew, get got gotten, find found, spin spun, swing swung, go gone went, make made, put put, set set"
)


def _inflected(*endings: str) -> Table:
    """The verbs with these endings. Forms that English lacks ("puted") are made too, and do no harm."""
    pasts = {verb: forms for verb, *forms in map(str.split, _IRREGULAR.split(","))} if "ed" in endings else {}

    def forms(phrase: str) -> str:
        verb, *rest = phrase.split()
        stems = {verb, verb.removesuffix("e"), verb + verb[-1], verb.replace("rry", "rri")}
        spelt = {stem + ending for stem in stems for ending in endings} | set(pasts.get(verb, ()))
        return f"({'|'.join(spelt)}) {' '.join(rest)}"

    return Table(**{kind: ",".join(map(forms, text.split(","))) for kind, text in _VERBS.items()})


VERBS = Table(**_VERBS)
PARTICIPLES, GERUNDS, PRESENTS = _inflected("ed"), _inflected("ing"), _inflected("s", "es")
IDIOMS = Table("(take|have|grab|get) a (seat|nap|look|break|photo|rest|step|shower|bath|drink|sip)")

_SIDE = "[to|on|at] [the] {0} [side|hand side] of, (to|on|at) the {0} (from|next to)"
RELATIONS = Table(
    near="flush with, (very|really|real) (close to|near|near to), next too, (near|nearer|nearby) [to], "
    "(next|close|closer|adjacent|next door) to, close by, beside, besides, by, alongside [of], along side, "
    "[up|flush] against, at, to, up to, toward, towards, as (close|near) as (possible|you can) to, (by|at|to) the "
    "side of, in the (vicinity|direction) of, within reach of, side by side with",
    on="on, onto, on to, upon, atop, (on|onto|on to|to) [the] top of, on top",
    under="under, beneath, underneath, below",
    between="[in] between, [in] (halfway|midway) between, in the middle between",
    in_front_of="in front [of], (to|at|in) the front of, front of",
    behind="[in] behind, in back of, (to|at) the (back|rear) of",
    left_of=_SIDE.format("left"),
    right_of=_SIDE.format("right"),
    facing="(facing|to face|faces|face) [toward|towards], "
    "(to point|points|pointing|pointed|to look|looks|looking|aimed) (at|toward|towards), (points|pointing) to",
)
TOWARDS = {"to", "toward", "towards", "at", "in the direction of"}
"""After a verb of turning, these mean `facing`."""
EMPTY_PARTICLES = Table(
    "in (under|underneath|beneath|next|beside|against|close|closer), off (at|by|next|near|beside), away "
    "(on|under|behind|beside|by|next)"
)
"""The first word of these says nothing: "tuck it in under the desk", "drop it off at the door"."""
PICKERS = Table(
    closest="(closest|nearest) [to]",
    farthest="(farthest|furthest) [away] from",
    source="[out|down] from, off [of], from (off|on top of|the top of)",
)
_STANDING = "standing|sitting|lying|located|resting"
RELATIVES = Table(
    f"(that|which) (is|are) [currently] [{_STANDING}], (that|which) (stands|sits), ({_STANDING}|currently)"
)
"""After these, a place is where a thing is."""
RESULTS = Table(
    "(until|till|so|so that|such that) (it|they|its front) [is|are|stands|stand|sits|sit|ends up|end up|rests|will be] "
    "[standing|sitting|resting|positioned|placed], to (be|sit|stand|rest|end up)"
)
"""After these, a place is where a thing goes."""
ARRIVALS = Table("(until|till) (it|they|you) (reaches|reach|touches|touch|gets to|get to|is touching|meets)")
PARTICLES = Table(
    moving="over, up, down, back, around, round, along, across, out, all the way, on over, "
    "(across|through|along|down) the (room|floor|door|doorway|apartment|house|hall|hallway), "
    "(to|in|into) (a|the) (spot|place|position|space|gap|area), (in|into) (place|position), out of the way",
    still="right, just, directly, straight, somewhere, anywhere, neatly, snugly, exactly, immediately, safely, nice "
    "and",
)
DEGREES = Table("a (bit|little|little bit|tad|lot|touch), slightly, much, even")
"""Understood only before "closer"."""
THERE = Table(
    here="here, (to|up to|at) (the|that|this) (goal|target|point|spot), to here",
    there="there, to there, (to|in|at|on) (the|that) same (place|spot|location|position)",
)

_SPEEDS = {
    "slowly": "[very|really|nice and] (slowly|slow), at a (slow|leisurely) pace, leisurely, (take|taking) your time, "
    "as slowly as (possible|you can), unhurriedly",
    "quickly": "[very|really] (quickly|fast|quick), briskly, swiftly, rapidly, hurriedly, speedily, in a hurry, "
    "hurry up, as (fast|quickly) as (possible|you can), at a (fast|brisk|quick) pace, be quick [about it], make it "
    "(quick|fast|snappy)",
}
ADVERBS = Table(
    **_SPEEDS,
    first="first",
    last="last",
    also="too, also, as well",
    nothing="again, one (by one|at a time|after the other|after another), each, both, together",
)
ASIDES = Table(
    "and (stop|wait|stay|stand) there, ta, today, from (where it is|where it stands|its current position|its current "
    "spot|its place|its spot), nice and (easy|gentle|steady), if you would be so kind, if it is not too much to ask, "
    "(when|whenever) (possible|convenient), at some point, when you are free, [many] thanks again, [and] "
    "(cheers|thanks) (mate|man), [pretty] please, kindly, [and] [many] (thanks|thank you) [a lot|so much|very "
    "much|in advance|a bunch|a million], cheers, for (me|us), [right|for] now, right away, straight away, asap, as "
    "soon as (possible|you can), real quick, [very|really] (carefully|gently), possibly, maybe, perhaps, simply, um, "
    "uh, lol, if (you|you possibly) (could|can|would|will|please), if you (do|would) not mind, if possible, if you "
    "get a chance, if (that|it) is (ok|okay|alright|all right|possible|no trouble|not too much trouble) [with you], "
    "(when|whenever|if) you (get|have) (a|the) (chance|moment|minute|second|sec|time), (when|whenever) you (can|are "
    "ready|have time), at your convenience, no (rush|hurry), [and] be (careful|gentle) [with it], (with|using) "
    "(both|two|2|both your|both of your|your) hands, [and] use (both|two) hands, two handed"
)
"""These change nothing, wherever they stand."""

_PERSON = "(the|a) (person|character|avatar|human|man|woman|robot|agent)"
_DONE = "(that is|this is|it is|you are) [all] (done|finished|there|in place) [with that|with it]"
LEADS = Table(
    **_SPEEDS,
    chatter="you, go on and, though, would you care to, (would|could) you be a dear and, i was wondering, i "
    "(would|will) be grateful, that would (help|really help) [a lot], you are (the best|a star), ps, note, anyway, "
    "k, done, all done, the end, your (job|task), all (i|we) (need|want) is for you to, you will want to, (i|we) "
    "(would like|need|want) for you to, (i|we) (would|will) need you to, i am going to need you to, hmm, "
    "(hey|hi|hello) [there|again], yo, ok, okay, alright, all right, so, well, oh, yes, yeah, great, good, cool, "
    "perfect, sorry, sorry to bother you, excuse me, good (morning|afternoon|evening), robot, buddy, mate, dude, "
    "friend, my friend, assistant, just, actually, listen, by the way, btw, quick "
    "(one|favor|favour|task|job|question|request), (one|two|three|a few|a couple of) [more|last|quick] "
    "(thing|things|jobs|tasks), (task|tasks|todo|to do|steps|instruction|instructions|plan) [list], do (this|the "
    "following) [in order|in this order], in this order, that is (all|it), that (would|will) be "
    "(all|great|nice|lovely|perfect|helpful), (much|i would|i) (appreciate|appreciated) [it|that], appreciate it, "
    "[and] you are done, [and] let go [of it], [and] release it, (could|can|would|will) (you|we), (would|could) you "
    "be (able|willing|so kind as|kind enough|so good as) to, are you able to, (would it be|is it) possible (to|for "
    "you to), (i|we) (want|need|would like|would love) [you] to, (do you think|any chance|is there any chance|i "
    "wonder if|i was wondering if|i am wondering if|i was hoping|i hope) (you|we) (could|can|would|might), it "
    "(would|will) (be great|be nice|be good|be helpful|be lovely|help) (to|if you could|if you would), i would "
    "(appreciate it|be grateful|love it|like it) if you (could|would), (can|could|may) i (get|ask) you to, (you|we) "
    "(should|must|can|could|need to|have to|will need to|will|are to), need (to|you to), i think, let us, why "
    "(not|do not you|do not we), (go|come) [over|ahead] and, try (to|and), (be sure|make sure|remember|do not "
    "forget) to, make sure you, help (me|us) [to], [it is] time to, your (task|job) is to, (do me|do us) a "
    "(favor|favour) [and], be (a dear|a pal|so kind|kind) and, feel free to, while you are at it, to (start|begin) "
    "[with], for starters, do",
    inflects="i would really (like|love|appreciate) it if you, (would|do) you mind, mind, (how|what) about, try, "
    "(start|begin) [off] (by|with), help (me|us) with, (i need|i could use|can i get|give me) (help|a hand|some "
    "help) [with], it would (be great|be nice|help) if you, i would (appreciate it|be grateful|love it|like it) if "
    f"you, he, she, someone, [have|make|let|tell|ask|get] {_PERSON} [to|should|must], (finish|end) [up|off] by, "
    "by",
    wish="(i|we) would (like|love) to see, [what|all] (i|we) (want|need|would like) is, (i|we) [really|just|also] "
    "(want|need|would like|would really like|would also like|would love|would prefer) [for], want, need, would like, "
    "have, (can|could|may) (i|we) (have|get)",
    ensure="i would really (like|love|appreciate) it if, (make sure|ensure|see to it|make it so) [that], (it would "
    "be great|it would be nice|i would like it|i would love it|i would appreciate it) if",
    cause="make, let, can, could",
    then="then, next, next up, afterward, afterwards, later, subsequently, second, secondly, third, thirdly, fourth, "
    "fifth, (after|following) (that|this|which), after (doing|you do|you have done) (that|this|so), from there, "
    f"(once|when|after|as soon as) {_DONE}, (once|when) (done|finished|there), (once|when|after) you (have finished|"
    "finish|get there|arrive|have done that|have done so), having done (that|so), [with] that done, followed by",
    last="finally, lastly, last, last of all, last but not least, at the end, to finish [up|off]",
    first="first, firstly, first (of all|off|up|things first), before (anything|anything else|you do anything else)",
    earlier="(before|prior to) (that|this), beforehand, before (doing|you do) (that|this|so|it), before you (do|start)",
    before="[do that|do this|do it] (before|prior to) [you|you go and]",
    after="[do that|do this|do it] [only|right|just] (after|once|as soon as) [you|you have|having|you are done|you "
    "finish|you have finished|you are finished], when you (have|are done|have finished|finish), having",
    also="also, plus, additionally, in addition",
    manner="do (it|that|this|so)",
)
"""What stands between two clauses, or before the first."""
SAME = Table(
    "[do] [the] same [thing] (with|for|to|goes for), (likewise|ditto) [with|for], repeat [that|this] (with|for)"
)
NOTICES = Table("there (is|are), [do] [you] see, you know, as for")
"""These point a thing out, for an "it" to follow."""
_BE = "be|go|stand|sit|end up|get|live|be standing|be sitting"
LINKS = Table(
    wanted=f"(should|must|can|could|shall|will|gotta) [really|also|then] ({_BE}), (needs|need|has|have|ought|has "
    f"got|is|are|is supposed|is meant|is going) to ({_BE}), goes, go, belongs, belong, to (be|go), be, needs, need, "
    "gets, would (be|look|go|work|fit) (better|best|good|nice|great)",
    bound="should, must, has, have, ought",
    stated="is, are, was, were, ends up, end up, stands, sits, has been, have been",
)
"""From a thing at the head of a clause to what is said of it. Those marked `bound` need "face" to follow."""
COMPLAINTS = Table(
    "in (the|my|our) way, blocking (the|my) (way|door|doorway|path|view|tv|window), in the wrong (place|spot), "
    "too far [away]"
)
REASONS = Table(
    "where (i|we) can, to (get|keep) (it|them) out of the way, for (more|better|some) (sun|sunlight), "
    "(so|so that) (i|we|people|nobody|no one|everyone|guests|there|the room|the kids|my|she|he|you can), because, "
    "since, cause, as (i|we), in order to, to (make|free up|clear|create|save|leave|give me|give us|get) "
    "[some|more|the|a] (room|space|way|path|light), to (read|tidy up|tidy|clean up), for "
    "(reading|later|tonight|dinner|the party|the guests|more light|better light|better lighting|more space|more "
    "room), (so|so that) (it|they) (is|are) (out of the way|not in the way|easier|easy|handy|within reach|tidy), "
    "(so|so that) (it|they) (gets|get|can get|looks nice|looks better|stops blocking), (so|so that) (it|they) "
    "(does|do|will) not (block|get|fall), where it belongs"
)
REMARKS = Table(
    "(we|i) have (guests|people|company|visitors|friends), it is, i am, we are, (i|we) (want|need|would like) to, i "
    "can not, (guests|people) are, my back, the room"
)
"""These may open a remark that orders nothing, such as "it is dark in here"."""

_UNSUPPORTED = {
    "says what not to do": "not, never, no, avoid, without, except, nothing, neither, nor, instead, stop, cancel, "
    "rather",
    "sets a condition": "if, unless, when, whenever, whether, otherwise, else, provided, in case, only",
    "leaves a choice": "or, either, whichever, wherever",
    "asks for two things at once": "while, whilst, meanwhile, simultaneously, at the same time",
    "asks for a throw": "throw, toss, chuck, fling, hurl, kick, lob",
    "asks for a place inside something, and things go only on, under or beside others": "in, into, inside, within",
    "gives a direction, and not a place to end at": "away, forward, forwards, backward, backwards, sideways, left, "
    "clockwise, anticlockwise, counterclockwise, north, south, east, west, aside, apart, further, farther",
    "gives a distance or an angle": "(m|cm|mm|ft|meter|meters|metre|metres|centimeters|centimetres|inch|inches|feet|"
    "degree|degrees|deg|°|paces|halfway|yards)",
    "asks for one hand, and the hands cannot be chosen": "[with|using] [just|only] [your|the|a] "
    "(one|left|right|single) (hand|handed|arm)",
}
UNSUPPORTED = Table(**_UNSUPPORTED)
"""Each with the reason why it is refused."""
SPELLINGS = {
    **dict.fromkeys(("pls", "plz", "plse"), "please"),
    **dict.fromkeys(("thx", "ty", "thanx", "tnx", "tia"), "thanks"),
    **dict.fromkeys(("&", "+", "n", "adn"), "and"),
    **dict.fromkeys(("->", "→", "=>", "⇒", "➡", "⟶"), "to"),
    **{"u": "you", "ya": "you", "teh": "the", "nxt": "next", "w/": "with", "til": "until", "btwn": "between"},
    **{"infront": "in front", "ontop": "on top", "inbetween": "in between", "nextto": "next to", "pickup": "pick up"},
    **{"dont": "do not", "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not"},
    **{"let's": "let us", "lets": "let us", "id": "i would", "im": "i am", "wanna": "want to", "'em": "them"},
    **{"thats": "that is", "youre": "you are", "youve": "you have", "em": "them", "@": "at", "cuz": "because"},
    **{f"{word}'s": f"{word} is" for word in ("it", "that", "there", "here", "what", "where")},
}
CONTRACTIONS = {"n't": "not", "'d": "would", "'ve": "have", "'re": "are", "'ll": "will", "'m": "am"}
