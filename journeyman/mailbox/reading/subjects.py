"""What a subject says about its thread, under the marks that mail programs put before it."""

import re

from journeyman.graph.ids import name_key

_TAG = r"\[[^\]]{1,40}\] ?|(?:ext|external|extern): ?"
_REPLY = r"(?:re|aw|sv|vs|antw|antwort|odp|res|ref|réf|rif|r|ynt|vá|отв|回复|答复|回覆|返信|회신)"
_FORWARD = r"(?:fwd?|wg|tr|rv|enc|i|vb|vl|doorst|pd|ilt|转发|轉寄|転送|전달|пересл)"
_COLON = r"(?:[\[(^]\d{1,3}[\])]?)? ?[:：] ?"
_IS_REPLY = re.compile(rf"(?:{_TAG}){{0,3}}{_REPLY}{_COLON}", re.I)
_IS_FORWARD = re.compile(rf"(?:{_TAG}){{0,3}}\[?{_FORWARD}{_COLON}", re.I)
_MARKS = re.compile(rf"(?:(?:{_TAG}){{0,3}}(?:{_REPLY}|{_FORWARD}){_COLON})*+(?:\[?ext(?:ernal|ern)?[\]:] ?)?", re.I)


def is_reply(subject: str) -> bool:
    return bool(_IS_REPLY.match(subject))


def is_forward(subject: str) -> bool:
    return bool(_IS_FORWARD.match(subject))


def topic_of(subject: str) -> str:
    """Return what the subjects of one thread have in common. A tag such as a ticket's number is part of that."""
    subject = name_key(subject)
    marks = _MARKS.match(subject)
    rest = subject[marks.end() :] if marks else subject
    # A list puts its tag before or after "Re:", so a tag counts wherever it stands.
    tags = re.findall(r"(?<!\w)\[(?!ext(?:ernal|ern)?\])[^\]]{1,40}\]", marks[0] if marks else "")
    return " ".join([*dict.fromkeys(tag for tag in tags if tag not in rest), rest]).strip()


def reply_subject(subject: str) -> str:
    return subject if re.match(r"re:", subject, re.IGNORECASE) else f"Re: {subject or 'your message'}"
