"""Writes a SmolLM2 model from the Hugging Face hub as a GGUF file, for `llama-server`.

Usage: python scripts/make_gguf.py OUT.gguf [MODEL]. It needs the `llama` extra.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def convert(folder: Path, out: Path) -> None:
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in FILES[:3])
    writer = gguf.GGUFWriter(out, "llama")
    _add_sizes(writer, config)
    _add_tokens(writer, config, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(folder / FILES[3]).items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            weights = _paired(weights, count)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokens(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    numbers, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _paired(weights: np.ndarray, heads: int) -> np.ndarray:
    """The hub's rotary embedding turns row k of a head with row k + half, and llama.cpp's turns neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def main(out: str, model: str = MODEL) -> None:
    partial = Path(out).with_suffix(".partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    convert(Path(snapshot_download(model, allow_patterns=FILES)), partial)
    partial.replace(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
