"""Where other people's words begin: quote marks, attribution lines, header blocks and forward marks."""

import re
from typing import NamedTuple

from journeyman.language.forward_marks import is_forward_mark

FORWARD_MARK = "---------- Forwarded message ----------"
ATTACHED_MARK = "---------- Attached message ----------"
_LONGEST_MARK = 400
"""No pattern is tried on a longer line, which bounds their cost."""
_LONG_TEXT = 15
"""In lines."""

_QUOTED = re.compile(r"[ \t]{0,8}>")
_ORIGINAL = re.compile(
    r"[-_=]{2,}+ ?(?:original (?:message|appointment|e-?mail)(?: follows)?|reply (?:message|separator)"
    r"|ursprüngliche nachricht|original-?nachricht|message d['’]origine|message original|mensaje original"
    r"|messaggio originale|mensagem original|oorspronkelijk bericht|ursprungligt meddelande|oprindelig meddelelse"
    r"|opprinnelig melding|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní zpráva"
    r"|исходное сообщение|原始邮件|邮件原件|元のメッセージ|원본 메시지) ?[-_=]{2,}+.*"
    r"|.{0,6}(?:please )?(?:reply|write|type your reply) above this line.{0,6}",
    re.I,
)
_LABELS = {
    "from": "from|von|de|da|van|från|fra|od|lähettäjä|kimden|от|差出人|发件人|寄件者|보낸 사람",
    "date": "sent|date|gesendet|datum|envoyé|enviado|enviado el|enviada|enviada em|fecha|inviato|data|verzonden|skickat"
    "|sendt|dato|wysłano|odesláno|lähetetty|tarih|отправлено|дата|送信日時|日時|发送时间|日期|寄件日期|보낸 날짜",
    "to": "to|an|à|a|para|pour|aan|till|til|do|komu|vastaanottaja|kime|кому|宛先|收件人|收件者|받는 사람",
    "subject": "subject|betreff|objet|asunto|oggetto|assunto|onderwerp|ämne|emne|temat|předmět|aihe|konu|тема|件名"
    "|主题|主旨|제목",
    "other": "cc|bcc|kopie|copie|kopia|копия|抄送|reply-to|importance|sent by|attachments|organization|message-id",
}
_FIELD = re.compile(
    r"\*{0,2}(?:" + "|".join(f"(?P<{name}>{labels})" for name, labels in _LABELS.items()) + r")\s?\*{0,2}[:：]", re.I
)
_WROTE = (
    r"wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|kirjoitti|napisał(?:\(a\)|a)?"
    r"|napsal(?:\(a\)|a)?|yazdı|(?:на)?писал(?:\(а\)|а)?|пишет"
)
_ENDS_IN_VERB = re.compile(
    rf"(?:\b(?:{_WROTE}) ?[:：]|写道[:：]|寫道[:：]|작성:|書きました[:：。]?|\bwrote ?-{{2,}})$", re.I
)
_HAS_VERB = re.compile(rf"\b(?:{_WROTE}|quoting)\b", re.I)
_OPENING = re.compile(r"(?:-+ ?)?(?:On|Am|Le|El|Il|Em|Op|Den|På|W dniu|Dne|At|在)\s|\d|(?:\w{2,3}\.?,? )\d")
_CLOCK = re.compile(r"\d[:h]\d\d")
_DAY = re.compile(r"\b(?:19|20)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d\d")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_NOTES_TIME = re.compile(r"\d\d?[/.]\d\d?[/.]\d{2,4},? \d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: [A-Z]{2,4})?$")
_GROUPWISE = re.compile(r">>> .{3,}\d\d:\d\d ?(?:[AP]M)? >>>")
_ANSWERS_INLINE = re.compile(
    r"\b(?:answers?|responses?|repl(?:y|ies)|comments?|notes|antworten|anmerkungen|kommentare|réponses|commentaires"
    r"|respuestas|comentarios)\b[^.?!]{0,40}?\b(?:in-?line|below|in (?:red|blue|green|bold|caps)|unten|im text"
    r"|in (?:rot|blau)|ci-dessous|en (?:rouge|bleu|rojo|azul)|abajo)\b|\b(?:see|answered|replied) in-?line\b",
    re.I,
)
"""Outlook has no quote marks, so people who answer between the earlier mail's lines say so above it."""
RULE = re.compile(r"[-_=*~#+—─]{5,}+")


