"""The words for how one thing stands to another, in an instruction or in a phrase for a thing."""

from .tables import Table

_SIDE = "[to|on|at|in] [the] {0} [side|hand side] of, (to|on|at) the {0} (from|next to)"
RELATIONS = Table(
    near="flush with, (very|really|real) (close to|near|near to), next too, (near|nearer|nearby) [to], "
    "(near|close|next|beside) of, "
    "(next|close|closer|adjacent|next door) to, close by, beside, besides, by, alongside [of], along side, "
    "[up|flush] against, at, to, up to, toward, towards, as (close|near) as (possible|you can) to, (by|at|to|near) "
    "the (side|foot|end|head) of, in the (vicinity|direction) of, within reach of, side by side with",
    on="on, onto, on to, upon, atop, (on|onto|on to|to) [the] top of, on top",
    under="under, beneath, underneath, below",
    between="[in] between, [in] (halfway|midway) between, in the middle between",
    in_front_of="in front [of], (to|at|in) the front of, front of",
    behind="[in] behind [of], in back of, (to|at) the (back|rear) of",
    left_of=_SIDE.format("left"),
    right_of=_SIDE.format("right"),
    facing="(facing|to face|faces|face) [toward|towards], "
    "(to point|points|pointing|pointed|to look|looks|looking|aimed) (at|toward|towards), (points|pointing) to",
)
PICKERS = Table(
    closest="(closest|nearest) [to]",
    farthest="(farthest|furthest) [away] from",
    source="[out|down] from, out of, off [of], from (off|on top of|the top of)",
)
