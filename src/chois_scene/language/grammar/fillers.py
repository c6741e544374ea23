"""Lexicons of the words that are no part of an action: politeness, connectives, reasons and small talk."""

from ..lexicon import Lexicon
from .vocabulary import SPEEDS

FILLERS = Lexicon(
    "and (stop|stay|stand) there, ta, today, from (where it is|where it stands|its current position|its current "
    "spot|its place|its spot), nice and (easy|gentle|steady), if you would be so kind, if it is not too much to ask, "
    "(when|whenever) (possible|convenient), at some point, when you are free, [many] thanks again, [and] "
    "(cheers|thanks) (mate|man), [pretty] please, kindly, [and] [many] (thanks|thank you) [a lot|so much|very "
    "much|in advance|a bunch|a million], cheers, for (me|us), [right|for] now, right away, straight away, asap, as "
    "soon as (possible|you can), real quick, [very|really] (carefully|gently), possibly, maybe, perhaps, simply, um, "
    "uh, lol, if (you|you possibly) (could|can|would|will|please), if you (do|would) not mind, if possible, "
    "if (that|it) is (ok|okay|alright|all right|possible|no trouble|not too much trouble) [with you], "
    "(when|whenever|if) you (get|have) (a|the) (chance|moment|minute|second|sec|time), (when|whenever) you (can|are "
    "ready|have time), at your convenience, no (rush|hurry), [and] be (careful|gentle) [with it], by hand, on foot, "
    "one (by one|at a time|after the other|after another), "
    "by (the|its) (handle|handles|legs|pole|backrest)"
)
"""The tokeniser drops these wherever they stand."""
_DONE = "(that is|this is|it is|you are) [all] (done|finished|sorted|there|in place) [with that|with it]"
_JOB = "goal|aim|objective|task|job|chore|mission|assignment|idea|plan|request|step|thing"
_GLAD = (
    "(it would|it will|i would|we would) (be great|be nice|be good|be helpful|be lovely|be awesome|be amazing|"
    "be perfect|be glad|be happy|be grateful|be thankful|help|appreciate it|love it|like it|really appreciate it|"
    "really like it|really love it)"
)
_TO_DO = "(you|we) (need to|have to|should|must) do"


def _task_openers(ranks: str) -> str:
    """Lead-ins such as "your next job is to". Listed word by word, so that none can negate or doubt."""
    return (
        f"[the|your|my|our|today's] {ranks} ({_JOB}) [here|now|for you|to do] (is|will be) [for you] to, "
        f"the {ranks} thing (to do|you need to do|you have to do) is [to], as (a|the|your) {ranks} (step|task|job)"
    )


