"""Whether a quote bears out a chat model's wording of it."""

import re

from journeyman.language.terms import terms

LEAST_SHARED = 0.6
_NEGATION = re.compile(r"\b(?:no|not|never|none|cannot)\b|n['’]t\b", re.IGNORECASE)


def follows_from(statement: str, quote: str, context: str) -> bool:
    """Catches invention, not every misreading: no new name, figure or link, no lost "not", and few new words."""
    said, quoted = set(terms(statement)), set(terms(quote))
    known = quoted | set(terms(context))
    names = set(terms(" ".join(re.findall(r"(?<=[\w,] )[A-Z]\w+", statement))))
    exact = re.findall(r"\S*[\d@/]\S*", statement)
    return (
        bool(said & quoted)
        and names <= known
        and all(word.strip(".,;:!?()“”\"'") in quote for word in exact)
        and bool(_NEGATION.search(statement)) == bool(_NEGATION.search(quote))
        and len(said & known) >= LEAST_SHARED * len(said)
    )
