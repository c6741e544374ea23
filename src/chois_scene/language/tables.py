"""Tables of phrases, and a cursor that reads words by them."""

import re
from collections.abc import Sequence
from itertools import product

Words = tuple[str, ...]


class Unclear(Exception):
    """Why some words are not understood, to follow "Cannot understand ...:"."""


class Table:
    """Phrases and their meanings. Commas part the phrases; `(a|b)` is a choice, and `[a|b]` may be left out."""

    def __init__(self, phrases: str = "", /, **meanings: str) -> None:
        texts = meanings or {"yes": phrases}
        self.meanings = {words: key for key, text in texts.items() for one in text.split(",") for words in _spelt(one)}
        self.beginnings = {words[:end] for words in self.meanings for end in range(1, len(words) + 1)}

    def match(self, words: Sequence[str], start: int) -> tuple[str, int]:
        """The meaning and the length of the longest phrase that starts there, or `("", 0)`."""
        found, end = ("", 0), start + 1
        while end <= len(words) and (phrase := tuple(words[start:end])) in self.beginnings:
            if phrase in self.meanings:
                found = self.meanings[phrase], end - start
            end += 1
        return found


def _spelt(pattern: str) -> list[Words]:
    parts = re.findall(r"\((.*?)\)|\[(.*?)\]|([^\s(\[]+)", pattern, re.DOTALL)
    choices = [
        [*optional.split("|"), ""] if optional else (either or word).split("|") for either, optional, word in parts
    ]
    return [words for choice in product(*choices) if (words := tuple(" ".join(choice).split()))]


class Cursor:
    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.at = words, 0

    def peek(self, ahead: int = 0) -> str:
        """A word, or "" beyond either end."""
        return self.words[self.at + ahead] if 0 <= self.at + ahead < len(self.words) else ""

    def next(self) -> str:
        self.at += 1
        return self.peek(-1)

    def skip(self, *words: str) -> bool:
        """Passes the next word if it is one of these."""
        return self.peek() in words and bool(self.next())

    def sees(self, table: Table, ahead: int = 0) -> str:
        return table.match(self.words, self.at + ahead)[0]

    def span(self, table: Table) -> int:
        return table.match(self.words, self.at)[1]

    def take(self, table: Table) -> str:
        meaning, length = table.match(self.words, self.at)
        self.at += length
        return meaning

    def since(self, start: int) -> str:
        return " ".join(self.words[start : self.at])
