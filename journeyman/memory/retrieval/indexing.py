"""What the index holds of a source: its passages, each with keywords and a vector."""

from typing import NamedTuple

from journeyman.documents.text_tables import with_rows
from journeyman.graph.records.memory import Source
from journeyman.inference.embedder import Embedder
from journeyman.language.outline import Outline
from journeyman.language.passages import Span, passages
from journeyman.language.terms import passage_weights
from journeyman.memory.source_text import own_words

VERSION = "4"
"""Goes up when cleaning, passages or terms change, which rebuilds the indexes."""
MOST_PASSAGES = 400


class Passage(NamedTuple):
    span: Span
    terms: dict[int, float]
    vector: list[float] | None


def read(source: Source, embedder: Embedder | None) -> tuple[str, list[Passage]]:
    text = with_rows(own_words(source))
    spans = passages(text) or [(0, 0)]
    outline = Outline(text)
    words = ["\n".join([*_above(outline, a), text[a:b]]) for a, b in spans]
    # Every passage is found by keyword; only the first ones of a very long text are worth the embedder's time.
    to_embed = [f"{source.subject}\n{source.author_name}: {each}".strip() for each in words[:MOST_PASSAGES]]
    vectors = dict(enumerate(embedder.embed(to_embed).tolist())) if embedder else {}
    return text, [
        Passage(span, passage_weights(f"{heading(source)} {words[number]}"), vectors.get(number))
        for number, span in enumerate(spans)
    ]


def _above(outline: Outline, start: int) -> list[str]:
    """List the headings that a passage stands under, but for one that it starts with."""
    section = outline.at(start)
    return section.names[:-1] if section.start == start else section.names


def heading(source: Source) -> str:
    """What each passage of a source can be found by, besides its own words."""
    return f"{source.subject} {source.author_name} " + (f"{source.time:%B %Y}" if source.dated else "")
