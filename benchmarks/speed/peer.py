"""mem0 in process, with our embedder, its embedded Qdrant and its BM25. It runs in an environment of its own."""

import json
import os
import socket
import sys
import time
from pathlib import Path

import numpy as np

work, weights, tokenizer = map(Path, sys.argv[1:])
folder = work.parent / "mem0"
folder.mkdir()
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder), ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")


def no_network(*_, **__):
    raise RuntimeError("The peer must need no network.")


socket.getaddrinfo = socket.socket.connect = no_network


class SameEmbedder:
    """The same files and pooling. Our own class needs a newer tokenizer library than fastembed allows."""

    def __init__(self):
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        self._session, self._tokenizer = InferenceSession(str(weights)), Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def embed(self, text, *_):
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed = {each.name: feed[each.name] for each in self._session.get_inputs()}
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()


def opened():
    from fastembed import SparseTextEmbedding
    from mem0 import Memory

    from journeyman.language.terms import _STOP

    unused = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": "http://127.0.0.1:9"}}
    store = {"provider": "qdrant", "config": {"path": str(folder / "qdrant"), "embedding_model_dims": 384}}
    memory = Memory.from_config({"llm": unused, "embedder": unused, "vector_store": store})
    memory.embedding_model = SameEmbedder()
    # Its BM25 "model" is a list of stop words, so it gets ours.
    (folder / "english.txt").write_text(_STOP.pattern.replace("|", "\n"))
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", cache_dir=str(folder), specific_model_path=str(folder)
    )
    return memory


def main():
    given, memory, searches = json.loads(work.read_text()), opened(), []
    for name, turns in given["turns"].items():
        for turn in turns:
            memory.add(f"{turn['author']}: {turn['text']}", user_id=name, metadata={"ref": turn["id"]}, infer=False)
    input("filled\n")
    for name, case in given["cases"]:
        start = time.perf_counter()
        hits = memory.search(case["question"], top_k=10, filters={"user_id": name})["results"]
        seconds, found = time.perf_counter() - start, {hit["metadata"]["ref"] for hit in hits}
        searches.append((seconds, len(found & set(case["refs"])) / len(case["refs"])))
    print(json.dumps(searches))
    memory.vector_store.client.close()


main()
