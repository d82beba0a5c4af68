"""Fits the weights by which two questions are judged to ask the same, and measures them on groups left out."""

import math
from itertools import combinations, product
from pathlib import Path

from benchmarks.calibrate import fit, write
from journeyman.inference.model_files import locate
from journeyman.inference.models import Models
from journeyman.memory.answering import paraphrases
from journeyman.settings import Settings

FOLDS = 5


def groups():
    """Give each line's pairs of questions, with whether they ask the same."""
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()[1:]:
        same, others = (part.split(" | ") for part in line.split(" || "))
        yield [(pair, True) for pair in combinations(same, 2)] + [(pair, False) for pair in product(same, others)]


def is_compared(models, pair):
    return paraphrases.closeness(models, *pair) >= paraphrases.RELATED and not paraphrases.are_about_other_things(*pair)


def main():
    models, every = Models(locate(Settings())[0]), list(groups())
    rows = [
        [(paraphrases.measure(models, *pair), same) for pair, same in group if is_compared(models, pair)]
        for group in every
    ]
    judged = []
    for fold in range(FOLDS):
        weights = fit([row for at, group in enumerate(rows) if at % FOLDS != fold for row in group])
        for signals, same in (row for group in rows[fold::FOLDS] for row in group):
            odds = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
            judged.append((1 / (1 + math.exp(-odds)), same))
    labels = [same for group in every for _, same in group]
    for least in (paraphrases.SAME, paraphrases.NEAR):
        taken = [same for chance, same in judged if chance >= least]
        print(
            f"At {least}: {sum(taken)} of {sum(labels)} paraphrases, "
            f"and {taken.count(False)} of {labels.count(False)} near misses."
        )
    write(paraphrases.WEIGHTS, rows)


if __name__ == "__main__":
    main()
