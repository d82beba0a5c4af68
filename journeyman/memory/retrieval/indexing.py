"""What the index holds of a source: its passages, each with keywords and a vector."""

from typing import NamedTuple

from journeyman.graph.records.memory import Source
from journeyman.inference.embedder import Embedder
from journeyman.language.passages import Span, passages
from journeyman.language.terms import passage_weights
from journeyman.memory.source_text import own_words

VERSION = "3"
"""Goes up when cleaning, passages or terms change, which rebuilds the indexes."""
MOST_PASSAGES = 400


class Passage(NamedTuple):
    span: Span
    terms: dict[int, float]
    vector: list[float] | None


def read(source: Source, embedder: Embedder | None) -> tuple[str, list[Passage]]:
    text = own_words(source)
    spans = passages(text) or [(0, 0)]
    # Every passage is found by keyword; only the first ones of a very long text are worth the embedder's time.
    to_embed = [f"{source.subject}\n{source.author_name}: {text[a:b]}".strip() for a, b in spans[:MOST_PASSAGES]]
    vectors = dict(enumerate(embedder.embed(to_embed).tolist())) if embedder else {}
    return text, [
        Passage((a, b), passage_weights(f"{heading(source)} {text[a:b]}"), vectors.get(number))
        for number, (a, b) in enumerate(spans)
    ]


def heading(source: Source) -> str:
    """What each passage of a source can be found by, besides its own words."""
    return f"{source.subject} {source.author_name} " + (f"{source.time:%B %Y}" if source.dated else "")