class Quote(NamedTuple):
    heading: list[str]
    """The attribution or header block above it, if it has one."""
    lines: list[str]
    """Without one level of quote marks."""


class Split(NamedTuple):
    runs: list[list[str]]
    """The sender's lines. A new run starts after each quote."""
    forwarded: list[str]
    quoted: list[Quote]
    shown: set[str]
    """Lines of the runs that have quote marks: what the sender pasted in, such as a command or a clause."""


def field_of(line: str) -> str | None:
    """Name the header that a quoted line holds: `from`, `date`, `to`, `subject` or `other`."""
    return found.lastgroup if (found := _FIELD.match(line)) else None


def may_attribute(line: str) -> bool:
    """Tell whether a line looks like "On Monday, Nia wrote:", in any mail program's words."""
    if len(line) > _LONGEST_MARK:
        return False
    timed = _DAY.search(line) and (_CLOCK.search(line) or _OPENING.match(line))
    ends_so = line.endswith((":", "：")) and (timed or _HAS_VERB.search(line))
    return bool(
        ends_so or _ENDS_IN_VERB.search(line) or _NOTES_TIME.search(line) or _GROUPWISE.fullmatch(f">>> {line}")
    )


def is_mark(line: str) -> bool:
    """Tell whether a line only says that an earlier message follows."""
    return bool(_ORIGINAL.fullmatch(line))


def opens_with_a_time(attribution: str) -> bool:
    return bool(_OPENING.match(attribution))


def is_broken_attribution(line: str) -> bool:
    """Tell whether a line is a piece of an attribution, which wrapping has spread over several levels of quotes."""
    text = line[:_LONGEST_MARK].strip("> \t")
    dated = _OPENING.match(text) and _DAY.search(text) and _CLOCK.search(text)
    starts = dated and (_ADDRESS.search(text) or text.endswith("<"))
    return bool(starts or re.fullmatch(rf"(?:<?\S+@\S+> ?)?(?:(?:{_WROTE}) ?)?:|<?\S+@\S+>", text))


def without_verb(attribution: str) -> str:
    return _HAS_VERB.sub("", _ENDS_IN_VERB.sub("", attribution))


def unquote(line: str) -> str:
    return re.sub(r"^[ \t]{0,8}> ?", "", line)


def separate(lines: list[str], *, in_doubt_keep: bool = True) -> Split:
    """Split a mail. With `in_doubt_keep`, what looks quoted but may hold the sender's words counts as passed on."""
    page = _Page(lines)
    runs: list[list[str]] = [[]]
    quoted: list[Quote] = []
    shown: set[str] = set()
    at = 0
    while at < len(lines):
        if page.forward_at(at):
            return Split(runs, lines[at:], quoted, shown)
        if in_doubt_keep and not quoted and (end := page.pasted_end(at)):
            runs[-1] += lines[at:end]
            shown.update(filter(str.strip, lines[at:end]))
            at = end
            continue
        if page.quoted(at) or page.spills_over(at):
            end = at + 1
            quoted = quoted or [Quote([], [])]
            quoted[-1].lines.extend([""] * bool(runs[-1]) + [unquote(lines[at])])
        elif end := page.introduction_end(at):
            heading, start = page.heading(at, end)
            if not page.quoted(page.next_filled(end)):  # the earlier message has no marks, so it runs to the end
                attached = page.attached_after(end)
                earlier = lines[start : len(lines) - len(attached)]
                if in_doubt_keep and (_is_memo(heading) or _ANSWERS_INLINE.search(" ".join(runs[-1])[:2000])):
                    below = separate(earlier, in_doubt_keep=False)
                    passed_on = [*lines[at:start], *(line for run in below.runs for line in run), *below.forwarded]
                    return Split(runs, passed_on + attached, quoted + below.quoted, shown)
                return Split(runs, attached, [*quoted, Quote(heading, earlier)], shown)
            quoted.append(Quote(heading, []))
        else:
            runs[-1].append(lines[at])
            at += 1
            continue
        if runs[-1]:
            runs.append([])
        at = end
    return Split(runs, [], quoted, shown)


