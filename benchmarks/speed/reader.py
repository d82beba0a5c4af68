"""The reader's time for a passage, beside the same weights in a plain graph that `quantize_dynamic` has made int8."""

import json
import math
import statistics

import numpy as np
import onnx

from benchmarks.speed.bench import say, timed
from benchmarks.speed.model_runs import session_of
from journeyman.inference.built_in import READER
from journeyman.inference.converting import _Graph
from journeyman.inference.model_files import _from_hub

PASSAGES = 100


class PlainGraph(_Graph):
    """Uses only ONNX's standard operators, with weights as floats. ONNX Runtime still fuses what it recognises."""

    def layer(self, hidden, part, heads):
        def by_head(name, order):
            rows = self._linear(hidden, f"{part}.attention.self.{name}")
            return self._node("Transpose", self._shaped(rows, 0, 0, heads, -1), perm=order)

        likeness = self._node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        width = len(self._weights(f"{part}.attention.self.query", "bias")) / heads
        shares = self._node("Softmax", self._with("Div", likeness, math.sqrt(width)))
        attended = self._node(
            "Transpose", self._node("MatMul", shares, by_head("value", [0, 2, 1, 3])), perm=[0, 2, 1, 3]
        )
        mixed = self._linear(self._shaped(attended, 0, 0, -1), f"{part}.attention.output.dense")
        hidden = self._add_and_norm(mixed, hidden, f"{part}.attention.output.LayerNorm")
        wide = self._linear(hidden, f"{part}.intermediate.dense")
        gate = self._with("Add", self._node("Erf", self._with("Div", wide, math.sqrt(2))), 1)
        wide = self._with("Mul", self._node("Mul", wide, gate), 0.5)
        return self._add_and_norm(self._linear(wide, f"{part}.output.dense"), hidden, f"{part}.output.LayerNorm")

    def _linear(self, hidden, part):
        return self.exact_linear(hidden, part)

    def _add_and_norm(self, hidden, skipped, part):
        learned = [self._constant(self._weights(part, each)) for each in ("weight", "bias")]
        return self._node("LayerNormalization", self._node("Add", hidden, skipped), *learned, epsilon=self._epsilon)

    def _shaped(self, rows, *shape):
        return self._node("Reshape", rows, self._constant(np.array(shape)))

    def _with(self, operator, rows, number):
        return self._node(operator, rows, self._constant(np.array(number, dtype=np.float32)))


def plain_model(folder):
    from onnxruntime.quantization import quantize_dynamic

    config, weights = (_from_hub(READER.name, name, READER.revision) for name in ("config.json", "model.safetensors"))
    settings = json.loads(config.read_bytes())
    graph = PlainGraph(weights, settings["layer_norm_eps"])
    hidden = graph.embeddings(first_position=2)
    for number in range(settings["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{number}", settings["num_attention_heads"])
    model = graph.model(graph.exact_linear(hidden, "qa_outputs"))
    quantize_dynamic(model, folder / "plain.onnx", ["MatMul"], per_channel=True, reduce_range=True)
    return onnx.load(folder / "plain.onnx")


def compare(folder, runs):
    """Times the passages that a server has read, with the two graphs in turn, on one core."""
    runs = [run for run in runs if READER.name.rpartition("/")[2] in run.weights][:PASSAGES]
    sessions = [session_of(onnx.load(runs[0].weights)), session_of(plain_model(folder))]
    pairs = [[timed(each.run, None, {"input_ids": np.array([run.tokens])}) for each in sessions] for run in runs]
    own, plain = (statistics.mean(seconds for seconds, _ in column) for column in zip(*pairs, strict=True))
    scores = [np.concatenate([rows[0].ravel() for _, rows in column]) for column in zip(*pairs, strict=True)]
    assert np.corrcoef(scores)[0, 1] > 0.9, "The plain graph is not the same model."
    tokens = round(statistics.mean(len(run.tokens) for run in runs))
    say(f"the reader, a passage of {tokens} tokens", ms=1000 * own, plain_ms=1000 * plain, times_as_fast=plain / own)
