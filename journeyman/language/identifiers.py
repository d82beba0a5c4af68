"""Finds identifiers, such as order numbers and versions. They must match exactly, apart from hyphens and capitals."""

import re

from journeyman.language.locale_files import any_of
from journeyman.language.terms import terms

_NOW = re.compile(any_of("now"))
_IDENTIFIER = re.compile(
    r"(?<![\w$€£.,-])(?:(?![A-Za-z]\d\b)[A-Za-z]{1,10}(?:-[A-Za-z]{1,10}){0,2}-?\d+(?:-?[A-Za-z0-9]+)*+"
    r"|\d+(?:\.\d+){2,}|(?!(?:19|20)\d\d\b)\d{4,}(?:-\d+)*+)(?![\w,]\w|\w)"
)


def identifiers_in(text: str) -> set[str]:
    return {each.replace("-", "").casefold() for each in _IDENTIFIER.findall(text)}


def labels_in(sentence: str) -> set[str]:
    """Find the identifiers and numbers that say which thing a sentence is about, as in "Room 12 has a projector"."""
    words = [each.strip(",.;:!?()") for each in sentence.split()]
    labels = set()
    for at, word in enumerate(words[:-1]):
        follows_a_noun = at > 0 and bool(terms(words[at - 1])) and not _NOW.fullmatch(words[at - 1])
        if word.isdigit():
            labels |= {word} if follows_a_noun and at <= 2 and not terms(words[at + 1]) else set()
        elif at == 0 or follows_a_noun:
            labels |= identifiers_in(word)
    return labels


def names_a_twin(sentence: str, question: str) -> bool:
    """Tell whether a sentence has none of the question's identifiers, and another of the same form."""
    asked, own = (identifiers_in(each) | labels_in(each) for each in (question, sentence))
    asked_forms, own_forms = ({re.sub(r"\d+", "0", each) for each in some} for some in (asked, own))
    return bool(asked_forms & own_forms) and not any(holds(sentence, each) for each in asked)


def holds(text: str, identifier: str) -> bool:
    """Tell whether a text has this identifier, and not merely a longer one that begins or ends like it."""
    spelled = "[-, ]?".join(map(re.escape, identifier))
    before = r"(?<![\d.])" if identifier[0].isdigit() else r"(?<!\w)"
    return re.search(rf"{before}{spelled}(?!\w|\.\d)", text, re.IGNORECASE) is not None