def _is_memo(heading: list[str]) -> bool:
    """Tell whether a header block was typed by a person. A mail program adds a mark, an address or the time."""
    by_a_program = any(is_mark(line) or _ADDRESS.search(line) or _CLOCK.search(line) for line in heading)
    return bool(field_of(heading[0])) and not by_a_program


def mark_forward(text: str) -> str:
    """Add a forward mark to a text whose subject says it is one. Outlook lays out a forward just like a reply."""
    lines = text.split("\n")
    page = _Page(lines)
    for at in range(len(lines)):
        if page.forward_at(at):
            break
        if page.introduction_end(at) or page.quoted(at):
            return "\n".join([*lines[:at], FORWARD_MARK, *lines[at + bool(_ORIGINAL.fullmatch(page.text(at))) :]])
    return text


class _Page:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        # Some gateways leave quoted-printable spaces and tabs undecoded.
        self._texts = [" ".join(re.sub("=09|=20$", " ", line[: _LONGEST_MARK + 1]).split()) for line in lines]
        self._fields = list(map(field_of, self._texts))

    def text(self, at: int) -> str:
        return self._texts[at] if 0 <= at < len(self._texts) else ""

    def next_filled(self, at: int) -> int:
        return next((n for n in range(at, at + 8) if self.text(n)), at)

    def field(self, at: int) -> str | None:
        return self._fields[at] if at < len(self._fields) else None

    def quoted(self, at: int) -> bool:
        text = self.text(at)
        if not text.startswith(">") or not _QUOTED.match(self._lines[at]) or _GROUPWISE.fullmatch(text):
            return False
        alone = not self.text(at - 1).startswith(">") and not self.text(at + 1).startswith(">")
        return not (alone and re.match(r">(?:From [a-z]|=|\d)", text))  # an mbox escape, or "more than"

    def spills_over(self, at: int) -> bool:
        """Tell whether a line is the end of a long quoted line, which a mail program wrapped without marking it."""
        text = self.text(at)
        if not text or not self.quoted(at - 1) or not self.quoted(at + 1):
            return False
        before = self.text(at - 1)
        full = len(before) >= 60 and len(before) + len(text.split()[0]) >= 70
        return full and not before.endswith(("?", ".", "!", ":")) and (not text[0].isupper() or " " not in text)

    def pasted_end(self, at: int) -> int:
        """Return the line after marked lines that quote no mail, or 0.

        Those are what a sentence leads into with a colon, a long text below the sender's words, and a whole message.
        """
        if not self.quoted(at) or self.quoted(at - 1):
            return 0
        end = next((n for n in range(at, len(self._lines)) if not self.quoted(n)), len(self._lines))
        opening = [self.text(n).lstrip("> ") for n in range(at, min(end, at + 4))]
        if any(field_of(line) or is_mark(line) or may_attribute(line) or _ADDRESS.search(line) for line in opening):
            return 0
        lead = next(filter(None, (self.text(n) for n in range(at - 1, at - 4, -1))), "")
        leads_in = lead.endswith(":") and len(lead.split()) > 2 and not (may_attribute(lead) or _ADDRESS.search(lead))
        is_whole = at < 8 and not any(self._texts[:at])
        is_long = end - at >= _LONG_TEXT and not (
            lead.endswith((":", "：")) or _HAS_VERB.search(lead) or _DAY.search(lead)
        )
        return end if leads_in or (is_long and lead) or (is_whole and not any(self._texts[end:])) else 0

    def forward_at(self, at: int) -> bool:
        text = self.text(at)
        if not text.startswith(">"):
            return is_forward_mark(text)
        # Apple Mail puts the mark inside the quote. Further down a quote, it is somebody else's forward.
        before = next((self.text(n) for n in range(at - 1, at - 6, -1) if self.text(n).strip("> ")), "")
        return is_forward_mark(unquote(text)) and not before.startswith(">") and not _ENDS_IN_VERB.search(before)

    def attached_after(self, at: int) -> list[str]:
        """Return the lines of an attached message, which stand after a reply's history under our own mark."""
        return self._lines[self._lines.index(ATTACHED_MARK, at) :] if ATTACHED_MARK in self._lines[at:] else []

    def heading(self, at: int, end: int) -> tuple[list[str], int]:
        """Return an introduction's lines, and where its message starts. A Notes block goes on below its To."""
        if self.field(end - 1) == "to":
            end = next((n + 1 for n in range(end, end + 40) if self.field(n) == "subject"), end)
        return list(filter(None, self._texts[at:end])), end

    def introduction_end(self, at: int) -> int:
        """Return the line after an attribution or header block that starts here, or 0."""
        text = self.text(at)
        if not text or text.startswith(">"):
            return at + 1 if _GROUPWISE.fullmatch(text) else 0
        if _ORIGINAL.fullmatch(text):
            return self._header_block_end(self.next_filled(at + 1)) or at + 1
        return self._header_block_end(at) or self._notes_block_end(at) or self._attribution_end(at)

    def _header_block_end(self, at: int) -> int:
        if not self.field(at) or not {"from", "subject"} & set(self._fields[at : at + 40]):
            return 0
        seen: dict[str, str] = {}
        end = at
        for n in range(at, at + 40):
            if name := self.field(n):
                seen.setdefault(name, self.text(n))
                end = n + 1
            elif n - end >= (12 if self.text(n).count("@") or self.text(n).count(";") else 2):
                break
        if "from" not in seen:
            return end if {"to", "subject", "other"} <= seen.keys() else 0
        # A journey or a booking also has From, To and Date, but neither a subject nor an address.
        by_mail = "subject" in seen or _ADDRESS.search(seen["from"])
        dated = "date" in seen and _DAY.search(seen["date"])
        sent = dated and re.match(r"\W*sent", seen["date"], re.I) and _CLOCK.search(seen["date"])
        return end if (by_mail and (dated or len(seen) >= 3)) or sent else 0

    def _notes_block_end(self, at: int) -> int:
        """Return the line after a Lotus Notes block, or 0. It has a bare author and time, then To and Subject."""
        text = self.text(at)
        if len(text) > 150 or not any(self._fields[at + 1 : at + 9]):
            return 0
        timed = at if _NOTES_TIME.search(text) else at + 1
        if self.text(timed).lower().startswith("sent by:"):
            timed += 1
        if not _NOTES_TIME.search(self.text(timed)) and not re.search(
            r"\d\d/\d\d/\d{2,4} .*\b(?:To|cc):", self.text(timed)
        ):
            return 0
        if timed > at and not _NOTES_TIME.match(self.text(timed)) and self.field(at) != "from":
            return 0
        to = next((n for n in range(timed + 1, timed + 8) if self.field(n) == "to"), None)
        if to is None or not {"subject", "other"} & set(self._fields[to + 1 : to + 40]):
            return 0
        return to + 1

    def _attribution_end(self, at: int) -> int:
        first = self.text(at)
        opens = bool(_OPENING.match(first))
        joined = ""
        for n in range(at, at + (3 if opens else 1)):
            text = self.text(n)
            if not text or (n > at and _OPENING.match(text) and _DAY.search(text) and not _DAY.search(first)):
                return 0
            if n > at and first.endswith((".", "?", "!")) and not _CLOCK.search(first):
                return 0
            joined = f"{joined} {text.lstrip('> ') if n > at else text}".strip()
            if len(joined) > _LONGEST_MARK:
                return 0
            if joined.endswith((":", "：", "--", "。")) and self._attributes(joined, opens, n + 1):
                return n + 1
            if text.endswith(":"):
                return 0
        return 0

    def _attributes(self, text: str, opens: bool, end: int) -> bool:
        address, day, clock = (bool(sign.search(text)) for sign in (_ADDRESS, _DAY, _CLOCK))
        verb = bool(_ENDS_IN_VERB.search(text) or (_HAS_VERB.search(text) and (address or (day and (opens or clock)))))
        if self.quoted(self.next_filled(end)):
            return (verb and (address or day or clock or len(text) < 60)) or (day and clock and (address or opens))
        # With no quote marks to confirm it, a sentence such as "On Monday she wrote:" must not end the message.
        return (verb and (address or (opens and day and clock))) or (opens and day and clock and text.endswith(">:"))
