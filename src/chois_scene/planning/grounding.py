"""From a phrase to the instances that it may mean."""

from difflib import get_close_matches

from ..errors import InputError
from ..scenes.labels import NARROWER, UNLABELLED, is_plain, kind_of, label_of, singular
from ..scenes.scene import Instance, Scene

LISTED = 30


def ground(phrase: str, scene: Scene) -> list[list[Instance]]:
    """The instances that match, in groups from the closest match to the loosest. Raises if there are none."""
    groups = matches(phrase, scene.storey)
    if groups:
        return groups
    if matches(phrase, list(scene.instances)):
        raise InputError(f"The only {phrase!r} in the scene is on another storey. Choose that one with --storey.")
    labels = sorted({instance.label for instance in scene.storey} - {UNLABELLED})
    close = get_close_matches(label_of(phrase), sorted({*labels, *map(kind_of, labels)}), n=3, cutoff=0.7)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    more = f", and {len(labels) - LISTED} more (see `chois-scene scene`)" if len(labels) > LISTED else ""
    raise InputError(f"There is no {phrase!r} in the scene.{hint} It has: {', '.join(labels[:LISTED])}{more}.")


def matches(phrase: str, instances: list[Instance]) -> list[list[Instance]]:
    if phrase != phrase.casefold() and (named := [instance for instance in instances if instance.name == phrase]):
        return [named]  # the parser folds case, so capitals come only with an instance's own name, as in a plan
    ranked = [(rank, instance) for instance in instances if (rank := _rank(phrase, instance)) is not None]
    ranked = [(rank, instance) for rank, instance in ranked if instance.added] or ranked
    return [[instance for rank, instance in ranked if rank == k] for k in sorted({rank for rank, _ in ranked})]


def _rank(phrase: str, instance: Instance) -> int | None:
    if any(character.isdigit() for character in phrase):  # a numbered name means that one instance
        return 0 if _plain(phrase) == _plain(instance.name) else None
    wanted = label_of(phrase)
    words, label = _words(wanted), _words(instance.label)
    if words == label or _plain(phrase) == _plain(instance.name):
        return 0
    if instance.added:  # a file's name has its noun anywhere, as `lampRoundFloor` has
        own = {*label, *map(kind_of, label), *_words(label_of(instance.name))}
        if own >= set(words) or (is_plain(wanted) and kind_of(wanted) in own):
            return 1
    if kind_of(wanted) != instance.kind:
        return 3 if words == label[-len(words) :] else None  # a bedside table is a table, if nothing else is
    if set(words) <= set(label):
        return 1
    if not is_plain(wanted):
        return None  # "coffee table" is not just any table
    return 1 if is_plain(instance.label) and instance.label not in NARROWER else 2


def _words(label: str) -> list[str]:
    return [singular(word) for word in label.split()]


def _plain(name: str) -> str:
    return "".join(character for character in name.casefold() if character.isalnum())
