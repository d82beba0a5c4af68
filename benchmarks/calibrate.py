"""Fits the weights that turn signals into probabilities, on the tuning companies, and writes them into the package."""

import asyncio
import json
from unittest.mock import patch

import numpy as np

from benchmarks.everyday import TUNING
from harness.office import shared_models
from journeyman.inference import calibration
from journeyman.memory.answering import answers, evidence, later_word
from journeyman.memory.extraction import changes
from journeyman.ops.evaluation.company import Company, opened
from journeyman.ops.evaluation.judging import holds

SMOOTHING = 3


async def measure(company):
    """Return the labelled signals of one company: for passages that were read, and for pairs of statements."""
    pairs, read = [], []

    def relation(older, newer, closeness):
        pairs.append((changes.signals(older, newer, closeness), older.record.quote, newer.record.quote))

    def in_memory(*arguments):
        read.extend(evidence.in_memory(*arguments))
        return []

    passages = []
    with patch.object(changes, "relation", relation), patch.object(answers, "in_memory", in_memory):
        async with opened(company, shared_models()) as office:
            for request in company.requests:
                if request.kind == "unknown" or (request.kind in ("fact", "no_job") and request.any):
                    await office.receive(company.mail(request))
                    await office.settle()
                    # A value that was later changed still answers the question. Links between statements see to that.
                    right = [*(each for group in request.any or [] for each in group), *request.stale]
                    passages += [(each.reading.signals, holds(each.quote, right)) for each in read]
                    read.clear()
    changed = [(each["old"].rstrip("."), each["new"].rstrip(".")) for each in company.changes]
    labelled = [(signals, any(holds(old, [a]) and holds(new, [b]) for a, b in changed)) for signals, old, new in pairs]
    return passages, labelled if changed else []


async def measure_later(company):
    """Return the labelled signals of the later statements that were weighed against one company's sure answers."""
    weighed, rows = [], []

    def likeliest_changes(*arguments):
        weighed.extend(later_word.measure(*arguments))
        return []

    with patch.object(answers, "likeliest_changes", likeliest_changes):
        async with opened(company, shared_models()) as office:
            for request in (each for each in company.requests if each.kind in ("fact", "unknown")):
                await office.receive(company.mail(request))
                await office.settle()
                right = [each for group in request.any or [] for each in group] if request.stale else []
                rows += [(signals, holds(newer.quote, right)) for newer, signals in weighed]
                weighed.clear()
    return rows


def fit(rows):
    """Fit a logistic regression by Newton's method."""
    names = list(rows[0][0])
    values, labels = (
        np.array([[signals[name] for name in names] for signals, _ in rows]),
        np.array([y for _, y in rows]),
    )
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    table = np.c_[(values - mean) / spread, np.full(len(rows), 10)]  # a large constant, so the bias is hardly smoothed
    weights = np.zeros(table.shape[1])
    for _ in range(20):
        chance = 1 / (1 + np.exp(-table @ weights))
        curvature = (table * (chance * (1 - chance))[:, None]).T @ table + SMOOTHING * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, table.T @ (chance - labels) + SMOOTHING * weights)
    own = weights[:-1] / spread
    return {"bias": 10 * weights[-1] - own @ mean} | dict(zip(names, own, strict=True))


def write(target, parts):
    rows = [row for part in parts for row in part]
    target.write_text(json.dumps({name: round(float(each), 3) for name, each in fit(rows).items()}, indent=2) + "\n")
    print(f"{target.name}: {sum(label for _, label in rows)} of {len(rows)} are true.")


async def main():
    companies = [Company.read(path) for path in TUNING]
    passages, pairs = zip(*[await measure(company) for company in companies], strict=True)
    write(evidence.WEIGHTS, passages)
    write(changes.WEIGHTS, pairs)
    calibration.weights_in.cache_clear()  # the last step builds on the first two
    write(later_word.WEIGHTS, [await measure_later(company) for company in companies])


if __name__ == "__main__":
    asyncio.run(main())
