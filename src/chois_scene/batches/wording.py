"""Writes an instruction for sampled steps, and parses it back as `run` would, to check that it means just those."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np

from ..core.steps import Step
from ..errors import ChoisSceneError
from ..language.grammar import parse
from ..language.grounding.matching import ground, with_own_names
from ..language.grounding.mentions import Mention, mentions_in, recalled
from ..language.grounding.picking import colours_of
from ..language.nouns import singular_of
from ..language.phrases import describe
from ..language.relations import RELATION_KINDS
from ..scenes.labels import FLOORS, KINDS, WALLS, kind_of
from ..scenes.room_words import ANY_ROOM
from ..scenes.rooms import rooms_holding
from ..scenes.scene import Instance, Scene

VERBS = {
    "carry": ("carry {}", "put {}", "place {}", "set {}", "pick up {} and put {it}", "lift {} and set {it} down"),
    "push": ("push {}", "slide {}", "shove {}"),
    "pull": ("pull {}", "drag {}", "haul {}"),
    "move": ("move {}", "shift {}", "reposition {}"),
    "turn": ("turn {}", "rotate {}", "swivel {}"),
    "walk": ("walk", "go"),
    "take": ("pick up {}", "take {}", "grab {}"),
    "wait": ("wait", "pause"),
    "sit": ("sit", "sit down", "take a seat"),
    "lie": ("lie", "lie down"),
    "stand": ("stand up", "get up"),
    "look": ("look", "have a look"),
}
PUT_DOWN = ("put {}", "place {}", "set {} down")
"""For what is in hand already."""
PLACES = {name: kind.said for name, kind in RELATION_KINDS.items()}
OWN_PLACES = {
    ("walk", "near"): ("to {}", "over to {}", "up to {}"),
    ("sit", "on"): ("on {}",),
    ("sit", "near"): ("at {}",),
    ("lie", "on"): ("on {}",),
    ("look", "facing"): ("at {}",),
}
LINKS = (", then ", ", and then ", ". Then ", ". Next, ", ". After that, ")
SENTENCE_FORMS = ("{}.", "{}.", "{}.", "{}.", "please {}.")
TRIES = 6
ANCHORS_TRIED = 8


def sentence_for(steps: Sequence[Step], scene: Scene, rng: Random, by_name: bool = True) -> tuple[str, bool]:
    """The sentence, and whether it means exactly these instances.

    The last resort for a thing that no words single out is its name, or else its class.
    """
    phrases, moved = dict[str, list[str]](), [scene[step.object] for step in steps if step.object]
    for number, step in enumerate(steps):
        earlier = [scene[one.object] for one in steps[:number] if one.object]
        for name in filter(None, (step.object, *step.landmarks)):
            may_pick = all(one.kind != scene[name].kind for one in earlier)  # else it depends on where that one went
            if name not in phrases or name not in (one.name for one in earlier):
                phrases[name] = _phrases(scene[name], scene, moved, may_pick)
    if not by_name:
        phrases = {
            name: [f"the {_nouns(scene[name])[0]}"] if texts == [name] else texts for name, texts in phrases.items()
        }
        sentence = _worded(steps, phrases, rng)
        return sentence, means_exactly(sentence, steps, scene)
    names = {name: [name] for name in phrases}
    plain = {name: [f"the {scene[name].label}"] for name in phrases}
    no_picks = {
        name: [text for text in texts if not describe(text[4:]).relation] or [name] for name, texts in phrases.items()
    }
    for choices in [phrases] * TRIES + [no_picks] * TRIES + [names] * TRIES:
        if means_exactly(sentence := _worded(steps, choices, rng), steps, scene):
            return sentence, True
    return _worded(steps, plain, rng), False


def means_exactly(sentence: str, steps: Sequence[Step], scene: Scene) -> bool:
    mentions: list[Mention] = []
    try:
        parsed = [with_own_names(step, sentence, scene) for step in parse(sentence)]
        for asked, exact in zip(parsed, steps):
            said = recalled(asked, scene, mentions)
            meant = [_only(phrase, scene) if phrase else None for phrase in (said.object, *said.landmarks)]
            if replace(said, object=meant[0], landmarks=tuple(map(str, meant[1:]))) != exact:
                return False
            mentions += mentions_in(asked, exact)
    except ChoisSceneError:
        return False
    return len(parsed) == len(steps)


def _only(phrase: str, scene: Scene) -> str | None:
    closest = ground(phrase, scene)[0]
    return closest[0].name if len(closest) == 1 else None


def _worded(steps: Sequence[Step], phrases: dict[str, list[str]], rng: Random) -> str:
    text, held = "", set[str | None]()
    for step in steps:
        verb = rng.choice(PUT_DOWN if step.object in held else VERBS[step.action])
        it = _pronoun(phrases[step.object][0]) if step.object else ""
        words = [verb.format(it if step.object in held else step.object and rng.choice(phrases[step.object]), it=it)]
        if step.relation:
            forms = OWN_PLACES.get((step.action, step.relation), PLACES[step.relation])
            if step.relation == "on" and verb.startswith("carry"):  # and not "carry it on the table"
                forms = forms[:1]
            form = f"on the {step.level} shelf of {{}}" if step.level else rng.choice(forms)
            words.append(form.format(*(rng.choice(phrases[name]) for name in step.landmarks)))
        if step.seconds:
            words.append(f"for {step.seconds:g} seconds")
        held |= {step.object} if step.action == "take" else set()
        text += f"{rng.choice(LINKS) if text else ''}{' '.join(words)}"
    text = rng.choice(SENTENCE_FORMS).format(text)
    return text[0].upper() + text[1:]


def _pronoun(phrase: str) -> str:
    """Flowers and keys are one thing each, and still "them"."""
    noun = re.split(r" (?:in|closest to|of) ", phrase)[0].split()[-1].lower().rstrip("._0123456789")
    return "them" if noun != singular_of(noun) and noun not in ("canvas", "atlas", "lens", "thermos") else "it"


def _phrases(instance: Instance, scene: Scene, moved: list[Instance], may_pick: bool) -> list[str]:
    """The simplest referring expressions that fit only this instance, or else its name."""
    nouns = _nouns(instance)
    if plain := [f"the {noun}" for noun in nouns if _singles_out(f"the {noun}", instance, scene)]:
        return plain
    picks = (text for noun in nouns[:1] for text in _descriptions(noun, instance, scene, moved)) if may_pick else ()
    return list(islice((text for text in picks if _singles_out(text, instance, scene)), 1)) or [instance.name]


def _nouns(instance: Instance) -> list[str]:
    words = instance.label.split()
    tails = (" ".join(words[start:]) for start in range(max(len(words) - 2, 0), len(words)))
    return list(dict.fromkeys([*(tail for tail in tails if kind_of(tail) == instance.kind), instance.kind]))


def _descriptions(noun: str, instance: Instance, scene: Scene, moved: list[Instance]) -> Iterator[str]:
    """By its room, its look, both, and last by what it stands nearest to."""
    rooms = [f" in the {room.kind}" for room in rooms_holding(scene, instance)[:1] if room.kind != ANY_ROOM]
    looks = [*colours_of(instance)[:1], "small", "big", "tall"]
    yield from (f"the {noun}{room}" for room in rooms)
    yield from (f"the {look} {noun}{room}" for room in ("", *rooms) for look in looks)
    anchors = [one for one in scene.storey if one.kind in KINDS - FLOORS - WALLS - {instance.kind, "ceiling"}]
    counts = Counter(one.kind for one in anchors)
    anchors = [one for one in anchors if one not in moved and counts[one.kind] == 1]
    anchors.sort(key=lambda one: float(np.linalg.norm(one.bounds.mean(axis=0) - instance.bounds.mean(axis=0))))
    yield from (f"the {noun} closest to the {anchor.kind}" for anchor in anchors[:ANCHORS_TRIED])


def _singles_out(text: str, instance: Instance, scene: Scene) -> bool:
    return means_exactly(f"walk to {text}", [Step("walk", None, "near", (instance.name,))], scene)
