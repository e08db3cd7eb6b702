"""Turns SmolLM2-135M-Instruct, which scripts/backends/frameworks downloads, into a GGUF."""

import json
import os
import zlib
from pathlib import Path

import gguf
import numpy as np
from harness import TOOLS

SOURCE = TOOLS / "SmolLM2-135M-Instruct"
# The model's own ChatML, and tools in the manner of Hermes, which its template lacks. The
# model is too small to call one unless it is shown how, so each tool comes with examples.
TEMPLATE = r"""{%- if tools %}{{ '<|im_start|>system\nTools:\n' }}
{%- for tool in tools %}{{ (tool | tojson) + '\n' }}{% endfor %}{{ '<|im_end|>\n' }}{% endif %}
{%- for message in messages %}
{%- if tools and message.role == 'user' %}
{%- for key, rule in tools[0].function.parameters.get('properties', {}).items() %}
{%- for value in (rule.enum or [])[:2] %}
{{- '<|im_start|>user\n' + message.content + '<|im_end|>\n<|im_start|>assistant\n<tool_call>\n' }}
{{- '{"name": "' + tools[0].function.name + '", "arguments": {"' + key + '": "' + value + '"}}' }}
{{- '\n</tool_call><|im_end|>\n' }}{% endfor %}{% endfor %}{% endif %}
{{- '<|im_start|>' + message.role + '\n' + (message.content or '') }}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
{{- (call.function.arguments | tojson) + '}\n</tool_call>' }}
{%- endfor %}{{ '<|im_end|>\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"""


def tensors():
    """A safetensors file of bfloat16."""
    data = np.memmap(SOURCE / "model.safetensors", np.uint8, "r")
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            halves = data[start + first : start + end].view(np.uint16)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_tokenizer(writer, config):
    tokenizer = json.loads((SOURCE / "tokenizer.json").read_text())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(vocabulary))]
    )
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(TEMPLATE)


def write_model(path):
    config = json.loads((SOURCE / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    draft = path.with_suffix(f".{os.getpid()}")
    writer = gguf.GGUFWriter(draft, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in tensors():
        values, count = stored, heads.get(name.split(".")[-2])
        if count:  # llama.cpp rotates neighbouring pairs, where transformers rotates halves
            values = (
                stored.reshape(count, 2, -1, stored.shape[1]).swapaxes(1, 2).reshape(stored.shape)
            )
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        writer.add_tensor(
            names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.rename(path)


def real_model():
    path = SOURCE / f"model-{zlib.crc32(Path(__file__).read_bytes()):x}.gguf"
    if not path.exists():
        write_model(path)
    return path
