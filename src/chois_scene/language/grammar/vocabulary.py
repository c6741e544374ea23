"""Lexicons of function words: particles, adverbs, relative markers, and constructions that are refused."""

from ..lexicon import Lexicon

ENDS = ("", ",", ";", ".", "and", "then")
"""The tokens that end a clause. The empty one is the end of the instruction."""
TOWARDS = {"to", "toward", "towards", "at", "in the direction of"}
"""After a verb of turning, these mean `facing`."""
ENDS_OF_THINGS = ("foot of", "end of", "head of")
EMPTY_PARTICLES = Lexicon(
    "in (under|underneath|beneath|next|beside|against|close|closer), off (at|by|next|near|beside), away "
    "(on|under|behind|beside|by|next)"
)
"""The first word of these says nothing: "tuck it in under the desk", "drop it off at the door"."""
_STANDING = "standing|sitting|lying|located|resting"
RELATIVES = Lexicon(
    f"(that|which) (is|are) [currently|at present] [{_STANDING}], (that|which) (stands|sits), ({_STANDING}|currently)"
)
"""After these, a place is where a thing is."""
RESULTS = Lexicon(
    "(until|till|so|so that|such that) (it|they|its front) [is|are|stands|stand|sits|sit|ends up|end up|rests|will be] "
    "[standing|sitting|resting|positioned|placed], to (be|sit|stand|rest|end up)"
)
"""After these, a place is where a thing goes."""
ARRIVALS = Lexicon("(until|till) (it|they|you) (reaches|reach|touches|touch|gets to|get to|is touching|meets|hits|hit)")
PARTICLES = Lexicon(
    moving="over, up, down, back, around, round, along, across, out, all the way, on over, "
    "(across|through|along|down) the (room|floor|door|doorway|apartment|house|hall|hallway), "
    "(to|in|into) (a|the) (spot|place|position|space|gap|area), (in|into) (place|position), out of the way",
    still="right, just, directly, straight, somewhere, anywhere, neatly, snugly, exactly, immediately, safely, nice "
    "and",
)
DEGREES = Lexicon("a (bit|little|little bit|tad|lot|touch), slightly, much, even")
"""Understood only before "closer"."""
THERE = Lexicon(
    here="here, (to|up to|at) (the|that|this) (goal|target|point|spot), to here",
    there="there, to there, (to|in|at|on) (the|that) same (place|spot|location|position)",
)

SPEEDS = {
    "slowly": "[very|really|nice and] (slowly|slow), at a (slow|leisurely) pace, leisurely, (take|taking) your time, "
    "as slowly as (possible|you can), unhurriedly",
    "quickly": "[very|really] (quickly|fast|quick), briskly, swiftly, rapidly, hurriedly, speedily, in a hurry, "
    "hurry up, as (fast|quickly) as (possible|you can), at a (fast|brisk|quick) pace, be quick [about it], make it "
    "(quick|fast|snappy)",
}
ADVERBS = Lexicon(
    **SPEEDS,
    first="first",
    last="last",
    also="too, also, as well",
    nothing="again, each, both, together",
)


_UNSUPPORTED = {
    "says what not to do; give only the steps that you want done": "not, never, no, avoid, without, except, nothing, "
    "neither, nor, instead, stop, cancel, rather",
    "sets a condition, which cannot be tested; leave it out": "if, unless, when, whenever, whether, otherwise, else, "
    "provided, in case, only",
    "leaves a choice open; name one object and one place": "or, either, whichever, wherever",
    "asks one person for two things at once; join the steps with 'then', or say 'while another person sits down'": (
        "while, whilst, meanwhile, simultaneously, at the same time"
    ),
    "relates several things at once; say 'put the cup next to the plate', or 'stack the two boxes'": "each other, one "
    "another",
    "asks for a spot that only --goal can give; say just 'on' or 'in'": "in the (middle|centre|center) of",
    "asks for a throw; say 'put'": "throw, toss, chuck, fling, hurl, kick, lob",
    "needs a room or a container, as in 'in the kitchen' or 'into the basket'": "in, into, inside, within",
    "gives a direction and no destination; name a landmark": "away, forward, forwards, backward, backwards, sideways, "
    "left, clockwise, anticlockwise, counterclockwise, north, south, east, west, aside, apart, further, farther",
    "gives a distance or an angle, which cannot be asked for; name a landmark": "(m|cm|mm|ft|meter|meters|metre|metres|"
    "centimeters|centimetres|inch|inches|feet|degree|degrees|deg|°|paces|halfway|yards)",
    "does not plainly choose the hands, as 'with one hand' and 'with your left hand' do": "[with|using] [just|only] "
    "[your|the|a] (one|left|right|single|other) (hand|handed|arm)",
}
UNSUPPORTED = Lexicon(**_UNSUPPORTED)
"""Each with the reason why it is refused."""
SPELLINGS = {
    **dict.fromkeys(("pls", "plz", "plse"), "please"),
    **dict.fromkeys(("thx", "ty", "thanx", "tnx", "tia"), "thanks"),
    **dict.fromkeys(("&", "+", "n", "adn"), "and"),
    **{"u": "you", "ya": "you", "teh": "the", "nxt": "next", "w/": "with", "til": "until", "btwn": "between"},
    **{"infront": "in front", "ontop": "on top", "inbetween": "in between", "nextto": "next to", "pickup": "pick up"},
    **{"dont": "do not", "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not"},
    **{"let's": "let us", "lets": "let us", "id": "i would", "im": "i am", "wanna": "want to", "'em": "them"},
    **{"thats": "that is", "youre": "you are", "youve": "you have", "em": "them", "@": "at", "cuz": "because"},
    **{f"{word}'s": f"{word} is" for word in ("it", "that", "there", "here", "what", "where")},
}
CONTRACTIONS = {"n't": "not", "'d": "would", "'ve": "have", "'re": "are", "'ll": "will", "'m": "am"}
