"""Import and search on LoCoMo, as it is and padded to 10,000 sources, beside mem0 and the embedder alone."""

import json
import os
import statistics
import subprocess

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
    """On every core. The converted model takes one text at a time."""
    embedder = Embedder(embedder_files(), threads=os.cpu_count())
    texts = [f"{turn['author']}: {turn['text']}" for turn in turns]
    return round(len(texts) / timed(embedder.embed, texts)[0])


def embedder_files():
    located, why = locate(Settings())
    assert located, why
    return located.embedder


def peer(bench, padding):
    work = bench.folder / "peer.json"
    work.write_text(json.dumps({"talks": bench.talks, "padding": padding, "questions": PEER_QUESTIONS}))
    model = embedder_files()
    subprocess.run([bench.peer, "-m", "benchmarks.speed.peer", work, model.weights, model.tokenizer], check=True)
