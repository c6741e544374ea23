"""From a phrase to the instances that it may mean."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce

from ...core.steps import Name, Step
from ...errors import InputError
from ...scenes.labels import FLOORS, KINDS, NARROWER, WALLS, is_generic, is_plain, kind_of, label_of, spelling
from ...scenes.room_words import room_kind
from ...scenes.scene import Instance, Scene
from ..nouns import SIZES
from ..phrases import Common, Description, describe, split_level
from .everyday import everyday_matches, is_high_table, singular_words
from .not_found import LISTED, MISSPELT, how_to_name, inventory, nearest_names
from .picking import Groups, by_level, by_place, by_quality, where
from .room_phrases import room_before, rooms_called, rooms_for

MOST_WORDS = 40
"""In a phrase, which may hold phrases in its turn."""


def with_own_names(step: Step, instruction: str, scene: Scene) -> Step:
    """The step with a `Name` wherever a phrase was typed just as an instance is named, with no "the".

    A name that is only a word in small letters, such as `chair`, is taken for that word, unless it is in quotes or
    the instruction also names another of its class, such as `chair_2`.
    """

    def typed(name: str, before: str = "") -> bool:
        return bool(re.search(rf"(?<!(?i:the) )(?<!\w){before}{re.escape(name)}(?!\w|[.:-]\w)", instruction))

    def is_meant(one: Instance, phrase: str) -> bool:
        siblings = (other.name for other in scene.instances if other.label == one.label and other is not one)
        marked = one.name != phrase or any(map(str.isdigit, phrase)) or typed(phrase, "[\"'`\u2018\u201c]")
        return typed(one.name) and (marked or any(map(typed, siblings)))

    def as_typed(phrase: str) -> str:
        alike = (
            []
            if isinstance(phrase, Name | Common)
            else [one for one in scene.instances if one.name.casefold() == phrase]
        )
        return next((Name(one.name) for one in alike if is_meant(one, phrase)), phrase)

    return replace(step, object=step.object and as_typed(step.object), landmarks=tuple(map(as_typed, step.landmarks)))


def ground(phrase: str, scene: Scene, besides: Collection[Instance] = ()) -> Groups:
    """The instances or rooms that match, in groups from the closest match to the loosest. Raises if there are none.

    Those in `besides` have another part in the step, and are given only if nothing else matches.
    """
    if len(phrase.split()) > MOST_WORDS:
        raise InputError(f"A phrase for a thing has {len(phrase.split())} words, and the limit is {MOST_WORDS}.")
    description, groups = _described(phrase, scene.storey)
    if names_a_room(phrase, scene):
        description, groups = describe(phrase), [list(rooms_for(describe(phrase).noun, scene))]
    elif within := _in_its_room(description.noun, groups, scene):
        groups = within
    elif not groups:
        raise _missing(phrase, description, scene)
    elif not description.picks:
        return matches(phrase, [one for one in scene.storey if one not in besides]) or groups
    if not (picked := _picked(description, groups, scene)):
        names = ", ".join([repr(one.name) for group in groups for one in group][:LISTED])
        raise InputError(f"There is no {phrase!r} in the scene. Say just {description.noun!r}, or name one: {names}.")
    return where(picked, lambda one: one not in besides) or picked


def names_a_room(phrase: str, scene: Scene) -> bool:
    """A thing that is labelled "kitchen" is that thing, but a floor or a wall only has its room's name."""
    noun = describe(phrase).noun
    if not room_kind(noun):
        return False
    things = [one for group in matches(phrase, scene.storey) for one in group]
    if isinstance(phrase, Name):
        return not things
    return all(one.kind in {*FLOORS, *WALLS, "ceiling"} or (one.added and not room_kind(one.label)) for one in things)


def _in_its_room(noun: str, groups: Groups, scene: Scene) -> Groups:
    """For "kitchen chair", the chairs in the kitchen, unless a label has those words. `groups` match them all."""
    split = None if isinstance(noun, Name) else room_before(noun)
    if not split or any(_rank(noun, one) == 0 or split[0] in one.label for group in groups for one in group):
        return []
    rooms: list[Instance] = [room for room in rooms_called(split[0], scene) if room.storey == scene.storey_number]
    within = by_place(_described(split[1], scene.storey)[1], "in", [rooms], scene) if rooms else []
    plain = [one for group in within for one in group]
    return _with_first(where(groups[:1], lambda one: one in plain), within)


def matches(phrase: str, instances: list[Instance]) -> Groups:
    """The instances of the kind that a phrase names. Which of them it picks takes a scene: see `ground`."""
    return _described(phrase, instances)[1]


