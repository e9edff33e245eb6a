"""A small chat model in llama.cpp's format, converted once and cached outside the project."""

import json
import os
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_QUANTIZED = gguf.GGMLQuantizationType.Q8_0


def model_file():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "baremo-tests" / "smollm2-135m-instruct.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        aside = path.with_suffix(f".{os.getpid()}.tmp")
        _convert(aside)
        aside.replace(path)
    return path


def _convert(path):
    config = _document("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, config)
    _add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer, config):
    tokenizer = _document("tokenizer.json")
    numbers, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(numbers, key=numbers.get)
    control = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_document("tokenizer_config.json")["chat_template"])


def _add_weights(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, tensor in sorted(safetensors.deserialize(_download("model.safetensors").read_bytes())):
        name, weights = names.get_name(key, try_suffixes=(".weight",)), _floats(tensor)
        if heads := rotated.get(key.split(".")[-2]):
            weights = _interleaved(weights, heads)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, _QUANTIZED), raw_dtype=_QUANTIZED)


def _floats(tensor):
    """numpy has no bfloat16, which is the upper half of a float32."""
    assert tensor["dtype"] == "BF16"
    upper_halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32)
    return (upper_halves << 16).view(np.float32).reshape(tensor["shape"])


def _interleaved(weights, heads):
    """The hub's format rotates the two halves of a head, and llama.cpp neighbouring rows."""
    halves = weights.reshape(heads, 2, -1, weights.shape[-1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def _document(name):
    return json.loads(_download(name).read_text("utf-8"))


def _download(name):
    return Path(hf_hub_download(REPOSITORY, name))
