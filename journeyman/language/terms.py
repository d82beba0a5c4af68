"""The keywords of a text, and their BM25 weights."""

import math
import re
import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

from journeyman.language.spelling import usual

_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{2})(?=\d)")
_COMPOUND = re.compile(r"\b[A-Za-z0-9]{1,40}(?:-[A-Za-z0-9]{1,40}){1,5}\b")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d"})
_SPELLED_OUT = re.compile(r"(?<=[aou])e(?=[^aeiou])|(?<=a)a")
"""The second letter of "ue" for "ü", or of "aa" for "å"."""
_VERSION = re.compile(r"(?<![\d.])((\d+)\.\d+)\.\d")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_CLITICS = re.compile(r"n['’]t\b|['’](?:s|d|m|re|ve|ll)\b")
_STOP = re.compile(
    "a|about|after|again|all|also|am|an|and|any|anybody|anyone|are|as|at|be|because|been|being|both|but|by|ca|can|"
    "could|did|do|does|doing|each|for|from|had|has|have|having|he|her|here|hers|him|his|how|i|if|in|into|is|it|its|"
    "just|many|me|might|much|must|my|no|nor|not|of|on|once|only|or|our|ours|please|shall|she|should|so|some|someone|"
    "such|than|that|the|their|them|then|there|these|they|this|those|to|too|us|very|was|we|were|what|when|where|"
    "whether|which|while|who|whom|whose|why|will|with|wo|would|you|your|yours"
)
SATURATION, LENGTH_WEIGHT, USUAL_LENGTH = 1.2, 0.6, 40
Spellings = tuple[tuple[str, ...], tuple[str, ...]]
"""Of one run of text between spaces: its terms, and its other spellings."""

_stemmer = Stemmer.Stemmer("english")
_one_at_a_time = threading.Lock()


def terms(text: str) -> list[str]:
    return [term for own, _ in _tokens(text) for term in own]


def number(term: str) -> int:
    return zlib.crc32(term.encode()) & 0x7FFFFFFF


def counted(text: str) -> Counter[str]:
    """What a text can be found by: its terms, and the other ways in which someone might type its compounds."""
    tokens = _tokens(text)
    counts = Counter([term for own, _ in tokens for term in own])
    if others := [term for _, more in tokens for term in more]:
        counts |= Counter(others)
    return counts


def saturated(counts: Counter[str], wanted: Iterable[str]) -> dict[str, float]:
    """For those of the wanted terms that it holds."""
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * counts.total() / USUAL_LENGTH)
    return {term: count * (SATURATION + 1) / (count + damping) for term in wanted if (count := counts.get(term))}


def passage_weights(text: str) -> dict[int, float]:
    counts = counted(text)
    return {number(term): weight for term, weight in saturated(counts, counts).items()}


def rarity(holding: int, passages: int) -> float:
    """Counted as if there were some more passages, so that a new memory doesn't take its few words for common."""
    return math.log(1 + (passages + 50 - holding + 0.5) / (holding + 0.5))


def _pairs(run: str) -> str:
    """Scripts without spaces are matched two characters at a time."""
    return " " + " ".join(run[start : start + 2] for start in range(max(len(run) - 1, 1))) + " "


def _tokens(text: str) -> list[Spellings]:
    tokens = text.split()
    if max(map(len, tokens), default=0) <= 64:
        return list(map(_of_short_token, tokens))
    return [_spellings(token) if token[64:] else _of_short_token(token) for token in tokens]


def _spellings(token: str) -> Spellings:
    others = [_JOINT.sub(" ", word) for word in _WORD.findall(token) if len(word) <= 64 and _JOINT.search(word)]
    others += [compound.replace("-", "") for compound in _COMPOUND.findall(token)]
    others += [shorter for version in _VERSION.findall(token) for shorter in version]
    return _stems(token), _stems(" ".join(others)) if others else ()


_of_short_token = lru_cache(maxsize=200_000)(_spellings)


def _stems(text: str) -> tuple[str, ...]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_STROKED)
    plain = _UNSPACED.sub(lambda run: _pairs(run[0]), _CLITICS.sub("", plain))
    return tuple(stem for word in _WORD.findall(plain) if (stem := _stem(word)))


def _stem(word: str) -> str:
    if _STOP.fullmatch(word) or len(word) > 64:
        return ""
    with _one_at_a_time:
        stem = str(_stemmer.stemWord(usual(word)))
    return _SPELLED_OUT.sub("", stem) if len(stem) > 4 else stem


def as_written(names: Iterable[str], text: str) -> dict[str, str]:
    """Find the places' names that a text holds, longest first, each with its spelling there. "it" is not "IT"."""
    patterns = {name: f"(?{'i' if terms(name) else '-i'}:{re.escape(name)})" for name in sorted(names, key=len)[::-1]}
    found = {name: re.search(rf"(?<!\w)(?:[Tt]he )?{each}(?: team\b)?(?!\w)", text) for name, each in patterns.items()}
    return {name: written[0] for name, written in found.items() if written}
