from dataclasses import fields

import pytest

import chois_scene
from chois_scene.options import SPECS, GenerationConfig, Options, Reading


def test_every_declared_option_has_a_field_that_carries_it_to_the_pipeline():
    carried = {one.name for one in (*fields(Options), *fields(GenerationConfig))} | {*Reading.__annotations__}
    assert SPECS.keys() - carried == {"betas", "character", "bones"}  # they are part of the body


@pytest.mark.parametrize(("function", "keyword"), [("run", "sead"), ("run", "guidance"), ("plan", "method")])
def test_a_keyword_that_is_not_the_functions_own_is_refused(function, keyword):
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        getattr(chois_scene, function)("walk to the sofa", **{keyword: "paper"})


def test_later_options_are_stored_only_when_they_are_on():
    first = dict.fromkeys(("start", "goal", "llm", "speed", "hands", "height")) | {"add": [], "planner": "grid"}
    assert Options.checked(method="full", recognise=False, reader=1).to_json() == first
    stored = Options.checked(method=" Paper", recognise={"a": "lamp"}, storey=0).to_json()
    assert stored == first | {"method": "paper", "recognise": True, "storey": 0}
