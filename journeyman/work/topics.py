"""Finds what a request is about, by leaving out the words with which its ability is usually asked for."""

import re
from collections import Counter
from functools import cache

from journeyman.language.detection import is_small_word, known_language_of
from journeyman.language.locale_files import any_of
from journeyman.language.terms import terms
from journeyman.language.times.words import words_of
from journeyman.language.typos import is_typo
from journeyman.work.ability import Ability, ability_examples

LEAST_USES = 2
_WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")


def topic_in(sentence: str, *kinds: type[Ability], introduced: bool = False) -> str:
    """Give the words that tell. If `introduced`, those are only names, and what follows a word such as "about"."""
    opening = re.search(rf"\b{any_of('about')}", sentence)
    start = (opening.end() if opening else len(sentence)) if introduced else 0
    language = known_language_of(sentence)
    usual = set().union(*(_usual_words(kind.name()) for kind in kinds))
    timely = {
        each.start for each in words_of(sentence, language) if each.is_a("unit", "month", "weekday", "number", "last")
    }

    def tells(found: re.Match[str]) -> bool:
        word = found[0]
        if found.start() in timely or not terms(word) or re.fullmatch(any_of("please"), word):
            return False
        if found.start() and word[0].isupper() and (language != "de" or not usual.issuperset(terms(word))):
            return True
        is_usual = usual.issuperset(terms(word)) or any(is_typo(word.lower(), each, 6) for each in usual)
        return found.start() >= start and not (is_usual or is_small_word(word, language))

    return " ".join(found[0] for found in _WORD.finditer(sentence) if tells(found))


@cache
def _usual_words(ability: str) -> frozenset[str]:
    """List the words that the ability's examples have several times, and more often than other questions do."""
    examples = ability_examples()
    own, others = (
        Counter(term for each in examples.get(name, ()) for term in set(terms(each))) for name in (ability, "question")
    )
    usual = {term for term, count in own.items() if count >= LEAST_USES and 2 * count > others[term]}
    words = (word.lower() for each in examples.get(ability, ()) for word in _WORD.findall(each))
    return frozenset({*usual, *(word for word in words if usual.issuperset(terms(word)))})
