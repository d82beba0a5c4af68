"""Reads the example sentences that a classifier learns from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path


@dataclass(frozen=True)
class Examples:
    by_label: dict[str, list[str]]

    @cached_property
    def digest(self) -> str:
        return sha256(repr(self.by_label).encode()).hexdigest()[:16]


def read_examples(folders: Iterable[Path]) -> dict[str, list[str]]:
    """Read each `LABEL.txt`, which has one sentence on a line. A line that starts with `#` is a comment."""
    return {
        path.stem: [line for line in path.read_text("utf-8").splitlines() if line.strip() and not line.startswith("#")]
        for folder in folders
        for path in sorted(folder.glob("*.txt"))
    }


@cache
def examples_in(folder: Path) -> Examples:
    return Examples(read_examples([folder]))
