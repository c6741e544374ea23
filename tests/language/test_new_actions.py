"""A row added to `ACTIONS` is all that both parsers need. They read the table on import, so run in a fresh process."""

import json
import subprocess
import sys

import pytest

PROGRAM = """
import json, sys
from chois_scene import InputError
from chois_scene.core.steps import ACTIONS, Action

ACTIONS["kick"] = Action("kick, boot", "with a foot")
ACTIONS["perch"] = Action("perch", "on a seat", has_object=False)
ACTIONS["polish"] = Action("polish", "rub", has_destination=False)
ACTIONS["heft"] = Action("heft", "feel its weight", has_destination=False)
ACTIONS["nap"] = Action("nap", "sleep", has_object=False, has_destination=False, has_duration=True, default_seconds=9)

from chois_scene.language.answers import read_answer
from chois_scene.language.grammar import parse
from chois_scene.language.prompts import RULES

def result(text):
    try:
        return "; ".join(map(str, read_answer(text, False) if text.startswith("{") else parse(text)))
    except InputError as error:
        return f"refused: {error}"

print(json.dumps({text: result(text) for text in json.load(sys.stdin)} | {"prompt": RULES}))
"""


def answer(action, thing=None, relation=None, landmarks=(), seconds=None):
    step = dict(action=action, object=thing, relation=relation, landmarks=landmarks, speed=None, seconds=seconds)
    return json.dumps({"refusal": None, "steps": [step]})


STEPS = {
    "grab the box and boot it to the sofa": "kick 'box' near 'sofa'",
    "go to the sofa and perch on it": "walk near 'sofa'; perch on 'sofa'",
    "perch the box on the table": "carry 'box' on 'table'",
    "polish the box by the door and put it on the table": "polish 'box by the door'; carry 'box' on 'table'",
    "heft the box": "heft 'box'",
    "heft the box to the door": "carry 'box' near 'door'",
    "nap": "nap for 9 s",
    "a man pushes the box to the bed, naps for a minute and turns it to the tv": (
        "push 'box' near 'bed'; nap for 60 s; turn 'box' facing 'tv'"
    ),
    answer("polish", "box"): "polish 'box'",
    answer("nap"): "nap for 9 s",
    answer("nap", seconds=3): "nap for 3 s",
}
REFUSALS = {
    "boot the box": "has no destination",
    "polish the box to the door": "takes no destination",
    "heft the box out": "has no destination",
    "nap on the bed": "takes no place",
    "nap for 3 minutes": "from 1 to 120 s",
    answer("nap", seconds=0): "from 1 to 120 seconds",
    answer("nap", "box"): "null object",
    answer("polish", "box", "near", ["door"]): "null relation",
    answer("kick", "box", "near", ["door"], seconds=3): "null seconds",
}


@pytest.fixture(scope="module")
def results():
    texts = json.dumps([*STEPS, *REFUSALS])
    return json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], input=texts, text=True))


def test_a_row_gives_its_steps(results):
    assert {text: results[text] for text in STEPS} == STEPS


def test_a_row_gives_its_refusals(results):
    for text, cause in REFUSALS.items():
        assert results[text].startswith("refused") and cause in results[text]


def test_a_row_is_described_to_the_language_model(results):
    assert "- kick: with a foot\n" in results["prompt"]
    assert "- nap: sleep, with a null object, with a null relation" in results["prompt"]
