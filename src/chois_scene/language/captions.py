"""The caption that the model is given: the action and the kind of object, without the destination."""

_TEMPLATES = {
    "carry": "lift the {0}, move the {0}, and put down the {0}",
    "push": "push the {0}, and release the hands",
    "pull": "pull the {0}, and set it back down",
    "turn": "turn the {0}, and release the hands",
    "open": "open the {0}, and release the hand",
    "close": "close the {0}, and release the hand",
}


def caption_for(action: str, kind: str) -> str:
    return _TEMPLATES[action].format(kind.replace("_", " "))
