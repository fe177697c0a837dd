"""Building an ONNX graph from a model's safetensors.

The usual exporter needs PyTorch, which is several times the size of the model. BERT and MPNet are small enough to
spell out, and doing so lets each layer be quantised in the way that suits it.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors.numpy import load_file

from holdtrue.inference.model import MAX_TOKENS

Array = NDArray[Any]
_BLOCK = 128  # weights that share one scale
_FUSED = "com.microsoft"  # ONNX Runtime's own operators
# What each architecture calls the query, key, value and output projections of a layer's attention, and its norm.
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}


def can_convert(config: Path) -> bool:
    settings = json.loads(config.read_bytes())
    return settings.get("model_type") in _ATTENTION and settings.get("hidden_act") == "gelu"


def convert(weights: Path, config: Path, target: Path) -> None:
    """Write the graph of an embedding model or a cross-encoder to `target`."""
    settings = json.loads(config.read_bytes())
    prefix = f"{settings['model_type']}."  # which a cross-encoder has before its encoder's names
    _Encoder({name.removeprefix(prefix): values for name, values in load_file(weights).items()}, settings).save(target)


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
        heads = self.settings["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *projected, "", mask, bias, domain=_FUSED, num_heads=heads)
        hidden = self.norm(norm, self.linear(output, attended), hidden)
        widened = self.node("Gelu", self.linear(f"{name}.intermediate.dense", hidden))
        return self.norm(f"{name}.output.LayerNorm", self.linear_in_blocks(f"{name}.output.dense", widened), hidden)

    def classifier(self, hidden: str) -> str:
        first_token = self.node("Gather", hidden, np.array(0), axis=1)
        pooled = self.node("Tanh", self.linear("pooler.dense", first_token))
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


def _quantised(weights: Array, top: int) -> tuple[Array, Array]:
    """Whole numbers from -top to top, and for each row the scale that gives the weights back."""
    scales = np.maximum(np.abs(weights).max(axis=-1), 1e-12) / top
    return np.rint(weights / scales[..., None]), scales
