"""The official evaluator's files, as one evaluator."""

import ast
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..tables.evaluator import KEYWORD_CLASSES, MARKS, Evaluator, State, Vocabulary, words_in
from ..task import PAPER_JOINTS, TASK_FRAMES
from .official_data import TOKENS, tokens_of
from .sources import CHOIS_DATA, Sources, laid_out_as
from .word_vectors import GLOVE, has_word_vectors, read_word_vectors

ENCODERS = ("movement_encoder", "motion_encoder", "text_encoder")
MOMENTS, KEYWORDS = "t2m_mean_std_jpos.p", "word_vectorizer.py"
LISTS = dict(zip(("Loc_list", "Body_list", "Obj_List", "Act_list", "Desc_list"), KEYWORD_CLASSES))


def read_evaluator(checkpoint: Any, path: Path, sources: Sources) -> tuple[Evaluator, list[str]]:
    """The evaluator, and warnings. Without the word files it gives FID alone."""
    with laid_out_as(path, "the evaluator's checkpoint"):
        tensors = {f"{part}.{name}": value.float() for part in ENCODERS for name, value in checkpoint[part].items()}
    file = sources.need(MOMENTS, CHOIS_DATA)
    moments = sources.unpickled(file)
    with laid_out_as(file, "the joints' means and spreads"):
        for name, key in (("mean", "jpos_mean"), ("spread", "jpos_std")):
            tensors[name] = torch.tensor(np.reshape(moments[key], 3 * len(PAPER_JOINTS))).float()
    source, missing = sources.find(KEYWORDS), []
    if not has_word_vectors(sources):
        missing.append(f"{GLOVE}, from nlp.stanford.edu/projects/glove")
    if not source:
        missing.append(f"{KEYWORDS}, from t2m_eval/utils in github.com/lijiaman/chois_release")
    vocabulary = _vocabulary(sources, _keywords(source), tensors) if source and not missing else None
    with laid_out_as(path, "the evaluator's checkpoint"):
        evaluator = Evaluator(tensors, vocabulary)
        evaluator.of_motion(torch.zeros(TASK_FRAMES, len(PAPER_JOINTS), 3))
        if vocabulary:
            evaluator.of_text("")
    return evaluator, [f"R-precision needs {what}. Give it with --with." for what in missing]


def _keywords(source: Path) -> dict[str, str]:
    with laid_out_as(source, "the source of the keyword lists"):
        try:
            lines = [line for line in ast.parse(source.read_bytes()).body if isinstance(line, ast.Assign)]
        except SyntaxError as error:
            raise ValueError(error) from error
        values = {ast.unparse(line.targets[0]): line.value for line in lines}  # read, never run
        return {word: kind for name, kind in reversed(LISTS.items()) for word in ast.literal_eval(values[name])}


def _vocabulary(sources: Sources, keywords: dict[str, str], tensors: State) -> Vocabulary:
    """With the words of the official captions, if they are at hand. Puts the vectors among the `tensors`."""
    needed = {*MARKS, *keywords}
    if folder := sources.find(TOKENS):
        for file in folder.glob("[!.]*.txt"):
            with laid_out_as(file, "a caption with its tokens"):
                needed.update(words_in(tokens_of(folder, file.stem) or ""))
    vectors = read_word_vectors(sources, needed)
    tensors["vectors"] = torch.tensor(np.array(list(vectors.values())))
    return Vocabulary(list(vectors), keywords, sorted(needed - vectors.keys()))
