"""From a phrase to the instances that it may mean."""

import re
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches

from ..errors import InputError
from ..motion.steps import Name, Step
from ..scenes.labels import (
    FLOORS,
    KINDS,
    NARROWER,
    UNLABELLED,
    WALLS,
    is_generic,
    is_plain,
    kind_of,
    label_of,
    singular,
)
from ..scenes.scene import Instance, Scene

LISTED = 30


def with_own_names(step: Step, instruction: str, scene: Scene) -> Step:
    """The step with its capitals back, wherever a phrase was typed just as an instance is named, with no "the"."""

    def as_typed(phrase: str) -> str:
        names = (one.name for one in scene.instances if one.name.casefold() == phrase)
        typed = (name for name in names if re.search(rf"(?<!(?i:the) )(?<!\w){re.escape(name)}", instruction))
        return next(typed, phrase)

    return replace(step, object=step.object and as_typed(step.object), landmarks=tuple(map(as_typed, step.landmarks)))


def ground(phrase: str, scene: Scene, besides: Collection[Instance] = ()) -> list[list[Instance]]:
    """The instances that match, in groups from the closest match to the loosest. Raises if there are none.

    Those in `besides` have another part in the step, and are given only if nothing else matches.
    """
    groups = matches(phrase, [one for one in scene.storey if one not in besides]) or matches(phrase, scene.storey)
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
    if isinstance(phrase, Name):
        return [[instance] for instance in instances if instance.name == phrase]
    named = [instance for instance in instances if phrase in (instance.name, instance.name.casefold())]
    if named and (phrase != phrase.casefold() or (is_generic(phrase) and phrase not in KINDS)):
        return [named]  # the parser folds case, so capitals come only with an instance's own name
    ranked = [(rank, instance) for instance in instances if (rank := _rank(phrase, instance)) is not None]
    ranked = [(rank, instance) for rank, instance in ranked if instance.added] or ranked
    groups = [[instance for rank, instance in ranked if rank == k] for k in sorted({rank for rank, _ in ranked})]
    return groups[:1] if label_of(phrase) in NARROWER else groups  # a chair is no armchair, where there is one


def _rank(phrase: str, instance: Instance) -> int | None:
    if any(character.isdigit() for character in phrase):  # a numbered name means that one instance
        return 0 if _plain(phrase) == _plain(instance.name) else None
    wanted = label_of(phrase)
    words, label = _words(wanted), _words(instance.label)
    if words == label or _plain(phrase) == _plain(instance.name):
        return 0
    if instance.added:  # a file's name has its noun anywhere, as `lampRoundFloor` has
        own = {*label, *map(kind_of, label), *_words(label_of(instance.name))}
        if kind_of(wanted) in FLOORS | WALLS:
            return None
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


def _plain(name: str) -> tuple[str, list[int]]:
    """A name's letters and numbers, however they are separated."""
    return "".join(filter(str.isalpha, name.casefold())), [int(digits) for digits in re.findall(r"\d{1,18}", name)]
