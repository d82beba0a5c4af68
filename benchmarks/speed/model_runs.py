"""What the models did in a server: the time that they took, and how fast they do the same with nothing around them."""

import json
import os
import shutil
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

BATCH = 32


class Run(NamedTuple):
    start: float
    end: float
    pid: int
    weights: str
    tokens: list[int]


def record(server):
    """Has the server note each run, from its next start."""
    (folder := server.folder / "recorder").mkdir()
    shutil.copyfile(Path(__file__).with_name("recorder.py"), folder / "sitecustomize.py")
    server.env["PYTHONPATH"] = str(folder)


def since(server, start):
    lines = (server.folder / "recorder" / "runs.jsonl").read_text().splitlines()
    return sorted(run for line in lines if (run := Run(*json.loads(line))).start >= start)


def seconds_within(runs, start, end):
    """Measures how long at least one of these runs, which are in order, was under way."""
    total = 0
    for run in runs:
        total += max(min(run.end, end) - max(run.start, start), 0)
        start = max(start, run.end)
    return total


def session_of(model):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def seconds_alone(runs, batch=1):
    """Repeats the runs on all cores. A batch holds inputs of one length, so that no time goes to padding."""
    sessions, alike = {}, defaultdict(list)
    for weights in {run.weights for run in runs}:
        model = onnx.load(weights)
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "texts"
        sessions[weights] = session_of(model)
    for run in runs:
        alike[run.weights, len(run.tokens)].append(run.tokens)
    work = [
        (sessions[weights], {"input_ids": np.array(inputs[at : at + batch])})
        for (weights, _), inputs in alike.items()
        for at in range(0, len(inputs), batch)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        start = time.monotonic()
        list(threads.map(lambda each: len(each[0].run(None, each[1])), work))
        return time.monotonic() - start
