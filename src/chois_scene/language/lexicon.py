"""A lexicon of multi-word phrases, and a cursor that reads tokens by it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

Words = tuple[str, ...]
Choices = list[list[Words]]
"""A phrase, as the words that may stand in each of its places."""


class ParseError(Exception):
    """Why the grammar refuses, and what would work, worded to follow "Cannot understand ...:"."""


class Lexicon:
    """Phrases and their meanings. Commas separate the phrases; `(a|b)` is a choice, and `[a|b]` may be left out.

    Of two meanings for the same words, the later holds.
    """

    def __init__(self, phrases: str = "", /, **meanings: str) -> None:
        texts = meanings or {"yes": phrases}
        self._start = _TrieNode([(key, _choices(one)) for key, text in texts.items() for one in text.split(",")])

    @property
    def first_words(self) -> set[str]:
        return set(self._start.following)

    @property
    def words(self) -> set[str]:
        return {word for _, choices in self._start.rests for choice in choices for words in choice for word in words}

    def match(self, words: Sequence[str], start: int) -> tuple[str, int]:
        """The meaning and the length of the longest phrase that starts there, or `("", 0)`."""
        found, end, branch = ("", 0), start, self._start
        while 0 <= end < len(words) and words[end] in branch.following:
            branch, end = branch.following[words[end]], end + 1
            if branch.meaning:
                found = branch.meaning, end - start
        return found


@dataclass
class _TrieNode:
    """A trie that is built only where it is read, since expanding every phrase would slow each start."""

    rests: list[tuple[str, Choices]]
    """The meaning of each phrase that has come this far, and what is left of it."""

    @cached_property
    def meaning(self) -> str:
        """That of the phrase which may end here, if any."""
        return next((key for key, choices in reversed(self.rests) if all(() in choice for choice in choices)), "")

    @cached_property
    def following(self) -> dict[str, "_TrieNode"]:
        rests = defaultdict(list)
        for key, choices in self.rests:
            for at, choice in enumerate(choices):
                for words in filter(None, choice):
                    rests[words[0]].append((key, [[words[1:]], *choices[at + 1 :]]))
                if () not in choice:
                    break
        return {word: _TrieNode(rest) for word, rest in rests.items()}


def _choices(pattern: str) -> Choices:
    parts = re.findall(r"\((.*?)\)|\[(.*?)\]|([^\s(\[]+)", pattern, re.DOTALL)
    texts = (f"{optional}|" if optional else either or word for either, optional, word in parts)
    return [[tuple(one.split()) for one in text.split("|")] for text in texts]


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

    def sees(self, lexicon: Lexicon, ahead: int = 0) -> str:
        """The meaning of the phrase that starts here, or "". `span` is its length, and `take` also passes it."""
        return lexicon.match(self.words, self.at + ahead)[0]

    def sees_any(self, *lexicons: Lexicon) -> bool:
        return any(map(self.sees, lexicons))

    def span(self, lexicon: Lexicon) -> int:
        return lexicon.match(self.words, self.at)[1]

    def take(self, lexicon: Lexicon) -> str:
        meaning, length = lexicon.match(self.words, self.at)
        self.at += length
        return meaning

    def since(self, start: int) -> str:
        return " ".join(self.words[start : self.at])
