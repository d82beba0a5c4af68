"""Sign-offs and signatures. In doubt a line stays: a stray job title costs less than a lost sentence."""

import re

from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.quotes import RULE

_LONGEST = 20
_SIGN_OFF = re.compile(
    r"(?:(?:with )?(?:(?:many )?thanks?(?: you)?,? ?(?:and|&)? ?)?(?:(?:very )?(?:best|kind(?:est)?|warm(?:est)?) )?"
    r"(?:regards|wishes|rgds)|(?:many )?thanks(?: again| a lot| in advance| so much)?|thank you(?: very much)?|thx"
    r"|cheers|(?:all the )?best|br|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|yours|warmly|take care"
    r"|(?:mit )?(?:freundlichen?|besten?|vielen?|lieben?|herzlichen?|schönen?) gr(?:ü|ue)(?:ß|ss)(?:en?)?|gru(?:ß|ss)"
    r"|mfg|lg|vg|danke|(?:bien )?cordialement|bien à vous|merci|(?:un )?saludos?(?: cordiales)?|atentamente|gracias"
    r"|(?:cordiali|distinti) saluti|saluti|grazie|atenciosamente|cumprimentos|obrigad[oa]|met vriendelijke groet(?:en)?"
    r"|groet(?:en|jes)?|med vänlig(?:a)? hälsning(?:ar)?|med v[ae]nlig hilsen|mvh|pozdrawiam|с уважением)[ ,.!]*",
    re.I,
)
_POSTSCRIPT = re.compile(
    r"(?:p\.? ?){1,3}s\b|n\.?b\b|btw\b|edit:|update:|\[\d+\]"
    r"|(?:- |<< ?|\(see attached file: )[^<>]{1,150}\.[a-z]{3,4}\W*$",
    re.I,
)
"""Also the name of an attached file, which some programs put last."""
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d ?(?:[$€£%]|(?:EUR|USD|GBP)\b)|\b(?:EUR|USD|GBP) ?\d")
_TO_THE_READER = re.compile(r"\bI(?: [a-z]|['’](?:m|ve|d|ll)\b)|\b(?:[Cc]an|[Cc]ould|[Ww]ould|[Ww]ill) you\b")
_CONTACT = re.compile(r"\w@[\w-]+\.\w|https?://|www\.|\d[\d ()./-]{6,20}\d{2}|\b(?:ext\.?|x) ?\d{3}", re.I)
_PHONE = re.compile(
    r"\d{3}\)?[ ./-] ?\d{3}[ ./-]\d{4}|\+\d[\d ()./-]{8,20}|\b(?:tel|phone|fax|mobile?|cell)\b.{0,6}\d", re.I
)
_NAME_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[.'’-])*+,?")
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "la", "le", "bin", "al"}
_SENTENCE_WORDS = re.compile(
    r"\b(?:I|we|you|it|is|are|was|were|will|can|could|should|would|have|has|need|please|not|don['’]t|ist|sind|bitte"
    r"|est|sont)\b|^(?:We|You|It|Please|Also|Can|Could|What|When|Who|How|Why|Where)\b"
)


def without_signature(lines: list[str], sender: Party | None) -> list[str]:
    filled = [n for n, line in enumerate(lines) if line.strip()]
    texts = [" ".join(lines[n][:500].split()) for n in filled]
    # A postscript is the sender's own, and may stand below the signature.
    end = next((n for n in range(max(1, len(texts) - 40), len(texts)) if _POSTSCRIPT.match(texts[n])), len(texts))
    start = end
    for n in range(max(0, end - 3 * _LONGEST), end):
        if lines[filled[n]].replace("\xa0", " ") == "-- " and _is_delimited(texts[n + 1 : end], strict=True):
            if n == 0 and any(map(_is_prose, texts[1:3])):  # the message was typed into the signature's box
                return without_signature(lines[filled[1] :], sender)
            start = n
            break
    for n in range(max(1, start - _LONGEST), start):
        set_apart = filled[n] - filled[n - 1] > 1
        if _starts_signature(texts[n:start], texts[n - 1], set_apart, sender):
            start = n
            break
    if start == len(texts):
        return lines
    rest = without_signature(lines[filled[end] :], sender) if end < len(texts) else []
    return [*lines[: filled[start]], *([""] if start < end else []), *rest]


def _names(sender: Party | None) -> set[str]:
    return (
        set(re.findall(r"[^\W\d_]{2,}", f"{sender.name} {sender.email.partition('@')[0]}".lower())) if sender else set()
    )


def _is_delimited(block: list[str], *, strict: bool) -> bool:
    """Tell whether the lines after two dashes are a signature. Mail programs add a space, which makes it `strict`."""
    if any(_is_prose(text) and _TO_THE_READER.search(text) and text[0] not in '"“«' for text in block):
        return False
    if strict:
        return len(block) <= _LONGEST or not any(map(_is_prose, block))
    if not block:
        return True
    opens = (
        _is_name(re.split(r" ?[,|(<] ?| - ", block[0])[0]) or _SIGN_OFF.fullmatch(block[0]) or _CONTACT.search(block[0])
    )
    return bool(opens) and not any(map(_is_prose, block[:2])) and (len(block) <= 6 or not any(map(_is_prose, block)))


def _starts_signature(block: list[str], before: str, set_apart: bool, sender: Party | None) -> bool:
    first, rest, names = block[0], block[1:], _names(sender)
    if first in ("--", "—", "__"):
        return _is_delimited(rest, strict=False)
    if any(map(_is_prose, rest)) or before.endswith(":"):
        return False
    if _SIGN_OFF.fullmatch(first):
        if rest and rest[0].endswith(":"):
            return False
        return not rest or _is_signed(rest[0], names) or _is_name(re.split(r" ?[,|(<] ?| - ", rest[0])[0])
    if _is_signed(first, names):
        return (set_apart or before.endswith((".", "?", "!"))) and not first.endswith((",", ":"))
    if RULE.fullmatch(first) and rest:
        first, set_apart = rest[0], True
    if not set_apart or not _is_name(first) or len(rest) > 10 or not any(map(_CONTACT.search, rest)):
        return False
    # Under a name that isn't the sender's, these may be contact details that were asked for.
    if sender and sender.name:
        return sender.email in " ".join(rest).lower().split() or not names.isdisjoint(first.lower().split()[-1:])
    card = any(map(_PHONE.search, rest)) or (len(first.split()) > 1 and all(map(_CONTACT.search, rest)))
    return card and not re.search(r"\b(?:below|details|contact|address|following|here|links?)\b", before, re.I)


def _is_signed(text: str, names: set[str]) -> bool:
    words = re.findall(r"[^\W\d_]{2,}", re.split(r" ?[|(<] ?| - ", text)[0].lower())
    return 0 < len(words) <= 3 and all(word in names for word in words) and not re.search(r"[?\d]", text[:20])


def _is_name(text: str) -> bool:
    words = text.lstrip("-~/ ").strip("*_").split()
    return (
        0 < len(words) <= 4
        and all(_NAME_WORD.fullmatch(word) and (not word[0].islower() or word in _PARTICLES) for word in words)
        and not _is_prose(text)
    )


def _is_prose(text: str) -> bool:
    words = [word for word in text.split() if not _CONTACT.search(word)]
    small = sum(word[0].islower() for word in words)
    if (
        text.endswith(("?", "？", "。"))
        or _AMOUNT.search(" ".join(words))
        or re.match(r"(?:[-*•]|\d\d?[.)]) \w+ ", text)
    ):
        return True
    return small >= 6 or (small >= 2 and (text.endswith((".", "!")) or bool(_SENTENCE_WORDS.search(text))))
