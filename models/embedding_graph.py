"""A ModernBERT encoder's weights as an 8-bit ONNX graph, since its makers publish it only for PyTorch."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from pydantic import BaseModel

_BLOCK = 128
_EXTRAS = "com.microsoft"
_FROM_EXTRAS = ("DynamicQuantizeMatMul", "MatMulNBits", "MultiHeadAttention", "RotaryEmbedding", "Gelu")

Array = NDArray[Any]


class _Shape(BaseModel):
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    norm_eps: float
    local_attention: int
    global_attn_every_n_layers: int
    global_rope_theta: float
    local_rope_theta: float


def convert(config: Path, weights: Path, max_tokens: int) -> bytes:
    """The graph takes one text's `ids` and gives its `vector`, which is that of the first token."""
    graph = _Graph(_Shape.model_validate_json(config.read_bytes()), weights, max_tokens)
    states = graph.norm(graph.looked_up("ids"), "embeddings.norm")
    for layer in range(graph.shape.num_hidden_layers):
        states = graph.add("Add", states, graph.attention(states, layer))
        states = graph.add("Add", states, graph.feed_forward(states, layer))
    first = graph.add("Gather", graph.norm(states, "final_norm"), np.array(0), axis=1)
    whole = helper.make_graph(
        [*graph.nodes, helper.make_node("Identity", [first], ["vector"])],
        "embedding",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, None)],
        graph.constants,
    )
    sets = [helper.make_opsetid("", 20), helper.make_opsetid(_EXTRAS, 1)]
    return helper.make_model(whole, opset_imports=sets, ir_version=9).SerializeToString()


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, shape: _Shape, weights: Path, max_tokens: int) -> None:
        self.shape = shape
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors = SafetensorsLocal(weights).tensors
        self._places = places = np.arange(max_tokens)
        is_near = np.abs(places[:, None] - places) <= shape.local_attention // 2
        count = self.add("Shape", "ids", start=1)
        self._window = self.add(
            "Slice",
            np.where(is_near, 0, -1e4).astype(np.float32)[None, None],
            np.array([0, 0]),
            self.add("Concat", count, count, axis=0),
            np.array([2, 3]),
        )

    def add(self, operation: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        result, domain = f"result{len(self.nodes)}", _EXTRAS if operation in _FROM_EXTRAS else ""
        self.nodes.append(helper.make_node(operation, names, [result], domain=domain, **attributes))
        return result

    def looked_up(self, ids: str) -> str:
        rows, scales = _rounded(self._weight("embeddings.tok_embeddings"), 127)
        found = self.add("Cast", self.add("Gather", rows, ids), to=TensorProto.FLOAT)
        return self.add("Mul", found, self.add("Gather", scales, ids))

    def norm(self, states: str, name: str) -> str:
        return self.add("LayerNormalization", states, self._weight(name), epsilon=self.shape.norm_eps)

    def attention(self, states: str, layer: int) -> str:
        shape, name = self.shape, f"layers.{layer}.attn"
        normed = self.norm(states, f"{name}_norm") if layer else states
        *turned, values = (self._times(normed, part) for part in np.split(self._weight(f"{name}.Wqkv"), 3))
        is_global = layer % shape.global_attn_every_n_layers == 0
        theta = shape.global_rope_theta if is_global else shape.local_rope_theta
        head = shape.hidden_size // shape.num_attention_heads
        angles = np.outer(self._places, theta ** (-np.arange(0, head, 2) / head)).astype(np.float32)
        turned = [
            self.add("RotaryEmbedding", one, np.array([0]), np.cos(angles), np.sin(angles)) for one in turned
        ]
        window = [] if is_global else ["", "", self._window]
        mixed = self.add("MultiHeadAttention", *turned, values, *window, num_heads=shape.num_attention_heads)
        return self._times(mixed, self._weight(f"{name}.Wo"))

    def feed_forward(self, states: str, layer: int) -> str:
        name = f"layers.{layer}.mlp"
        normed = self.norm(states, f"{name}_norm")
        signal, gate = (self._times(normed, part) for part in np.split(self._weight(f"{name}.Wi"), 2))
        gated = self.add("Mul", self.add("Gelu", signal), gate)
        # A few of these numbers are huge, and would flatten the rest if all shared one scale.
        weight = self._weight(f"{name}.Wo")
        rows, columns = weight.shape
        blocks, scales = _rounded(weight.reshape(rows, -1, _BLOCK), 127)
        unsigned = (blocks.astype(np.int16) + 128).astype(np.uint8)
        sizes = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        return self.add("MatMulNBits", gated, unsigned, scales[..., 0], accuracy_level=4, **sizes)

    def _times(self, states: str, weight: Array) -> str:
        # Seven bits, since products of eight overflow on processors without VNNI.
        rows, scales = _rounded(weight, 63)
        return self.add("DynamicQuantizeMatMul", states, rows.T, scales[:, 0])

    def _weight(self, name: str) -> Array:
        tensor = self._tensors[f"{name}.weight"]
        data: Array = tensor.mmap_bytes()
        return gguf.dequantize(data, gguf.GGMLQuantizationType[tensor.dtype]).reshape(tensor.shape)

    def _constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def _rounded(values: Array, most: int) -> tuple[Array, Array]:
    """Whole numbers up to `most`, and for each row the scale that gives the values back."""
    scales = (np.abs(values).max(axis=-1, keepdims=True) / most).clip(min=1e-12)
    return (values / scales).round().astype(np.int8), scales
