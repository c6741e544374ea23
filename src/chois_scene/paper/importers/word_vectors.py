"""Some of GloVe 840B's vectors. All its 2.2 million would take 5 GB as the release stores them."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from .sources import Sources, laid_out_as

GLOVE = "glove.840B.300d.txt"
VECTORS, ROWS = "our_vab_data.npy", "our_vab_idx.pkl"
"""What the release's `word_vectorizer.py` makes of it."""
COMMON_WORDS = 20_000
"""GloVe's first words, which are its commonest, are kept for the captions of other data."""
WordVectors = dict[str, Float[Array, "width"]]


def has_word_vectors(sources: Sources) -> bool:
    return bool(sources.find(GLOVE) or (sources.find(VECTORS) and sources.find(ROWS)))


def read_word_vectors(sources: Sources, needed: Collection[str]) -> WordVectors:
    """Those of the `needed` words that GloVe has, and of its common ones."""
    if (vectors := sources.find(VECTORS)) and (index := sources.find(ROWS)):
        rows = sources.unpickled(index)
        with laid_out_as(vectors, f"the word vectors of {index.name}"):
            kept = {word: row for word, row in rows.items() if row < COMMON_WORDS or word in needed}
            return dict(zip(kept, np.load(vectors, mmap_mode="r")[list(kept.values())].astype(np.float32)))
    text = sources.need(GLOVE, "GloVe, from nlp.stanford.edu/projects/glove")
    with laid_out_as(text, "GloVe's text file"):
        return _from_text(text, {word.encode() for word in needed})


def _from_text(path: Path, needed: Collection[bytes]) -> WordVectors:
    """Line by line. As in the release, a word that comes twice has its later vector."""
    vectors, width, line = WordVectors(), 0, b""
    with path.open("rb") as file:
        for row, line in enumerate(file):
            word, width = line[: line.find(b" ")], width or line.count(b" ")
            # Some copies have entries with spaces in them, such as "at name@domain.com". No caption's word has one.
            if (row < COMMON_WORDS or word in needed) and line.count(b" ") == width:
                vectors[word.decode()] = np.array(line.split(b" ")[1:], float).astype(np.float32)
    if not width or line.count(b" ") < width:
        raise ValueError("it is empty or cut off. Download it again.")
    return vectors
