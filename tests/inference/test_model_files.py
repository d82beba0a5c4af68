"""Getting, checking and converting the models. A folder of tiny ones stands in for the hub."""

import json
import logging
import os
import subprocess

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from typer.testing import CliRunner

from harness import tiny_models
from journeyman.inference import model_files
from journeyman.inference.converting import convert
from journeyman.inference.encoder import Encoder
from journeyman.inference.examples import Examples
from journeyman.inference.model_files import ModelFiles, locate
from journeyman.inference.models import Models
from journeyman.ops.cli.main import app
from journeyman.ops.demo.server import demo_server
from journeyman.ops.server import process
from journeyman.ops.server.home import Home
from journeyman.settings import Settings


@pytest.fixture
def hub(tmp_path, monkeypatch):
    folder = tmp_path / "hub"

    def download(model, name, **_):
        return str((folder / model / name).resolve(strict=True))

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for name, kind in (("EMBEDDER", "bert"), ("READER", "roberta")):
        tiny_models.publish(folder / "tiny" / kind, kind)
        for module in (model_files, process):
            monkeypatch.setattr(module, name, tiny_models.pinned(folder / "tiny" / kind))
    for name, value in {"EMBEDDER": "tiny/bert", "MODELS_FOLDER": tmp_path / "models", "HOME": tmp_path / "no"}.items():
        monkeypatch.setenv(f"JOURNEYMAN_{name}", str(value))
    return folder / "tiny"


@pytest.fixture
def fetch(hub, monkeypatch):
    few = Examples({"open": ["the gate opens"], "time": ["at noon"]})
    monkeypatch.setattr(process, "request_examples", lambda: few)
    monkeypatch.setattr(process, "examples_with_slots", lambda _: few)
    monkeypatch.setattr(process, "examples_in", lambda _: few)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])  # showing progress replaces them

    def run():
        done = CliRunner().invoke(app, ["model", "fetch", "--json"], catch_exceptions=False)
        return done.exit_code, json.loads(done.stdout), done.stderr

    return run


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_the_converted_graph_agrees_with_a_plain_forward_pass(tmp_path, kind):
    weights = tiny_models.publish(folder := tmp_path / kind, kind)
    convert(folder / "config.json", folder / "model.safetensors", folder / "model.onnx")
    encoder = Encoder(ModelFiles(folder / "model.onnx", folder / "tokenizer.json", ""), 1)
    for ids in [(0, 1), (0, 3, 4, 5, 6, 7, 1), (0, *[7, 3, 2, 5] * 20, 1)]:
        expected = tiny_models.forward(weights, kind, ids)
        assert np.linalg.norm(encoder.run(ids) - expected) < 0.04 * np.linalg.norm(expected)  # the weights are rounded


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_changed_file_is_refused_and_nothing_of_it_is_kept(hub, tmp_path, name):
    with (hub / "bert" / name).open("ab") as file:
        file.write(b" ")
    located, why = locate(Settings())
    assert located is None and f"{name} is not the file that tiny/bert was published with" in why
    assert not list((tmp_path / "models").glob("*/*"))


def test_without_the_reader_the_embedder_still_works(hub):
    (hub / "roberta/model.safetensors").unlink()
    located, why = locate(Settings())
    models = Models(located)
    assert "Can't get tiny/roberta" in why and models.reader is None
    assert models.vectors(["the gate opens"]).shape == (1, tiny_models.WIDTH)


def test_an_onnx_embedder_of_the_operators_own_is_used(hub, monkeypatch):
    table = np.eye(len(tiny_models.WORDS), dtype=np.float32)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "attention_mask", "token_type_ids")
    ]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["rows"])]
    outputs = [helper.make_tensor_value_info("rows", TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "own", inputs, outputs, [numpy_helper.from_array(table, "table")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), hub / "bert/a.onnx")
    built_in = locate(Settings())[0].embedder
    monkeypatch.setenv("JOURNEYMAN_EMBEDDER", str(hub / "bert"))
    located, why = locate(Settings(embedder_file="a.onnx"))
    assert why is None and located.embedder.fingerprint != built_in.fingerprint
    assert Models(located).vectors(["the gate"]).tolist() == [[0.5, 0.5, 0, 0.5, 0.5, 0, 0, 0]]


def test_fetch_needs_no_home_and_leaves_nothing_to_download_or_learn(fetch, hub, tmp_path):
    licences = [{"name": f"tiny/{kind}", "licence": "CC0"} for kind in ("bert", "roberta")]
    status, result, progress = fetch()
    assert (status, result) == (0, {"folder": str(tmp_path / "models"), "models": licences})
    assert "Downloading tiny/bert, which is for tests (1 MB, CC0)" in progress and "Learning from" in progress
    assert not (tmp_path / "no").exists()
    hub.rename(tmp_path / "gone")
    assert fetch() == (0, result, "")


def test_fetch_fails_when_the_reader_cant_be_had(fetch, hub):
    (hub / "roberta/config.json").unlink()
    status, result, _ = fetch()
    assert status == 75 and "Can't get tiny/roberta" in result["message"]


def test_fetch_fails_when_the_classifiers_cant_be_kept(fetch, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/learned").touch()
    status, result, _ = fetch()
    assert status == 75 and "Can't keep the classifiers" in result["message"]


def test_the_demo_prepares_the_models_before_it_waits_for_its_server(fetch, tmp_path, capsys, monkeypatch):
    def start(*_, env, **__):
        assert env["JOURNEYMAN_MODELS_FOLDER"] == str(tmp_path / "models")
        assert "Downloading tiny/roberta" in capsys.readouterr().err and list((tmp_path / "models/learned").iterdir())
        raise InterruptedError

    monkeypatch.setattr(os, "environ", dict(os.environ))  # the demo removes settings from it
    monkeypatch.setattr(subprocess, "Popen", start)
    with pytest.raises(InterruptedError), demo_server(Home(tmp_path / "demo"), days_ago=1):
        pass
