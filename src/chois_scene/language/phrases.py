"""What a phrase for a thing says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Description:
    noun: str
    """The words that name the kind of thing, or the instance."""
    other: bool = False
    """Whether it means one that no earlier step has named: "another chair"."""
    every: bool = False
    """Whether it means each one that matches: "all chairs"."""

    @property
    def picks(self) -> bool:
        """Whether it says which one, by its size or its place."""
        return False


def describe(phrase: str) -> Description:
    first, _, rest = phrase.partition(" ")
    if rest and first in ("another", "other", "all"):
        return Description(rest, other=first != "all", every=first == "all")
    return Description(phrase)