def _described(phrase: str, instances: list[Instance]) -> tuple[Description, Groups]:
    """Words that a label has as they stand, as "Lamp on stand" has, pick nothing."""
    if isinstance(phrase, Name):
        named = [one for one in instances if one.name == phrase] or [one for one in instances if phrase in one.members]
        return Description(phrase), [[one] for one in named]
    description = describe(phrase)
    whole = phrase.split(maxsplit=1)[1] if description.other or description.every else phrase
    if description.picks and (groups := _of_kind(whole, instances)):
        return Description(whole), groups
    groups = _of_kind(description.noun, instances)
    if description.every and groups and groups[0][0].added:  # what was added wins a phrase, but is only one of "all"
        own = _of_kind(description.noun, [one for one in instances if not one.added])[:1]
        groups = [[one for group in (groups[0], *own) for one in group]]
    plainly = not (description.qualities or description.every) and description.relation in (None, "in")
    if description.noun == "table" and plainly:  # a plain "table" is sooner one to sit at
        groups = _with_first(where(groups, is_high_table), groups)
    return description, groups


def _picked(description: Description, groups: Groups, scene: Scene) -> Groups:
    """Whatever only narrows the choice comes before what takes the most or the least of those left."""
    landmarks, level = [], None
    for said in description.landmarks:
        level, landmark = split_level(said)
        if describe(landmark).other:
            raise InputError(f"{landmark!r} cannot tell which {description.noun!r} is meant. Use its instance name.")
        landmarks.append(ground(landmark, scene)[0])
    sizes = [] if description.relation in ("closest", "farthest") else [q for q in description.qualities if q in SIZES]
    for quality in description.qualities:
        groups = groups if quality in sizes else by_quality(groups, quality)
    if groups and description.relation:
        groups = by_place(groups, description.relation, landmarks, scene)
    if level:
        groups = by_level(groups, level, landmarks[0])
    return reduce(by_quality, sizes, groups)


def _missing(phrase: str, description: Description, scene: Scene) -> InputError:
    noun = description.noun
    if matches(phrase, list(scene.instances)):
        return InputError(f"The only {noun!r} in the scene is on another storey. Choose that one with --storey.")
    hint = nearest_names(noun, scene)
    *unknown, last = label_of(noun).split()
    if unknown and (misspelt := nearest_names(noun, scene, MISSPELT)):
        return InputError(f"There is no {noun!r} in the scene.{misspelt}")
    if unknown and (like := _of_kind(last, scene.storey)):
        hint = (
            f" No {last!r} is labelled {' '.join(unknown)!r}. Pick one by its size, colour or place, or name it: "
            f"{', '.join([repr(one.name) for group in like for one in group][:LISTED])}."
        )
    return InputError(f"There is no {noun!r} in the scene.{hint}{inventory(scene)}{how_to_name(scene)}")


def _of_kind(phrase: str, instances: list[Instance]) -> Groups:
    """By name, by label, by size and shape where no label has the very words, and last by the name of a part."""
    named = [instance for instance in instances if phrase in (instance.name, instance.name.casefold())]
    if named and (phrase != phrase.casefold() or (is_generic(phrase) and phrase not in KINDS)):
        return [named]  # the parser folds case, so capitals come only with an instance's own name
    ranked = [(rank, instance) for instance in instances if (rank := _rank(phrase, instance)) is not None]
    ranked = [(rank, instance) for rank, instance in ranked if instance.added] or ranked
    groups = [[instance for rank, instance in ranked if rank == k] for k in sorted({rank for rank, _ in ranked})]
    words = singular_words(label_of(phrase))
    has_the_words = any(rank == 1 and set(words) <= set(singular_words(one.label)) for rank, one in ranked)
    if not has_the_words and not any(rank == 0 or one.added for rank, one in ranked):
        groups = _with_first(everyday_matches(phrase, instances), groups)
    if not groups:
        groups = [[one] for one in instances if spelling(phrase) in map(spelling, one.members)]
    return groups[:1] if " ".join(words) in NARROWER else groups  # a chair is no armchair, where there is one


def _with_first(first: Groups, groups: Groups) -> Groups:
    moved = {one for group in first for one in group}
    return [*first, *where(groups, lambda one: one not in moved)]


def _rank(phrase: str, instance: Instance) -> int | None:
    if any(character.isdigit() for character in phrase):  # a numbered name means that one instance
        return 0 if spelling(phrase) == spelling(instance.name) else None
    wanted = label_of(phrase)
    words, label = singular_words(wanted), singular_words(instance.label)
    if words == label or spelling(phrase) == spelling(instance.name):
        return 0
    if instance.added:  # a file's name has its noun anywhere, as `lampRoundFloor` has
        own = {*label, *map(kind_of, label), *singular_words(label_of(instance.name))}
        if kind_of(wanted) in FLOORS | WALLS:
            return None
        if own >= set(words) or (is_plain(wanted) and kind_of(wanted) in own):
            return 1
    if kind_of(wanted) != instance.kind:
        return 3 if words == label[-len(words) :] else None  # a bedside table is a table, if nothing else is
    if set(words) <= set(label) or (instance.joint and set(map(kind_of, words)) <= set(map(kind_of, label))):
        return 1  # a refrigerator door is a fridge door
    if not is_plain(wanted):
        return None  # "coffee table" is not just any table
    return 1 if is_plain(instance.label) and instance.label not in NARROWER else 2
