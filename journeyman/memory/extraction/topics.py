"""A few words that name what a record is about."""

import re

from journeyman.language.passages import flat
from journeyman.language.statements import LINK
from journeyman.language.terms import terms

_MARKS = re.compile(r"^(?:\s*+(?:(?:re|fwd?|aw|wg|sv)\s?:|\[[A-Za-z /]{1,20}\]))+", re.I)
_ANNOUNCING = re.compile(
    r"^(?:(?:change of plans?|decision|decided|agreed|note|update|reminder|fyi)[,:] )?"
    r"(?:(?:we|I|it|the team)(?:['’]ve| have| has| was| is)? (?:decided|agreed|chose|chosen|opted|settled)\b"
    r"|(?:please )?(?:remember|note) that\b|let['’]s\b)?",
    re.IGNORECASE,
)
_MOST_KEYWORDS = 8


def topic_of(subject: str) -> str:
    """The subject without "Re:" and tags such as "[VOTE]"."""
    return flat(_MARKS.sub("", subject))


def about(quote: str, subject: str) -> str:
    """The thread's subject. Chat has none, so there it is the quote's opening."""
    return topic_of(subject) or phrase_of(quote)


def phrase_of(quote: str) -> str:
    """From its first keyword on, as it was written, so that it reads as a phrase. "We decided to" names nothing."""
    text = flat(LINK.sub("", quote).replace("*", ""))
    words = (rest if terms(rest := _ANNOUNCING.sub("", text)) else text).split()
    keywords = [at for at, word in enumerate(words) if terms(word)][:_MOST_KEYWORDS]
    return " ".join(words[keywords[0] : keywords[-1] + 1]).strip(".,:;!?()\"'") if keywords else ""
