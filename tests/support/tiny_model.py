"""Writes a GGUF of random weights, so that tests can run the real llama-server."""

import string

import gguf
import numpy as np
from harness import TOOLS, save

SERVER = TOOLS / "llama/bin/llama-server"
CONTROLS = ["<s>", "</s>", "<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "{% if message.role == 'system' and not loop.first %}"
    "{{ raise_exception('the system speaks first') }}{% endif %}"
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
WIDTH = 64


def vocabulary():
    kinds = gguf.TokenType
    letters = string.ascii_letters + string.digits + string.punctuation + "▁"
    pairs = [first + second for first in "▁etaoin" for second in "etaoinshr"]
    return [
        ("<unk>", kinds.UNKNOWN),
        *((text, kinds.CONTROL) for text in CONTROLS),
        *((f"<0x{byte:02X}>", kinds.BYTE) for byte in range(256)),
        *((text, kinds.NORMAL) for text in [*letters, *pairs]),
    ]


def write_model(path):
    """Left to itself, the model writes plain characters and never stops."""
    texts, kinds = zip(*vocabulary(), strict=True)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_scores([-float(index) for index in range(len(texts))])
    writer.add_bos_token_id(texts.index("<s>"))
    writer.add_eos_token_id(texts.index("<|im_end|>"))
    writer.add_add_bos_token(True)
    writer.add_chat_template(TEMPLATE)

    draw = np.random.default_rng(0)

    def noise(rows):
        return draw.normal(0, 0.1, (rows, WIDTH)).astype(np.float32)

    # One large, constant coordinate acts as a bias against all but the normal tokens.
    embedding, output = noise(len(texts)), noise(len(texts))
    embedding[:, 0] = 4
    output[:, 0] = [0 if kind == gguf.TokenType.NORMAL else -4 for kind in kinds]
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", noise(WIDTH) / 4)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def write_provider(folder, *arguments, context=8192):
    """Writes the model, and a provider file for a server that echoexam starts."""
    write_model(folder / "tiny.gguf")
    options = ["--ctx-size", str(context), "--parallel", "1", "--threads", "1", *arguments]
    document = {"format": 1, "gguf": "tiny.gguf", "server": str(SERVER), "arguments": options}
    return save(folder / "provider.json", document)
