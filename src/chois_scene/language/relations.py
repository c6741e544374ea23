"""The relations that a step can end in, and the words for them, in an instruction or in a phrase for a thing."""

from dataclasses import dataclass

from .lexicon import Lexicon


@dataclass(frozen=True)
class RelationKind:
    read: str
    """The phrases that the grammar reads, as a `Lexicon` takes them."""
    said: tuple[str, ...]
    """Those that `populate` writes, with `{}` for each landmark."""
    hint: str = ""
    """What a language model is told beside the name."""
    on_the_floor: bool = True
    """Whether it names open floor, where a walk, a pull or any other move may end."""
    to_a_room: bool = False
    """Whether its landmark is a room. The grammar reads it only before a word for one, and `populate` leaves it out."""

    @property
    def landmarks(self) -> int:
        return self.said[0].count("{}")


def _side(side: str) -> RelationKind:
    return RelationKind(
        f"[to|on|at|in] [the] {side} [side|hand side] of, (to|on|at) the {side} (from|next to)",
        (f"to the {side} of {{}}", f"to the {side} side of {{}}"),
    )


RELATION_KINDS = {
    "near": RelationKind(
        "flush with, (very|really|real) (close to|near|near to), next too, (near|nearer|nearby) [to], "
        "(near|close|next|beside) of, "
        "(next|close|closer|adjacent|next door) to, close by, beside, besides, by, alongside [of], along side, "
        "[up|flush] against, at, to, up to, toward, towards, as (close|near) as (possible|you can) to, (by|at|to|near) "
        "the (side|foot|end|head) of, in the (vicinity|direction) of, within reach of, side by side with",
        ("near {}", "next to {}", "close to {}", "beside {}"),
        hint="to, next to, beside, by, against",
    ),
    "on": RelationKind(
        "on, onto, on to, upon, atop, (on|onto|on to|to) [the] top of, on top",
        ("onto {}", "on {}", "on top of {}"),
        on_the_floor=False,
    ),
    "under": RelationKind(
        "under, beneath, underneath, below", ("under {}", "beneath {}", "underneath {}"), on_the_floor=False
    ),
    "between": RelationKind(
        "[in] between, [in] (halfway|midway) between, in the middle between",
        ("between {} and {}", "in between {} and {}"),
    ),
    "in_front_of": RelationKind("in front [of], (to|at|in) the front of, front of", ("in front of {}",)),
    "behind": RelationKind("[in] behind [of], in back of, (to|at) the (back|rear) of", ("behind {}",)),
    "left_of": _side("left"),
    "right_of": _side("right"),
    "facing": RelationKind(
        "(facing|to face|faces|face) [toward|towards], "
        "(to point|points|pointing|pointed|to look|looks|looking|aimed) (at|toward|towards), (points|pointing) to",
        ("to face {}", "towards {}", "so that it faces {}"),
        on_the_floor=False,
    ),
    "in": RelationKind(
        "in, into, in to, inside [of]",
        ("into {}",),
        hint="a room or an open container",
        on_the_floor=False,
        to_a_room=True,
    ),
}
"""The grammar, the language model's prompt and schema, plan files and `populate` all take their relations from here."""
RELATIONS = Lexicon(**{name: kind.read for name, kind in RELATION_KINDS.items() if not kind.to_a_room})
INTO = Lexicon(RELATION_KINDS["in"].read)
PICKERS = Lexicon(
    closest="(closest|nearest) [to]",
    farthest="(farthest|furthest) [away] from",
    source="[out|down] from, out of, off [of], from (off|on top of|the top of)",
)
