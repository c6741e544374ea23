"""The official evaluator's files, as one evaluator."""

import ast
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..tables.evaluator import KEYWORD_CLASSES, Evaluator, State, Vocabulary
from ..task import PAPER_JOINTS, TASK_FRAMES
from .sources import CHOIS_EVALUATOR, Sources, laid_out_as

ENCODERS = ("movement_encoder", "motion_encoder", "text_encoder")
MOMENTS = "t2m_mean_std_jpos.p"
WORD_FILES = ("our_vab_data.npy", "our_vab_idx.pkl", "word_vectorizer.py")
"""As Guo et al. name them: GloVe's vectors, the row of each word, and the source that has the keyword lists."""
LISTS = dict(zip(("Loc_list", "Body_list", "Obj_List", "Act_list", "Desc_list"), KEYWORD_CLASSES))


def read_evaluator(checkpoint: Any, path: Path, sources: Sources) -> tuple[Evaluator, list[str]]:
    """The evaluator, and warnings. Without the word files it gives FID alone."""
    with laid_out_as(path, "the evaluator's checkpoint"):
        tensors = {f"{part}.{name}": value.float() for part in ENCODERS for name, value in checkpoint[part].items()}
    file = sources.need(MOMENTS, CHOIS_EVALUATOR)
    moments = sources.unpickled(file)
    with laid_out_as(file, "the joints' means and spreads"):
        for name, key in (("mean", "jpos_mean"), ("spread", "jpos_std")):
            tensors[name] = torch.tensor(np.reshape(moments[key], 3 * len(PAPER_JOINTS))).float()
    missing = [name for name in WORD_FILES if not sources.find(name)]
    vocabulary = None if missing else _vocabulary(sources, tensors)
    with laid_out_as(path, "the evaluator's checkpoint"):
        evaluator = Evaluator(tensors, vocabulary)
        evaluator.of_motion(torch.zeros(TASK_FRAMES, len(PAPER_JOINTS), 3))
        if vocabulary:
            evaluator.of_text("")
    advice = f"R-precision needs {' and '.join(missing)}, from {CHOIS_EVALUATOR}. Give the folder with --with."
    return evaluator, [advice] if missing else []


def _vocabulary(sources: Sources, tensors: State) -> Vocabulary:
    """Puts the vectors among the `tensors`."""
    vectors, index, source = (sources.need(name, CHOIS_EVALUATOR) for name in WORD_FILES)
    rows = sources.unpickled(index)
    with laid_out_as(vectors, f"the word vectors of {index.name}"):
        tensors["vectors"] = torch.tensor(np.load(vectors)[list(rows.values())]).float()
    with laid_out_as(source, "the source of the keyword lists"):
        try:
            lines = [line for line in ast.parse(source.read_bytes()).body if isinstance(line, ast.Assign)]
        except SyntaxError as error:
            raise ValueError(error) from error
        values = {ast.unparse(line.targets[0]): line.value for line in lines}  # read, never run
        keywords = {word: kind for name, kind in reversed(LISTS.items()) for word in ast.literal_eval(values[name])}
    return Vocabulary(list(rows), keywords)
