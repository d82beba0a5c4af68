"""Import and search on LoCoMo, as it is and padded to 10,000 sources, beside mem0 and the embedder alone."""

import json
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.bench import Api, ms, say, settle, timed
from journeyman.inference.embedder import Embedder
from journeyman.inference.model_files import locate
from journeyman.settings import Settings

PADDED, PEER_QUESTIONS = 10_000, 100


def measure(bench, engine="sqlite"):
    talks = bench.talks
    count = sum(len(talk["turns"]) for talk in talks.values())
    padding = {name: list(bench.padding((PADDED - count) // len(talks), name)) for name in talks}
    with bench.served(engine, idle_seconds=3600) as server:
        bench.staff(server, {name: [name] for name in talks})
        apis = {name: Api(server, name) for name in talks}
        for label, turns in (
            (f"{count} sources", {name: talk["turns"] for name, talk in talks.items()}),
            (f"{PADDED} sources", padding),
        ):
            seconds = sum(bench.take_in(server, name, each) for name, each in turns.items())
            say(f"import to {label}", a_second=round(sum(map(len, turns.values())) / seconds))
            settle(server)
            say(f"search over HTTP, {label}", **searched(talks, apis))
    if engine == "sqlite":
        say(
            "the embedder alone, on all cores",
            a_second=embedder_rate([turn for each in padding.values() for turn in each][:2000]),
        )
        peer(bench, padding)


def searched(talks, apis):
    times, shares = [], []
    for name, talk in talks.items():
        for case in talk["questions"]:
            seconds, found = timed(apis[name].post, "/search", query=case["question"], index="sources", limit=10)
            times.append(seconds)
            shares.append(len({hit["ref"] for hit in found["hits"]} & set(case["refs"])) / len(case["refs"]))
    return {"median_ms": ms(times), "p95_ms": ms(times, 95), "recall": round(statistics.mean(shares), 3)}


def embedder_rate(turns):
    """The best of several batch sizes, on every core, with texts sorted by length so that little is padding."""
    embedder = Embedder(locate(Settings().embedder, Settings().embedder_file))
    texts = [f"{turn['author']}: {turn['text']}" for turn in turns]

    def run(batch):
        ids = np.array([tokens + [0] * (len(batch[-1]) - len(tokens)) for tokens in batch])
        feed = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": np.zeros_like(ids)}
        embedder._session.run(None, feed)

    def embed(size):
        encoded = sorted((embedder._tokenizer.encode(text).ids for text in texts), key=len)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(run, [encoded[start : start + size] for start in range(0, len(encoded), size)]))

    return round(len(texts) / min(timed(embed, size)[0] for size in (8, 32)))


def peer(bench, padding):
    work = bench.folder / "peer.json"
    work.write_text(json.dumps({"talks": bench.talks, "padding": padding, "questions": PEER_QUESTIONS}))
    model = locate(Settings().embedder, Settings().embedder_file)
    subprocess.run([bench.peer, "-m", "benchmarks.speed.peer", work, model.weights, model.tokenizer], check=True)
