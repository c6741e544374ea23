"""What one person can move, and what two can carry."""

import numpy as np

from ..core.grasps import HOLDS
from .catalogue import usual_for
from .labels import BUILT_IN, FIXED, PLUMBED, SILLS, UNLABELLED
from .mass import LIFTED_KG, SLID_KG, mass_in_words, mass_kg
from .relations import is_on
from .scene import Instance, Scene
from .support import supports_in

TALLEST_M, HANDFUL_M, SMALLEST_M = 1.95, 0.08, 0.02
LONGEST_FOR_TWO_M = 2.6
_RESTS = {"on": "stands on", "in": "is in", "against": "leans against"}


def why_fixed(scene: Scene, instance: Instance, bearers: int = 1) -> str | None:
    """Why the instance cannot be moved by so many people, or None if it can."""
    return why_never_moved(scene, instance, bearers) or _why_laden(scene, instance)


def why_never_moved(scene: Scene, instance: Instance, bearers: int = 1) -> str | None:
    """Why it could not be moved even once whatever rests on it had been cleared."""
    own_file = instance.added and instance.source_id  # judged by its geometry, whatever its name says
    if instance.name in scene.reserved:
        return scene.reserved[instance.name]
    if instance.liquid:
        return "it is water"
    built_in = BUILT_IN | SILLS if scene.reader > 1 else BUILT_IN  # a plan of reader 1 may move a sill
    if instance.fixed or (instance.kind in built_in and not own_file):
        return _why_built_in(scene, instance)
    if instance.scanned and instance.given_mass_kg is None and instance.kind in FIXED | {UNLABELLED}:
        return "the scan does not show what it weighs; give its mass_kg with --labels"
    if scene.reader == 1 and instance.kind in FIXED and not own_file:
        return "it is too heavy for one person"
    if reason := _why_wrong_size(scene, instance, bearers):
        return reason
    if bearers > 1 and (reason := why_not_lifted(scene, instance, bearers)):
        return reason
    if _weighs_over(scene, instance, SLID_KG):
        return _too_heavy(instance, f"lift ({LIFTED_KG:g} kg) or slide ({SLID_KG:g} kg)")
    if on_floor(scene, instance):
        return None
    if not (support := supports_in(scene).of(instance)):
        return "it does not stand on anything"
    if support.relation == "against":
        return f"it does not stand on anything, but hangs on {support.instance.name!r}"
    return why_not_lifted(scene, instance, bearers)


def why_not_lifted(scene: Scene, instance: Instance, bearers: int = 1) -> str | None:
    if not _weighs_over(scene, instance, bearers * LIFTED_KG):
        return None
    if bearers > 1:
        return f"at {mass_in_words(instance)} it is too heavy even for two people to lift ({bearers * LIFTED_KG:g} kg)"
    return _too_heavy(instance, f"lift ({LIFTED_KG:g} kg)") + _advice_for_two(scene, instance)


def _advice_for_two(scene: Scene, instance: Instance) -> str:
    suits = instance.kind not in BUILT_IN and not instance.fixed and not _is_too_large(instance, 2)
    light = not _weighs_over(scene, instance, 2 * LIFTED_KG)
    return ", though two may manage: say 'two people carry ...'" if suits and light else ""


def _is_too_large(instance: Instance, bearers: int) -> bool:
    longest_m = LONGEST_FOR_TWO_M if bearers > 1 else max(hold.largest_side for hold in HOLDS.values())
    return bool(instance.size[:2].max() > longest_m or instance.size[2] > TALLEST_M)


def on_floor(scene: Scene, instance: Instance) -> bool:
    return bool(instance.bounds[0, 2] < scene.step_over_m)


def _weighs_over(scene: Scene, instance: Instance, limit_kg: float) -> bool:
    """Plans stored by reader 1 knew no masses, and must still be found possible."""
    return scene.reader > 1 and mass_kg(instance) > limit_kg


def _too_heavy(instance: Instance, deeds: str) -> str:
    return f"at {mass_in_words(instance)} it is too heavy for one person to {deeds}"


def _why_built_in(scene: Scene, instance: Instance) -> str:
    if instance.joint:
        return "it can only be opened and closed"
    if instance.kind == "rug":
        return "it is a floor covering"
    heavy = instance.kind in PLUMBED and why_not_lifted(scene, instance)
    return f"it is built in, and {heavy}" if heavy else "it is built in"


def _why_wrong_size(scene: Scene, instance: Instance, bearers: int) -> str | None:
    size = instance.size
    if _is_too_large(instance, bearers):
        fault, sides = "too large", " x ".join(f"{side:.1f}" for side in size)
    elif (tiny := np.sort(size)[1] < SMALLEST_M) or _is_in_wrong_units(instance):
        fault = "too small to take hold of" if tiny else f"far smaller than any {instance.label}"
        sides = " x ".join(f"{side:.2g}" for side in size.round(3))
    else:
        return None
    if instance.added and instance.source_id:
        return f"at {sides} m it is {fault}; if that is not its size, give it as in --add FILE,height=0.9"
    if fault != "too large":
        return f"at {sides} m it is {fault}"
    heavy = why_not_lifted(scene, instance, bearers)
    return f"at {sides} m it is {fault}" + (f", and {heavy}" if heavy else _advice_for_two(scene, instance))


def _is_in_wrong_units(instance: Instance) -> bool:
    """Whether an added file would fit in a hand, and is under half as long as any of its class that stands."""
    lengths_m = [one.least.max() for one in usual_for(instance.label) if one.place in ("floor", "low", "raised", "any")]
    in_a_hand = bool(instance.added and instance.source_id) and np.sort(instance.size)[1] < HANDFUL_M
    return bool(in_a_hand and instance.size.max() < min(lengths_m, default=0.0) / 2)


def _why_laden(scene: Scene, instance: Instance) -> str | None:
    for load, relation in supports_in(scene).loads(instance):
        if scene.reader == 1:  # its plans heeded only what stands squarely on the object
            counts = relation != "against" and load.kind not in FIXED and not on_floor(scene, load)
            counts = counts and is_on(scene, load.points, instance)
        else:
            counts = not (load.scanned and relation == "against") and load.kind not in BUILT_IN - {"rug"}
        if counts:
            return f"{load.name!r} {_RESTS[relation]} it"
    return None
