"""A summary without a model: the sentences that decide, promise or ask, and those nearest to the whole."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from journeyman.inference.models import Models
from journeyman.language.passages import flat, is_question, sentences
from journeyman.language.terms import terms
from journeyman.memory.extraction import statements
from journeyman.memory.extraction.notes import Message

MOST_SENTENCES, LONGEST_TEXT = 8, 60_000
_WEIGHTS = {"decision": 3.0, "commitment": 2.0}
_HEADER = re.compile(r"^(?:(?:From|To|Cc|Date|Sent|Subject):.*|On .* wrote:|--.*--)$", re.MULTILINE)


def gist(models: Models, texts: Sequence[str], written: datetime) -> list[list[str]]:
    """For each text, its sentences that were picked, in their order."""
    found: list[tuple[int, str, set[str], float]] = []
    for number, whole in enumerate(texts):
        text = _HEADER.sub("", whole[: LONGEST_TEXT // len(texts)])
        notes = statements.note(models, Message("", "", written, "", text), [])
        for start, end in sentences(text):
            sentence = flat(text[start:end])
            kinds = [_WEIGHTS.get(note.kind, 1.5) for note in notes if note.span[0] < end and start < note.span[1]]
            if len(own := set(terms(sentence))) >= 3 or kinds:
                found.append((number, sentence, own, max(kinds, default=1.2 if is_question(sentence) else 1.0)))
    counts = Counter(term for _, _, own, _ in found for term in own)
    worth = {term: 1 + math.log(count) for term, count in counts.items()}
    picked: set[int] = set()
    for _ in range(min(MOST_SENTENCES, len(found), 2 + len(found) // 3)):
        scores = {
            at: weight * sum(worth[term] for term in own) / math.sqrt(len(own) + 4)
            for at, (_, _, own, weight) in enumerate(found)
            if all(found[at][1] != found[other][1] for other in picked)
        }
        if best := sorted(scores, key=scores.__getitem__)[-1:]:
            picked.update(best)
            worth |= {term: worth[term] / 3 for term in found[best[0]][2]}  # or the rest would say the same again
    return [[found[at][1] for at in sorted(picked) if found[at][0] == number] for number in range(len(texts))]
