"""A deed: what one or more clauses ask for."""

from dataclasses import dataclass

from .clause import Clause
from .parts import Mention, Place
from .verbs import ACTIONS


@dataclass
class Deed:
    """One action on some things, or a walk if there are none."""

    clause: Clause
    """The first that speaks of it."""
    verbs: list[str]
    things: list[Mention]
    place: Place | None
    gapped: bool = False
    """Whether it borrows the verb of the deed before."""
    in_hand: bool = False
    """Whether it ends with a walk, the things not yet put down."""

    @property
    def action(self) -> str:
        actions = {ACTIONS.get(verb, verb) for verb in self.verbs}
        # In "pick up the lamp and pull it", or "pull it over and put it by", sliding is the manner that was meant.
        return next((action for action in ("walk", "turn", "push", "pull", "carry") if action in actions), "move")
