"""Tiny BERT and RoBERTa models with random weights, in the files that such a model is published as."""

import hashlib
import json
import math

import numpy as np
from safetensors.numpy import save_file

from journeyman.inference.built_in import HubModel

WORDS, WIDTH, HEADS, LAYERS, EPSILON = ["<s>", "</s>", "<unk>", "the", "gate", "opens", "at", "noon"], 32, 4, 2, 1e-5


def publish(folder, kind):
    """Write the files, and return the weights. The RoBERTa answers questions, as the built-in one does."""
    chance, weights = np.random.default_rng(7), {}

    def add(part, *shape, bias=True):
        is_norm = len(shape) == 1
        weights[f"{part}.weight"] = chance.normal(is_norm, 0.1 if is_norm else shape[1] ** -0.5, shape)
        weights.update({f"{part}.bias": chance.normal(0, 0.1, shape[0])} if bias else {})

    for name, rows in (("word", len(WORDS)), ("position", 260), ("token_type", 2)):
        add(f"embeddings.{name}_embeddings", rows, WIDTH, bias=False)
    add("embeddings.LayerNorm", WIDTH)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{name}", WIDTH, WIDTH)
        add(f"{layer}.attention.output.LayerNorm", WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        add(f"{layer}.output.LayerNorm", WIDTH)
    stored = {"roberta." * (kind == "roberta") + name: values for name, values in weights.items()}
    if kind == "roberta":
        add("qa_outputs", 2, WIDTH)
        stored |= {name: values for name, values in weights.items() if name.startswith("qa_")}
    folder.mkdir(parents=True)
    save_file({name: values.astype(np.float32) for name, values in stored.items()}, folder / "model.safetensors")
    config = {"model_type": kind, "layer_norm_eps": EPSILON, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    return weights


def pinned(folder):
    files = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(folder.iterdir())}
    return HubModel(f"tiny/{folder.name}", "0" * 40, "which is for tests", "CC0", 1, files)


def forward(weights, kind, ids):
    """Run the model as its paper describes it, in plain NumPy."""

    def linear(rows, part):
        return rows @ weights[f"{part}.weight"].T + weights[f"{part}.bias"]

    def norm(rows, part):
        rows = (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + EPSILON)
        return rows * weights[f"{part}.weight"] + weights[f"{part}.bias"]

    looked_up = {"word": list(ids), "position": np.arange(len(ids)) + 2 * (kind == "roberta"), "token_type": 0}
    rows = sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in looked_up.items())
    rows = norm(rows, "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            linear(rows, f"{layer}.attention.self.{name}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        shares = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
        attended = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(len(ids), -1)
        rows = norm(rows + linear(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output.LayerNorm")
        wide = linear(rows, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        rows = norm(rows + linear(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return linear(rows, "qa_outputs") if kind == "roberta" else rows


def _tokenizer():
    marks = {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]}
    model = {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(WORDS)}, "unk_token": "<unk>"}
    unused = dict.fromkeys(("truncation", "padding", "normalizer", "decoder"))
    parts = {"pre_tokenizer": {"type": "Whitespace"}, "post_processor": marks, "model": model}
    return {"version": "1.0", "added_tokens": [], **unused, **parts}
