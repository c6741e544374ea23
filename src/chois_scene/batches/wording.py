"""Writes an instruction for sampled steps, and parses it back as `run` would, to check that it means just those."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np

from ..core.steps import Step
from ..errors import ChoisSceneError
from ..language.grammar import parse
from ..language.grounding.matching import ground, with_own_names
from ..language.grounding.mentions import Mention, mentions_in, recalled
from ..language.phrases import describe
from ..language.relations import RELATION_KINDS
from ..scenes.labels import FLOORS, KINDS, WALLS, kind_of
from ..scenes.scene import Instance, Scene

VERBS = {
    "carry": ("carry {}", "put {}", "place {}", "set {}", "pick up {} and put it", "lift {} and set it down"),
    "push": ("push {}", "slide {}", "shove {}"),
    "pull": ("pull {}", "drag {}", "haul {}"),
    "move": ("move {}", "shift {}", "reposition {}"),
    "turn": ("turn {}", "rotate {}", "swivel {}"),
    "walk": ("walk", "go"),
}
PLACES = {name: kind.said for name, kind in RELATION_KINDS.items()}
WALK_UP = ("to {}", "over to {}", "up to {}")
LINKS = (", then ", ", and then ", ". Then ", ". Next, ", ". After that, ")
SENTENCE_FORMS = ("{}.", "{}.", "{}.", "{}.", "please {}.")
TRIES = 6
ANCHORS_TRIED = 8


def sentence_for(steps: Sequence[Step], scene: Scene, rng: Random) -> tuple[str, bool]:
    """The sentence, and whether it means exactly these instances. Instance names are the last resort."""
    phrases, moved = dict[str, list[str]](), [scene[step.object] for step in steps if step.object]
    for number, step in enumerate(steps):
        earlier = [scene[one.object] for one in steps[:number] if one.object]
        for name in filter(None, (step.object, *step.landmarks)):
            may_pick = all(one.kind != scene[name].kind for one in earlier)  # else it depends on where that one went
            phrases[name] = _phrases(scene[name], scene, moved, may_pick)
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
            if (said.action, said.relation, meant) != (exact.action, exact.relation, [exact.object, *exact.landmarks]):
                return False
            mentions += mentions_in(asked, exact)
    except ChoisSceneError:
        return False
    return len(parsed) == len(steps)


def _only(phrase: str, scene: Scene) -> str | None:
    closest = ground(phrase, scene)[0]
    return closest[0].name if len(closest) == 1 else None


def _worded(steps: Sequence[Step], phrases: dict[str, list[str]], rng: Random) -> str:
    text = ""
    for step in steps:
        verb = rng.choice(VERBS[step.action]).format(step.object and rng.choice(phrases[step.object]))
        forms = WALK_UP if (step.action, step.relation) == ("walk", "near") else PLACES[step.relation or "near"]
        place = rng.choice(forms).format(*(rng.choice(phrases[name]) for name in step.landmarks))
        text += f"{rng.choice(LINKS) if text else ''}{verb} {place}"
    text = rng.choice(SENTENCE_FORMS).format(text)
    return text[0].upper() + text[1:]


def _phrases(instance: Instance, scene: Scene, moved: list[Instance], may_pick: bool) -> list[str]:
    """The simplest referring expressions that fit only this instance, or else its name."""
    words = instance.label.split()
    tails = (" ".join(words[start:]) for start in range(max(len(words) - 2, 0), len(words)))
    nouns = list(dict.fromkeys([*(tail for tail in tails if kind_of(tail) == instance.kind), instance.kind]))
    if plain := [f"the {noun}" for noun in nouns if _singles_out(f"the {noun}", instance, scene)]:
        return plain
    picks = (text for noun in nouns[:1] for text in _descriptions(noun, instance, scene, moved)) if may_pick else ()
    return list(islice((text for text in picks if _singles_out(text, instance, scene)), 1)) or [instance.name]


def _descriptions(noun: str, instance: Instance, scene: Scene, moved: list[Instance]) -> Iterator[str]:
    yield from (f"the {quality} {noun}" for quality in ("small", "big", "tall"))
    anchors = [one for one in scene.storey if one.kind in KINDS - FLOORS - WALLS - {instance.kind, "ceiling"}]
    anchors = [one for one in anchors if one not in moved and sum(other.kind == one.kind for other in anchors) == 1]
    anchors.sort(key=lambda one: float(np.linalg.norm(one.bounds.mean(axis=0) - instance.bounds.mean(axis=0))))
    for picker in ("closest to", "farthest from"):
        yield from (f"the {noun} {picker} the {anchor.kind}" for anchor in anchors[:ANCHORS_TRIED])


def _singles_out(text: str, instance: Instance, scene: Scene) -> bool:
    return means_exactly(f"walk to {text}", [Step("walk", None, "near", (instance.name,))], scene)