CONNECTIVES = Lexicon(
    **SPEEDS,
    filler=f"{_task_openers('[main|only|whole]')}, (all|what) [that] {_TO_DO} is [to], "
    "(all|what) (i|we) (want|need|would like) you to do is [to], (i|we) (want|need|would like|ask|request) that you, "
    "(i|we) (ask|am asking|are asking|expect|would ask|would like to ask|want to ask) you to, "
    "you (are|will be) (asked|required|supposed|expected|going|instructed|requested) to, you (ought|have got) to, "
    "it is (necessary|needed|required|your job|your task) to, is possible to, "
    "(would it be|is it|it would be) (possible|ok|okay|alright|all right|great|nice|good|helpful|lovely) [for you] to, "
    "would it be (too much trouble|a bother|too much to ask) [for you] to, is there (a|any) way (you|we) (could|can), "
    "(could|can|may|might) i (get|ask|trouble) you to, (could|can|would) you (manage|like) to, "
    f"{_GLAD} if you (could|would), (i|we) (want|need|would like) you, you need, how about (you|we), "
    "do you want to, (i|we) (would like|want) to (see|have) you, see if you can, go ahead, "
    "you, go on and, though, would you care to, (would|could) you be a dear and, i was wondering, i "
    "(would|will) be grateful, that would (help|really help) [a lot], you are (the best|a star), ps, note, anyway, "
    "in (this|the) (scene|clip|animation), "
    "k, done, all done, the end, your (job|task), all (i|we) (need|want) is for you to, you will want to, (i|we) "
    "(would like|need|want) for you to, (i|we) (would|will) need you to, i am going to need you to, hmm, "
    "(hey|hi|hello) [there|again], yo, ok, okay, alright, all right, so, well, oh, yes, yeah, great, good, cool, "
    "perfect, sorry, sorry to bother you, excuse me, good (morning|afternoon|evening), robot, buddy, mate, dude, "
    "friend, my friend, assistant, just, actually, listen, by the way, btw, quick "
    "(one|favor|favour|task|job|question|request), (one|two|three|a few|a couple of) [more|last|quick] "
    "(thing|things|jobs|tasks), (task|tasks|todo|to do|steps|instruction|instructions|plan) [list], do (this|the "
    "following) [in order|in this order], in (this|that) order, "
    "that is (all|it), that (would|will) be "
    "(all|great|nice|lovely|perfect|helpful), (much|i would|i) (appreciate|appreciated) [it|that], appreciate it, "
    "[and] you are done, [and] let go [of it], [and] (release|releases) it, "
    "(could|can|would|will) (you|we), (would|could) you "
    "be (able|willing|so kind as|kind enough|so good as) to, are you able to, "
    "(i|we) (want|need|would like|would love) [you] to, (do you think|any chance|is there any chance|i "
    "wonder if|i was wondering if|i am wondering if|i was hoping|i hope) (you|we) (could|can|would|might), it "
    "(would|will) (be great|be nice|be good|be helpful|be lovely|help) to, (you|we) "
    "(should|must|can|could|need to|have to|will need to|will|are to), need (to|you to), i think, let us, why "
    "(not|do not you|do not we), (go|come) [over|ahead] and, try (to|and), (be sure|make sure|remember|do not "
    "forget) to, make sure you, help (me|us) [to], [it is] time to, (do me|do us) a "
    "(favor|favour|solid) [and], be (a dear|a pal|a love|so kind|kind|kind enough) and, right then, "
    " feel free to, while you are at it, to (start|begin) "
    "[with], for starters, do",
    inflects=f"{_GLAD} if you, (would|do) you mind, mind, (how|what) about, try, "
    "(start|begin) [off] (by|with), help (me|us) with, (i need|i could use|can i get|give me) (help|a hand|some "
    "help) [with], (finish|end|finishes|ends) [up|off] by, (starts|begins) by, by",
    wish="(i|we) would (like|love) to see, [what|all] (i|we) (want|need|would like) is, (i|we) [really|just|also] "
    "(want|need|would like|would really like|would also like|would love|would prefer) [for], want, need, would like, "
    "[let me] have, i am going to need, (can|could|may) (i|we) (have|get)",
    ensure=f"{_GLAD} if, (i|we) (want|need|would like) that, (make sure|ensure|see to it|make it so) [that]",
    cause="make, let, can, could",
    then="then, next, next up, afterward, afterwards, later, subsequently, thereafter, "
    "whereupon, post that, in the next step, in [the] (second|third) place, "
    " second, secondly, third, thirdly, fourth, "
    f"fifth, {_task_openers('(second|third|fourth|fifth|next)')}, the (second|third|fourth|fifth|next) is to, "
    "later on, next thing, with that out of the way, follow that by, step (two|three|four|five) [is to], "
    "(after|following) (that|this|which), after (doing|you do|you have done) (that|this|so), from there, "
    f"(once|when|after|as soon as) {_DONE}, (once|when) (done|finished|there), (once|when|after) you (have finished|"
    "finish|get there|arrive|have done that|have done so), having done (that|so), [with] that done, followed by",
    last="at the last, in [the] last place, finally, lastly, last, last of all, "
    "last but not least, (at|in) the end, at last, to finish [up|off], "
    f"the (last|final) is to, {_task_openers('(last|final)')}",
    first="first, firstly, first (of all|off|up|thing|things first), at [the] first, in [the] first place, "
    "before (anything|anything else|you do anything else), "
    f"the first is to, {_task_openers('first')}, step one [is to]",
    earlier="(before|prior to) (that|this), beforehand, before (doing|you do) (that|this|so|it), before you (do|start)",
    before="[do that|do this|do it] (before|prior to) [you|you go and]",
    after="[do that|do this|do it] [only|right|just] (after|once|as soon as) [you|you have|having|you are done|you "
    "finish|you have finished|you are finished], when you (have|are done|have finished|finish), having",
    also="also, plus, additionally, in addition",
    manner="do (it|that|this|so)",
)
"""What stands before a clause. A `filler` means nothing; after one that `inflects` the verb may end in -ing or -ed;
`wish`, `ensure` and `cause` set the clause's mood; the rest give the order or the pace of the steps."""
COMPLAINTS = Lexicon(
    "in (the|my|our) way, blocking (the|my) (way|door|doorway|path|view|tv|window), in the wrong (place|spot), "
    "too far [away]"
)
REASONS = Lexicon(
    "where (i|we) can, to (get|keep) (it|them) out of the way, for (more|better|some) (sun|sunlight), "
    "(so|so that) (i|we|people|nobody|no one|everyone|guests|there|the room|the kids|my|she|he|you can), because, "
    "since, cause, as (i|we), in order to, to (make|free up|clear|create|save|leave|give me|give us|get) "
    "[some|more|the|a] (room|space|way|path|light), to (read|tidy up|tidy|clean up), for "
    "(reading|later|tonight|dinner|the party|the guests|more light|better light|better lighting|more space|more "
    "room), (so|so that) (it|they) (is|are) (out of the way|not in the way|easier|easy|handy|within reach|tidy), "
    "(so|so that) (it|they) (gets|get|can get|looks nice|looks better|stops blocking), (so|so that) (it|they) "
    "(does|do|will) not (block|get|fall), where it belongs"
)
SMALL_TALK = Lexicon(
    "(we|i) have (guests|people|company|visitors|friends|a meeting|a party), it is, i am, we are, "
    "(i|we) (want|need|would like) to, i can not (see|read|reach|sleep|work|get past|get through), "
    "(guests|people) are, my back, the room"
)
"""These may open a sentence that asks for nothing, such as "it is dark in here"."""
