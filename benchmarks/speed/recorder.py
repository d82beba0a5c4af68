"""Notes each run of a model in a file beside itself. A server's processes load a copy of it as `sitecustomize`."""

import json
import os
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path


def record(encoder):
    set_up, run = encoder.__init__, encoder.run
    file = os.open(Path(__file__).with_name("runs.jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def noted_set_up(self, files, threads):
        self.weights = str(files.weights)
        set_up(self, files, threads)

    def noted_run(self, tokens):
        start, rows = time.monotonic(), run(self, tokens)
        os.write(file, f"{json.dumps([start, time.monotonic(), os.getpid(), self.weights, tokens])}\n".encode())
        return rows

    encoder.__init__, encoder.run = noted_set_up, noted_run


class OnImport:
    """Waits until a process imports the encoder, so that the others start as fast and stay as small as ever."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name != "journeyman.inference.encoder":
            return None
        spec = PathFinder.find_spec(name, path, target)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), record(module.Encoder))
        return spec


sys.meta_path.insert(0, OnImport)
