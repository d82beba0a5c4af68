"""Converts the published weights of a BERT or RoBERTa model to a small ONNX graph, so that it runs without PyTorch."""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's fused operators."""


def convert(config: Path, weights: Path, target: Path) -> None:
    """Write a graph that takes the token IDs of one text.

    It gives a vector for each token or, if the model answers questions, each token's scores as a start and an end.
    """
    settings = json.loads(config.read_bytes())
    graph = _Graph(weights, settings["layer_norm_eps"])
    hidden = graph.embeddings(first_position=2 if settings["model_type"] == "roberta" else 0)
    for number in range(settings["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{number}", settings["num_attention_heads"])
    onnx.save(graph.model(graph.exact_linear(hidden, "qa_outputs") if graph.has("qa_outputs") else hidden), target)


def write_tokenizer(vocabulary: Path, merges: Path, target: Path) -> None:
    """Write RoBERTa's tokenizer, which is published as two lists, as one `tokenizer.json`."""
    pairs = [line.split() for line in merges.read_text("utf-8").splitlines()[1:] if line]
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": by_bytes,
        "post_processor": by_bytes | {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]},
        "model": {"type": "BPE", "vocab": json.loads(vocabulary.read_bytes()), "merges": pairs},
    }
    target.write_text(json.dumps(tokenizer), "utf-8")


class _Graph:
    """Collects the nodes. Each method adds some, and returns the name of their output."""

    def __init__(self, weights: Path, epsilon: float) -> None:
        self._file = cast("Any", safe_open(weights, "np"))
        self._names = {name.removeprefix("roberta."): name for name in self._file.offset_keys()}
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def has(self, part: str) -> bool:
        return f"{part}.weight" in self._names

    def embeddings(self, first_position: int) -> str:
        words, scales = _in_bytes(self._weights("embeddings.word_embeddings"), 127)
        rows = self._node("Cast", self._node("Gather", self._constant(words), "input_ids"), to=TensorProto.FLOAT)
        tokens = self._node("Mul", rows, self._node("Gather", self._constant(scales), "input_ids"))
        places = self._weights("embeddings.position_embeddings")[first_position:]
        places += self._weights("embeddings.token_type_embeddings")[0]
        length, zero = self._node("Shape", "input_ids", start=1), self._constant(np.array([0]))
        positions = self._node("Slice", self._constant(places), zero, length)
        return self._add_and_norm(tokens, positions, "embeddings.LayerNorm")

    def layer(self, hidden: str, part: str, heads: int) -> str:
        projected = [self._linear(hidden, f"{part}.attention.self.{each}") for each in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *projected, domain=_RUNTIME, num_heads=heads)
        mixed = self._linear(attended, f"{part}.attention.output.dense")
        hidden = self._add_and_norm(mixed, hidden, f"{part}.attention.output.LayerNorm")
        wide = self._node("Gelu", self._linear(hidden, f"{part}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_norm(self._linear(wide, f"{part}.output.dense"), hidden, f"{part}.output.LayerNorm")

    def exact_linear(self, hidden: str, part: str) -> str:
        product = self._node("MatMul", hidden, self._constant(self._weights(part).T))
        return self._node("Add", product, self._constant(self._weights(part, "bias")))

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _linear(self, hidden: str, part: str) -> str:
        # With all eight bits, the sums overflow on processors that lack VNNI.
        weights, scales = _in_bytes(self._weights(part), 63)
        stored = [self._constant(weights.T), self._constant(scales[:, 0]), ""]
        bias = self._constant(self._weights(part, "bias"))
        return self._node("DynamicQuantizeMatMul", hidden, *stored, bias, domain=_RUNTIME)

    def _add_and_norm(self, hidden: str, skipped: str, part: str) -> str:
        learned = [self._constant(self._weights(part, each)) for each in ("weight", "bias")]
        return self._node("SkipLayerNormalization", hidden, skipped, *learned, domain=_RUNTIME, epsilon=self._epsilon)

    def _weights(self, part: str, kind: str = "weight") -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._names[f"{part}.{kind}"]), dtype=np.float32)

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


def _in_bytes(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round each row to whole numbers up to `largest`, and return them with each row's scale."""
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9) / np.float32(largest)
    return np.round(rows / scales).astype(np.int8), scales
