"""Building an ONNX graph from a model's safetensors.

The usual exporter needs PyTorch, which is several times the size of the model. BERT, MPNet and DeBERTa are small
enough to spell out, and doing so lets each layer be quantised in the way that suits it.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors.numpy import load_file

from holdtrue.core.inference.model import MAX_TOKENS

Array = NDArray[Any]
_BLOCK = 128  # weights that share one scale
_FUSED = "com.microsoft"  # ONNX Runtime's own operators
# What each architecture calls the query, key, value and output projections of a layer's attention, and its norm.
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
    "deberta-v2": ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense", "output.LayerNorm"),
}


def can_convert(config: Path) -> bool:
    settings = json.loads(config.read_bytes())
    if settings.get("model_type") == "deberta-v2" and not _Deberta.is_version_3(settings):
        return False
    return settings.get("model_type") in _ATTENTION and settings.get("hidden_act") == "gelu"


def convert(weights: Path, config: Path, target: Path) -> None:
    """Write the graph of an embedding model or a cross-encoder to `target`."""
    settings = json.loads(config.read_bytes())
    family = settings["model_type"].partition("-")[0]  # which a cross-encoder has before its encoder's names
    tensors = {name.removeprefix(f"{family}."): values for name, values in load_file(weights).items()}
    (_Deberta if family == "deberta" else _Encoder)(tensors, settings).save(target)


class _Encoder:
    """Each method adds nodes to the graph, and returns the name of their output."""

    def __init__(self, tensors: dict[str, Array], settings: dict[str, Any]) -> None:
        self.tensors = tensors
        self.settings = settings
        self.is_bert = settings["model_type"] == "bert"
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def save(self, target: Path) -> None:
        length = self.node("Shape", "input_ids", start=1)
        hidden = self.embeddings(length)
        mask = self.node("Cast", "attention_mask", to=TensorProto.INT32)
        bias = "" if self.is_bert else self.distance_bias(length)
        for number in range(self.settings["num_hidden_layers"]):
            hidden = self.layer(f"encoder.layer.{number}", hidden, mask, bias)
        output = self.classifier(hidden) if "classifier.weight" in self.tensors else hidden
        names = ("input_ids", "attention_mask", "token_type_ids")[: 2 + self.is_bert]
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in names]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
        save_model(helper.make_model(graph, opset_imports=operators, ir_version=9), target, format="protobuf")

    def embeddings(self, length: str) -> str:
        words = self.tensors["embeddings.word_embeddings.weight"].astype(np.float16)
        hidden = self.node("Cast", self.node("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        if self.is_bert:
            types = self.node("Gather", self.floats("embeddings.token_type_embeddings.weight"), "token_type_ids")
            hidden = self.node("Add", hidden, types)
        first = 0 if self.is_bert else 2  # MPNet counts positions from after its padding token
        positions = self.floats("embeddings.position_embeddings.weight")[first : first + MAX_TOKENS]
        return self.norm("embeddings.LayerNorm", hidden, self.node("Slice", positions, np.array([0]), length))

    def distance_bias(self, length: str) -> str:
        """What MPNet adds to attention for the distance between two tokens: exact up to 8, then on a log scale."""
        offsets = np.arange(MAX_TOKENS)[None] - np.arange(MAX_TOKENS)[:, None]
        distances = np.abs(offsets)
        coarse = np.minimum(8 + 2 * np.log2(np.maximum(distances, 8) / 8), 15).astype(int)
        buckets = 16 * (offsets > 0) + np.where(distances < 8, distances, coarse)
        table = self.floats("encoder.relative_attention_bias.weight")[buckets].transpose(2, 0, 1)[None]
        ends = self.node("Concat", length, length, axis=0)
        return self.node("Slice", table, np.array([0, 0]), ends, np.array([2, 3]))

    def layer(self, name: str, hidden: str, mask: str, bias: str) -> str:
        *projections, output, norm = (f"{name}.attention.{part}" for part in _ATTENTION[self.settings["model_type"]])
        projected = [self.linear(projection, hidden) for projection in projections]
        hidden = self.norm(norm, self.linear(output, self.attention(projections, projected, mask, bias)), hidden)
        widened = self.node("Gelu", self.linear(f"{name}.intermediate.dense", hidden))
        return self.norm(f"{name}.output.LayerNorm", self.linear_in_blocks(f"{name}.output.dense", widened), hidden)

    def attention(self, projections: list[str], projected: list[str], mask: str, bias: str) -> str:
        heads = self.settings["num_attention_heads"]
        return self.node("MultiHeadAttention", *projected, "", mask, bias, domain=_FUSED, num_heads=heads)

    def classifier(self, hidden: str) -> str:
        first_token = self.node("Gather", hidden, np.array(0), axis=1)
        pooled = self.node("Tanh" if self.is_bert else "Gelu", self.linear("pooler.dense", first_token))
        return self.node("Gemm", pooled, self.floats("classifier.weight"), self.floats("classifier.bias"), transB=1)

    def linear(self, name: str, hidden: str) -> str:
        weight = self.floats(f"{name}.weight")
        levels, scales = _quantised(weight, 63)  # a bit is spared, or the sums overflow on CPUs with only AVX2
        bias = self.floats(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", hidden, levels.T.astype(np.int8), scales, "", bias, domain=_FUSED)

    def linear_in_blocks(self, name: str, hidden: str) -> str:
        """Half as quick, but a few huge inputs don't drown the rest. Without it, MPNet's vectors are a tenth off."""
        weight = self.floats(f"{name}.weight")
        levels, scales = _quantised(weight.reshape(len(weight), -1, _BLOCK), 127)
        form = {"N": weight.shape[0], "K": weight.shape[1], "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.node("MatMulNBits", hidden, (levels + 128).astype(np.uint8), scales, domain=_FUSED, **form)
        return self.node("Add", product, self.floats(f"{name}.bias"))

    def norm(self, name: str, hidden: str, added: str) -> str:
        scale, shift = self.floats(f"{name}.weight"), self.floats(f"{name}.bias")
        epsilon = self.settings["layer_norm_eps"]
        return self.node("LayerNormalization", self.node("Add", hidden, added), scale, shift, epsilon=epsilon)

    def floats(self, name: str) -> Array:
        return self.tensors[name].astype(np.float32)

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [output := f"node{len(self.nodes)}"], **attributes))
        return output

    def constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(values, name := f"constant{len(self.constants)}"))
        return name


class _Deberta(_Encoder):
    """DeBERTa v3 has no absolute positions. Each query and each key attends to the distance between the two."""

    @staticmethod
    def is_version_3(settings: dict[str, Any]) -> bool:
        has_no_extras = not settings.get("conv_kernel_size") and not settings.get("position_biased_input", True)
        return has_no_extras and bool(settings.get("share_att_key")) and settings.get("position_buckets") == 256

    def embeddings(self, length: str) -> str:
        words = self.tensors["embeddings.word_embeddings.weight"].astype(np.float16)
        hidden = self.node("Cast", self.node("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        return self.norm("embeddings.LayerNorm", hidden, self.constant(np.zeros(1, np.float32)))

    def distance_bias(self, length: str) -> str:
        """For each two tokens, the row of the table of distances: exact up to 128, then on a log scale."""
        offsets = np.arange(MAX_TOKENS)[:, None] - np.arange(MAX_TOKENS)[None]
        coarse = np.ceil(np.log(np.maximum(np.abs(offsets), 128) / 128) / np.log(511 / 128) * 127) + 128
        rows = np.where(np.abs(offsets) <= 128, offsets, np.sign(offsets) * coarse).astype(np.int64) + 256
        return self.node("Slice", rows, np.array([0, 0]), self.node("Concat", length, length, axis=0))

    def attention(self, projections: list[str], projected: list[str], mask: str, bias: str) -> str:
        heads = self.settings["num_attention_heads"]
        scale = (3 * self.settings["hidden_size"] / heads) ** -0.5
        from_queries = self.to_distances(projected[0], projections[1], bias, scale)
        from_keys = self.to_distances(projected[1], projections[0], self.node("Transpose", bias), scale)
        both = self.node("Add", from_queries, self.node("Transpose", from_keys, perm=[0, 1, 3, 2]))
        return self.node("MultiHeadAttention", *projected, "", mask, both, domain=_FUSED, num_heads=heads, scale=scale)

    def to_distances(self, tokens: str, projection: str, rows: str, scale: float) -> str:
        """How much each token attends to its distance from each other one."""
        heads, table = self.settings["num_attention_heads"], self.floats("encoder.rel_embeddings.weight")
        table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + 1e-7)
        table = table * self.floats("encoder.LayerNorm.weight") + self.floats("encoder.LayerNorm.bias")
        table = table @ self.floats(f"{projection}.weight").T + self.floats(f"{projection}.bias")
        by_head = self.node("Transpose", self.node("Reshape", tokens, np.array([0, 0, heads, -1])), perm=[0, 2, 1, 3])
        scores = self.node("MatMul", by_head, scale * table.reshape(len(table), heads, -1).transpose(1, 2, 0))
        shape = self.node("Concat", self.node("Shape", scores, end=3), np.array([1]), axis=0)
        return self.node("GatherElements", scores, self.node("Expand", rows, shape), axis=3)


def _quantised(weights: Array, top: int) -> tuple[Array, Array]:
    """Whole numbers from -top to top, and for each row the scale that gives the weights back."""
    scales = np.maximum(np.abs(weights).max(axis=-1), 1e-12) / top
    return np.rint(weights / scales[..., None]), scales
