"""Tells whether evidence bears out a chat model's words. It catches invention and reversal, not every misreading."""

import re
from functools import cache

from journeyman.language.detection import is_small_word, known_language_of
from journeyman.language.figures import figures_in, values_of
from journeyman.language.locale_files import folded, languages, load
from journeyman.language.passages import sentences
from journeyman.language.terms import terms

LEAST_SHARED = 0.6
SMALL = 2
"""A count up to this needs no source, since "one" and "two" are mostly no figures."""
NEGATION = re.compile(r"\b(?:no|not|never|none|cannot|nobody|nicht|kein\w*|nie|nunca|pas|jamais)\b|n['’]t\b", re.I)
_CONDITION = re.compile(r"\b(?:if|unless|when|wenn|falls|si)\b.*", re.IGNORECASE)
"""A "not" in a condition denies nothing."""
_NAME = re.compile(r"(?<=[\w,] )[^\W\d_a-zà-ÿ][^\W\d_]+")
_PERSONAL = re.compile(r"\b(?:I|me|you|ich|mir|du|dir|je|moi|tu|vous|yo|te)\b", re.IGNORECASE)
_FULL_DATE = re.compile(r"\b\d{1,2}\.? (?:de )?(?P<after>\w+) (?:de )?\d{4}(?:, \d\d:\d\d)?")
_DATES = re.compile(
    r"\b(?:19|20)\d\d(?:-\d\d-\d\d)?\b|\b\d{1,2}(?:st|nd|rd|th|er)\b|\b\d{1,2}[./:]\d\d?(?:[./]\d{2,4})?\b"
    r"|(?:(?P<before>\b\w+) )?\b\d{1,2}\b(?![./:]\d)\.?(?= (?:de |of )?(?P<after>\w+)|)"
)
_RECORD_ID = re.compile(r"\b[a-z]{2,4}_[0-9a-f]{12,}\b")
"""Its digits are chance, and bear nothing out."""
_CODE = re.compile(r"\b(?=[\w-]*\d)(?=[\w-]*[A-Z])\w+(?:-\w+)*")


def invented_in(statement: str, evidence: str, language: str) -> str | None:
    """Return the first figure, code or name of a statement that the evidence lacks."""
    statement, evidence = _RECORD_ID.sub(" ", statement), _RECORD_ID.sub(" ", evidence)
    # Today's date and a source's bear out a date, and no other figure: "9 May 2026" is no evidence of "9 days".
    undated = _DATES.sub(_unless_a_date, statement), _FULL_DATE.sub(_unless_a_date, evidence)
    for said, shown in ((statement, evidence), undated):
        values = values_of(shown)
        for written, readings in figures_in(said, language).items():
            if values.isdisjoint(readings) and max(readings) > (0 if written[0].isdigit() else SMALL):
                return written
    squeezed = _squeezed(evidence)
    known = {*terms(evidence), *(_calendar().get(word) for word in re.findall(r"\w+", folded(evidence)))}
    for name in _NAME.findall(statement):
        # German gives every noun a capital.
        is_name = not is_small_word(name, language) and (
            language != "de" or name.isupper() or folded(name) in _calendar()
        )
        if is_name and not (known.issuperset(terms(name)) or _calendar().get(folded(name), "") in known):
            return str(name)
    return next((code for code in _CODE.findall(statement) if _squeezed(code) not in squeezed), None)


def misplaced_name(statement: str, evidence: str, elsewhere: str) -> str | None:
    """Return a word that opens a sentence, that the evidence lacks, and that other text shows to be a name."""
    names, known = set(_NAME.findall(elsewhere)), set(terms(evidence))
    opening = (re.match(r"\W*(\w*)", statement[start:end]) for start, end in sentences(statement))
    words = (found[1] for found in opening if found and found[1] in names)
    return next(
        (each for each in words if not (known.issuperset(terms(each)) or re.search(rf"\b{each.lower()}\b", elsewhere))),
        None,
    )


def unfounded_in(statement: str, evidence: str) -> str | None:
    """Return the first claim that has no word in common with the evidence. Talk of "I" or "you" is no claim."""
    known = set(terms(evidence))
    for sentence in (statement[start:end] for start, end in sentences(statement)):
        is_a_claim = sentence.endswith((".", "!")) and not (_PERSONAL.search(sentence) or NEGATION.search(sentence))
        if is_a_claim and len(said := set(terms(sentence))) > 1 and said.isdisjoint(known) and not figures_in(sentence):
            return sentence
    return None


def reverses(statement: str, quote: str) -> bool:
    """Tell whether a statement says the opposite of the sentence of the quote that it is closest to."""
    said = set(terms(statement))
    if not said or known_language_of(statement) != known_language_of(quote):
        return False
    parts = [quote[start:end] for start, end in sentences(quote)]
    most = max((len(said & set(terms(each))) for each in parts), default=0)
    closest = [each for each in parts if len(said & set(terms(each))) == most]
    return bool(most) and all(_is_opposite(statement, each, most >= LEAST_SHARED * len(said)) for each in closest)


def follows_from(statement: str, quote: str, context: str) -> bool:
    """Tell whether a statement only rewords a quote: it invents and reverses nothing, and has few new words."""
    said, evidence = set(terms(statement)), f"{quote}\n{context}"
    return (
        bool(said & set(terms(quote)))
        and not invented_in(statement, evidence, known_language_of(statement))
        and all(word.strip(".,;:!?()“”\"'") in quote for word in re.findall(r"\S*[@/]\S*", statement))
        and not reverses(statement, quote)
        and len(said & set(terms(evidence))) >= LEAST_SHARED * len(said)
    )


def _unless_a_date(found: re.Match[str]) -> str:
    """Blank a figure out if it has a date's form, or stands beside the name of a month or a weekday."""
    beside = [folded(each) for each in found.groupdict().values() if each]
    is_a_date = (
        any(each in _calendar() for each in beside)
        if beside
        else not found[0].strip(".").isdigit() or len(found[0]) == 4
    )
    return " " if is_a_date else found[0]


def has_opposites(statement: str, sentence: str) -> bool:
    """Tell whether one text has a word where the other has its opposite."""
    said, quoted = (set(terms(each)) for each in (statement, sentence))
    return any(
        one & said and not one & quoted and other & quoted and not other & said
        for pair in _opposites()
        for one, other in (pair, pair[::-1])
    )


def _is_opposite(statement: str, sentence: str, is_close: bool) -> bool:
    said, quoted = (set(terms(each)) for each in (statement, sentence))
    # A "not" counts only in the clause that the statement is about, as in "Use limewood, not card".
    turned = is_close and _is_denied(statement, quoted) != _is_denied(sentence, said)
    return has_opposites(statement, sentence) != turned


def _is_denied(text: str, about: set[str]) -> bool:
    clauses = re.split(r"[,;:()] ?| (?:but|and|so|because) ", text)
    clause = max(clauses, key=lambda each: len(about.intersection(terms(each))))
    return bool(NEGATION.search(_CONDITION.sub("", clause)))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s-]", "", folded(text))


@cache
def _opposites() -> list[tuple[set[str], set[str]]]:
    pairs = (pair.split("/") for code in languages() for pair in load(code, "requests")["opposites"].split())
    return [(set(terms(one.replace(",", " "))), set(terms(other.replace(",", " ")))) for one, other in pairs]


@cache
def _calendar() -> dict[str, str]:
    """Map the name of each month and weekday, in every language, to one key."""
    return {
        folded(word): f"{kind} {number}"
        for code in languages()
        for kind in ("month", "weekday")
        for number, words in load(code, "times")["values"][kind].items()
        for word in words.split()
    }
