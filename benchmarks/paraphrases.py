"""Fits the weights by which two questions are judged to ask the same, and measures them on groups left out."""

import math
from pathlib import Path

from benchmarks.calibrate import fit, write
from journeyman.inference.model_files import locate
from journeyman.inference.models import Models
from journeyman.memory.answering import paraphrases
from journeyman.settings import Settings

FOLDS = 5


def groups():
    """Give each line's cases: a stored question, another, the first one's answer, and whether they ask the same."""
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()[1:]:
        same, [answer], others = (part.split(" | ") for part in line.split(" || "))
        yield [(one, other, answer, other in same) for one in same[:3] for other in (*same, *others) if other != one]


def report(rows, labels):
    judged = []
    for fold in range(FOLDS):
        weights = fit([row for at, group in enumerate(rows) if at % FOLDS != fold for row in group])
        for signals, same in (row for group in rows[fold::FOLDS] for row in group):
            odds = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
            judged.append((1 / (1 + math.exp(-odds)), same))
    for least in (paraphrases.SAME, paraphrases.PERHAPS, paraphrases.NEAR):
        taken = [same for chance, same in judged if chance >= least]
        misses = f"{taken.count(False)} of {labels.count(False)} near misses"
        print(f"  At {least}: {sum(taken)} of {sum(labels)} paraphrases, and {misses}.")


def main():
    models, every = Models(locate(Settings())[0]), list(groups())
    labels = [case[-1] for group in every for case in group]
    compared = [[case for case in group if paraphrases.are_comparable(models, *case[:2])] for group in every]

    def alone(one, other, _):
        return paraphrases.measure(models, one, other)

    def with_answer(one, other, answer):
        return alone(one, other, answer) | paraphrases.measure_answer(models, one, other, answer)

    for target, measure in ((paraphrases.WEIGHTS, alone), (paraphrases.WEIGHTS_WITH_ANSWER, with_answer)):
        rows = [[(measure(*case), same) for *case, same in group] for group in compared]
        write(target, rows)
        report(rows, labels)


if __name__ == "__main__":
    main()
