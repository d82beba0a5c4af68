"""Turns a few measured signals into a probability, with weights that `benchmarks/calibrate.py` has fitted."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path


def probability(weights: Path, signals: Mapping[str, float]) -> float:
    fitted = weights_in(weights)
    odds = fitted["bias"] + sum(weight * signals[name] for name, weight in fitted.items() if name != "bias")
    return 1 / (1 + math.exp(-odds))


@cache
def weights_in(weights: Path) -> dict[str, float]:
    return dict(json.loads(weights.read_bytes()))
