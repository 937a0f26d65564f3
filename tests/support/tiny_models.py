"""Repositories of tiny models with invented weights. They load and run, and write nonsense."""

import json

import gguf
import numpy as np

from support.model_servers import CHATML

SWITCHABLE = (
    "{{ '<|im_start|>system\nDate: ' + strftime_now('%d %B %Y') }}"
    "{{ ' /think ' if enable_thinking else ' /no_think ' }}"
    "{{ messages[0].content if messages[0].role == 'system' }}"
    "{% for m in messages if m.role != 'system' %}{{ '<|im_start|>' + m.role + '\n' }}"
    "{% generation %}{{ m.content + '<|im_end|>\n' }}{% endgeneration %}{% endfor %}"
    "{{ '<|im_start|>assistant\n' + ('' if enable_thinking else '<think>\n\n</think>\n') }}"
)
DIGITS = {"type": "Sequence", "pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]}
WIDTH, HEADS, SHARED_HEADS, LAYERS, VOCABULARY = 64, 2, 1, 4, 288


def weights(architecture):
    head = WIDTH // HEADS
    layer = {
        "input_layernorm": (WIDTH,),
        "post_attention_layernorm": (WIDTH,),
        **dict.fromkeys(["self_attn.q_proj", "self_attn.o_proj"], (WIDTH, WIDTH)),
        **dict.fromkeys(["self_attn.k_proj", "self_attn.v_proj"], (SHARED_HEADS * head, WIDTH)),
        **dict.fromkeys(["mlp.gate_proj", "mlp.up_proj"], (2 * WIDTH, WIDTH)),
        "mlp.down_proj": (WIDTH, 2 * WIDTH),
    }
    if architecture.startswith("Qwen3"):
        layer |= dict.fromkeys(["self_attn.q_norm", "self_attn.k_norm"], (head,))
    shapes = {"embed_tokens": (VOCABULARY, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.{number}.{name}": shape for number in range(LAYERS) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    # Such values are exact in every precision.
    return {
        f"model.{name}.weight": (random.integers(-32, 32, shape) / 128 + (len(shape) == 1)).astype("f4")
        for name, shape in shapes.items()
    }


def safetensors(tensors, dtype="BF16"):
    header, data = {}, b""
    for name, values in tensors.items():
        stored = gguf.quantize(values, gguf.GGMLQuantizationType[dtype]).tobytes()
        header[name] = {
            "dtype": dtype,
            "shape": values.shape,
            "data_offsets": [len(data), len(data + stored)],
        }
        data += stored
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def repository(architecture="SmolLM3ForCausalLM", template=CHATML, dtype="BF16", **config):
    """Its files, with the weights in two shards."""
    config = {
        "architectures": [architecture],
        "num_hidden_layers": LAYERS,
        "hidden_size": WIDTH,
        "intermediate_size": 2 * WIDTH,
        "num_attention_heads": HEADS,
        "num_key_value_heads": SHARED_HEADS,
        "max_position_embeddings": 2048,
        "rms_norm_eps": 1e-6,
        "rope_theta": 10000,
        "vocab_size": VOCABULARY,
        **config,
    }
    # Byte-level tokenizers write each byte that is not printable as a letter from U+0100 on.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [*map(chr, printable), *map(chr, range(256, 512 - len(printable))), "in"]
    added = {"<|im_start|>": True, "<|im_end|>": True, "<think>": False, "</think>": False}
    tokenizer = {
        "pre_tokenizer": DIGITS,
        "model": {"type": "BPE", "vocab": {t: n for n, t in enumerate(letters)}, "merges": [["i", "n"]]},
        "added_tokens": [
            {"id": number, "content": token, "special": added[token]}
            for number, token in enumerate(added, len(letters))
        ],
    }
    tensors = list(weights(architecture).items())
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": template, "eos_token": "<|im_end|>"}).encode(),
        "model-00001-of-00002.safetensors": safetensors(dict(tensors[:9]), dtype),
        "model-00002-of-00002.safetensors": safetensors(dict(tensors[9:]), dtype),
    }


def encoder(width=128, layers=2):
    """A ModernBERT's configuration and weights."""
    layer = {
        **dict.fromkeys(["attn_norm", "mlp_norm"], (width,)),
        **dict.fromkeys(["attn.Wo", "mlp.Wo"], (width, width)),
        "attn.Wqkv": (3 * width, width),
        "mlp.Wi": (2 * width, width),
    }
    shapes = {"embeddings.tok_embeddings": (8, width), "embeddings.norm": (width,), "final_norm": (width,)}
    shapes |= {f"layers.{number}.{name}": shape for number in range(layers) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    tensors = {
        f"{name}.weight": (random.normal(size=shape) / 16 + (len(shape) == 1)).astype("f4")
        for name, shape in shapes.items()
    }
    config = {
        "hidden_size": width,
        "num_hidden_layers": layers,
        "num_attention_heads": 4,
        "norm_eps": 1e-5,
        "local_attention": 16,
        "global_attn_every_n_layers": 2,
        "global_rope_theta": 80000,
        "local_rope_theta": 10000,
    }
    return json.dumps(config).encode(), safetensors(tensors)
