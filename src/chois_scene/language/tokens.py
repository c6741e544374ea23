"""How many tokens a prompt has, roughly, since the server's tokeniser is not known."""

import re
from collections.abc import Iterable, Mapping

MARKS_PER_MESSAGE = 5
_FEWEST = re.compile(r"[\W_]?[^\W\d_]+|\d{1,3}| ?(?:[^\w\s]|_)+")
"""Byte-pair tokenisers split text about so before they merge anything."""
LEAST_SHARE = 0.85
"""Of those pieces, as a margin for a tokeniser that joins some."""
_MANY = re.compile(r"[A-Za-z]{1,8}|[!-/:-@\[-`{-~]{1,3}|[^ ]")
"""As a small vocabulary has it: a token for each digit, and several for a long word."""


def fewest_tokens(messages: Iterable[Mapping[str, str]]) -> int:
    return int(LEAST_SHARE * sum(len(_FEWEST.findall(message["content"])) for message in messages))


def likely_tokens(messages: Iterable[Mapping[str, str]]) -> int:
    return sum(MARKS_PER_MESSAGE + len(_MANY.findall(message["content"])) for message in messages)
