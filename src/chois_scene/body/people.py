"""The body of a person with some traits, or of the default person."""

from dataclasses import replace
from functools import lru_cache

from .body import BODIES_KEPT, Body, bundled_at, bundled_body
from .clothes import dressed
from .hair import groomed
from .shapes import bare_body
from .traits import Traits


@lru_cache(maxsize=2 * BODIES_KEPT)
def body_of(traits: Traits | None, height_m: float | None = None) -> Body:
    """The same one each time, so that what is derived from it can be kept. It has the usual height unless given one."""
    if height_m is not None:
        return body_of(traits).resized(height_m) if traits else bundled_at(height_m)
    if traits is None:
        return bundled_body()
    solid = dressed(bare_body(traits), traits)
    return replace(groomed(solid, traits), without_hair=solid)
