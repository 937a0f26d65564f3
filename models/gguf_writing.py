"""Writing safetensors weights as a GGUF file, for the models that Ollama's converter lacks or gets wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from .chat_template import special_token, template_source
from .server import Json
from .vocabulary import Vocabulary, read_vocabulary


@dataclass(frozen=True)
class Family:
    architecture: gguf.MODEL_ARCH
    interleaved: bool
    """Whether llama.cpp rotates neighbouring rows of a head, where Hugging Face pairs its two halves."""


FAMILIES = {
    "LlamaForCausalLM": Family(gguf.MODEL_ARCH.LLAMA, interleaved=True),
    "SmolLM3ForCausalLM": Family(gguf.MODEL_ARCH.SMOLLM3, interleaved=True),
    "Qwen3ForCausalLM": Family(gguf.MODEL_ARCH.QWEN3, interleaved=False),
}
_FILE_TYPES = {
    "BF16": gguf.LlamaFileType.MOSTLY_BF16,
    "F16": gguf.LlamaFileType.MOSTLY_F16,
    "F32": gguf.LlamaFileType.ALL_F32,
}


class Shape(BaseModel):
    """What is used of `config.json`. A model with anything that is not carried over does not validate."""

    num_hidden_layers: int
    hidden_size: int
    intermediate_size: int
    num_attention_heads: int = Field(gt=0)
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    max_position_embeddings: int
    rms_norm_eps: float
    rope_theta: float
    vocab_size: int = Field(le=2_000_000)
    rope_type: Literal["default"] = "default"
    rope_scaling: None = None
    quantization_config: None = None
    attention_bias: Literal[False] = False
    mlp_bias: Literal[False] = False
    use_sliding_window: Literal[False] = False
    no_rope_layer_interval: Literal[4] = 4

    @property
    def shared_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads


@dataclass(frozen=True)
class Blueprint:
    """All that the file holds besides the weights."""

    family: Family
    shape: Shape
    vocabulary: Vocabulary
    chat: Json
    """The content of `tokenizer_config.json`."""


def blueprint(config: Json, tokenizer: Json, chat: Json) -> Blueprint | None:
    """None for a model that is not written here."""
    try:
        family = FAMILIES[config["architectures"][0]]
        rope: Json = config.get("rope_parameters") or {}
        shape = Shape(**config | rope)
        vocabulary = read_vocabulary(tokenizer, shape.vocab_size)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return vocabulary and Blueprint(family, shape, vocabulary, chat)


def write_gguf(
    plan: Blueprint, shards: Sequence[Path], target: Path, on_tensor: Callable[[int, int], None]
) -> None:
    """Holds one tensor in memory at a time. Raises `ValueError` for weights that are not as expected."""
    tensors = _tensors(plan, shards)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[plan.family.architecture])
    try:
        writer.add_file_type(_FILE_TYPES[tensors["token_embd.weight"].dtype])
        _add_shape(writer, plan.shape)
        _add_tokenizer(writer, plan.vocabulary, plan.chat)
        for name, tensor in tensors.items():
            precision = _precision(tensor)
            size = int(np.prod(tensor.shape)) * gguf.GGML_QUANT_SIZES[precision][1]
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, precision)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            writer.write_tensor_data(_content(plan, name, tensor))
            on_tensor(done, len(tensors))
    finally:
        writer.close()


def _tensors(plan: Blueprint, shards: Sequence[Path]) -> dict[str, LocalTensor]:
    names = gguf.get_tensor_name_map(plan.family.architecture, plan.shape.num_hidden_layers)
    tensors: dict[str, LocalTensor] = {}
    for shard in shards:
        for source, tensor in SafetensorsLocal(shard).tensors.items():
            if source.endswith(".inv_freq"):  # Old checkpoints store this, and llama.cpp computes it.
                continue
            name = names.get_name(source, try_suffixes=(".weight",))
            if name is None or tensor.dtype not in _FILE_TYPES:
                raise ValueError(f"{source} ({tensor.dtype}) has no place in such a model")
            tensors[name] = tensor
    if "token_embd.weight" not in tensors:
        raise ValueError("the token embeddings are missing")
    return tensors


def _precision(tensor: LocalTensor) -> Precision:
    return Precision.F32 if len(tensor.shape) == 1 else Precision[tensor.dtype]


def _content(plan: Blueprint, name: str, tensor: LocalTensor) -> NDArray[Any]:
    data: NDArray[Any] = tensor.mmap_bytes()
    if len(tensor.shape) == 1:
        return gguf.dequantize(data, Precision[tensor.dtype])
    heads = {"attn_q": plan.shape.num_attention_heads, "attn_k": plan.shape.shared_heads}
    if plan.family.interleaved and (count := heads.get(name.split(".")[-2])):
        halves = data.reshape(count, 2, tensor.shape[0] // count // 2, -1)
        return np.ascontiguousarray(halves.swapaxes(1, 2))
    return data


def _add_shape(writer: gguf.GGUFWriter, shape: Shape) -> None:
    head = shape.head_dim or shape.hidden_size // shape.num_attention_heads
    writer.add_block_count(shape.num_hidden_layers)
    writer.add_context_length(shape.max_position_embeddings)
    writer.add_embedding_length(shape.hidden_size)
    writer.add_feed_forward_length(shape.intermediate_size)
    writer.add_head_count(shape.num_attention_heads)
    writer.add_head_count_kv(shape.shared_heads)
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_dimension_count(head)
    writer.add_rope_freq_base(shape.rope_theta)
    writer.add_layer_norm_rms_eps(shape.rms_norm_eps)
    writer.add_vocab_size(shape.vocab_size)


def _add_tokenizer(writer: gguf.GGUFWriter, vocabulary: Vocabulary, chat: Json) -> None:
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(vocabulary.splitter)
    writer.add_token_list(vocabulary.tokens)
    writer.add_token_types(vocabulary.kinds)
    writer.add_token_merges(vocabulary.merges)
    for role, add in (("bos_token", writer.add_bos_token_id), ("eos_token", writer.add_eos_token_id)):
        if (token := special_token(chat, role)) in vocabulary.tokens:
            add(vocabulary.tokens.index(token))
    writer.add_add_bos_token(bool(chat.get("add_bos_token")))
    # Ollama gets a template of its own. This one is for llama-server.
    writer.add_chat_template(template_source(chat))
