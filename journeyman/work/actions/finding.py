"""Finds the actions in a list, a table, meeting notes or a thread. A classifier says which lines are actions."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from journeyman.documents.text_tables import with_rows
from journeyman.inference.examples import examples_in
from journeyman.language.detection import language_to_reply_in
from journeyman.language.locale_files import any_of
from journeyman.language.names import ME, Row, rows_in
from journeyman.language.outline import ROW, cells_in
from journeyman.language.passages import flat, sentences
from journeyman.language.terms import terms
from journeyman.language.times.deadlines import Deadline, deadline_in
from journeyman.work.ability import Reading
from journeyman.work.messages import Text

LINES = Path(__file__).parent / "examples/lines"
MOST_LINES, LONGEST_TITLE = 200, 300
ENOUGH = {"listed": -0.6, "item": 0.15, "prose": 0.45}
"""The lead over "no action" that a line needs: under a heading such as "Actions", in another list, and in prose."""
HINT = 0.2
"""What an owner adds to that lead, and what a date adds."""

Form = Literal["listed", "item", "prose"]
BULLET = re.compile(r"\s*(?:[-*•–·▪☐]|\(?\d{1,2}[.)]|[a-z]\))\s+(?:\[ ?\]\s*)?|\s*\[ ?\]\s*")
_TICKED = re.compile(r"\s*(?:[-*•]\s+)?(?:\[[xX✓]\]|[✓✔☑✅])")
_LABEL = re.compile(rf"\s*(?:{any_of('actions')}|A[IP]\b)\s*\d*\s*[:–—-]\s*")
_GAP = "\x1f"
_BEFORE = re.compile(rf"(?:^|[-–—:;,.(\[|>→@{_GAP}])\s*(?:{any_of('owner')}\s*:?\s*@?)?$")
_AFTER = re.compile(rf"\s*(?:$|[-–—:;,.()\[\]|{_GAP}])")
_WILL = re.compile(rf"[\s,]*(?:{any_of('will')}\s*)+")
_LEAD_IN = re.compile(rf"(?:[\W{_GAP}]*(?:{any_of('will')}|{any_of('to')}|{any_of('is')})\s)*[-–—:;,.>→|)\s{_GAP}]*")


class Found(NamedTuple):
    title: str
    owners: list[str]
    due: date | None
    has_unclear_day: bool = False
    source: str | None = None


class _Line(NamedTuple):
    words: str
    form: Form
    text: Text
    owners: Sequence[str] = ()
    """Those whom its heading names."""


async def actions_in(reading: Reading, texts: Sequence[Text], names: list[str]) -> list[Found]:
    """List the actions of these texts. Of two with the same words and owners, the later counts."""
    language = reading.brief.language
    parts = [part for text in texts for part in _parts(text, names, language)][:MOST_LINES]
    lines = [each for each in parts if isinstance(each, _Line)]
    scores = await reading.classify(examples_in(LINES), [_as_judged(each.words, names) for each in lines])
    judged = iter(scores)
    found = [part if isinstance(part, Found) else _action(part, next(judged), names, language) for part in parts]
    return list({(*each.owners, *terms(each.title)): each for each in found if each and terms(each.title)}.values())


def _as_judged(words: str, names: list[str]) -> str:
    """Give everyone the same name, so that only the form of the line counts."""
    for row in reversed([each for each in rows_in(words, names) if each.others]):
        words = f"{words[: row.start]}Sam{words[row.end :]}"
    return words[:LONGEST_TITLE]


def _parts(text: Text, names: list[str], language: str) -> Iterator[_Line | Found]:
    """Cut a text into the lines that may be actions. A table's headings say by themselves whether its rows are."""
    is_listed, owners = False, list[str]()
    for raw in _unwrapped(with_rows(text.words), names):
        bullet, rows = BULLET.match(raw), [each for each in rows_in(raw, names) if each.others]
        words = flat(raw[bullet.end() if bullet else 0 :].replace("**", ""))
        bare = words.strip("#:_= ")
        if raw.startswith(ROW):
            yield from _table_row(raw, text, names, language)
        elif text.part == "quoted" and re.match(r"(?:From|Von|De) ?:|.*[@\d].*:$", words):
            text = text._replace(author=rows[0].others[0] if rows else "")
        elif _TICKED.match(raw) or not bare:
            continue
        elif rows and rows[0].end - rows[0].start == len(bare):
            owners = rows[0].others
        elif words.endswith(":") or words.startswith("#") or re.fullmatch(any_of("actions"), bare):
            is_listed, owners = bool(re.search(rf"\b{any_of('actions')}(?: \w+)?$", bare)), []
        elif label := _LABEL.match(words):
            yield from (_Line(each, "listed", text) for each in _clauses(words[label.end() :], names, text, language))
        elif bullet:
            form: Form = "listed" if is_listed else "item"
            yield from (_Line(each, form, text, owners) for each in _clauses(words, names, text, language))
        else:
            said = [words[start:end] for start, end in sentences(words)]
            form = "item" if is_listed and len(said) == 1 else "prose"
            for sentence in said:
                label = _LABEL.match(sentence)
                clauses = _clauses(sentence[label.end() if label else 0 :], names, text, language)
                yield from (_Line(each, "listed" if label else form, text) for each in clauses)


def _unwrapped(text: str, names: list[str]) -> list[str]:
    """Join the lines that a mail program has wrapped."""
    lines, last = list[str](), ""
    for line in text.splitlines():
        opens = (
            BULLET.match(line) or line.startswith((ROW, "#")) or any(r.start == 0 for r in rows_in(line[:80], names))
        )
        is_wrapped = len(last) > 60 and not last.endswith((".", ":", "!", "?", ")"))
        if last and line.strip() and not opens and not last.startswith(ROW) and (is_wrapped or line[0].isspace()):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line)
        last = line.rstrip()
    return [each for each in lines if each.strip()]


def _clauses(words: str, names: list[str], text: Text, language: str) -> list[str]:
    """Cut a line where a second owner's action begins, as in "Bo will book it, and Cy will pay"."""
    cuts = [0]
    for row in rows_in(words, names):
        joint = re.search(rf"(?:[,;.]\s*(?:{any_of('and')})?|\s{any_of('and')})\s+$", words[: row.start])
        rest = words[row.end :]
        goes_on = _WILL.match(rest) or re.match(rf":| {any_of('to')}", rest) or (joint and joint[0][0] in ";.")
        goes_on = goes_on or (joint and all(_deadline(e, text, language) for e in (words[cuts[-1] : row.start], rest)))
        if (
            joint
            and goes_on
            and row.others
            and len(terms(words[cuts[-1] : joint.start()])) > 2
            and len(terms(rest)) > 1
        ):
            cuts += [joint.start(), row.start]
    cuts.append(len(words))
    return [words[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _action(line: _Line, scores: dict[str, float], names: list[str], language: str) -> Found | None:
    words = line.words
    deadline = _deadline(words, line.text, language)
    if deadline and deadline.day:
        words = f"{words[: deadline.start]}{_GAP}{words[deadline.end :]}"
    owners, title = _owners(words, names)
    is_promise = scores["promise"] > scores["action"]
    owners = [line.text.author if each == ME else each for each in owners or line.owners or [ME] * is_promise]
    owners = [each for each in owners if each]
    lead = scores["action"] + scores["promise"] - scores["other"] + HINT * (bool(owners) + bool(deadline))
    if lead < ENOUGH[line.form] or (line.form == "prose" and not (owners or deadline)):
        return None
    return _found(title, owners, deadline, line.text)


def _owners(words: str, names: list[str]) -> tuple[list[str], str]:
    """Tell the owners from others whom a line names, by their place in it. Give them, and the rest of the line."""
    rows = rows_in(words, names)
    rows += [Row([ME], *each.span()) for each in re.finditer(rf"\b{any_of('myself')}", words)]
    for row in sorted(rows, key=lambda each: each.start):
        before, after = words[: row.start], words[row.end :]
        opens = not re.search(r"\w", before)
        if opens and (will := re.match(rf"(?: \w+){{1,2}}?\s*{any_of('will')}", after)) and row.others:
            return row.names, after[will.end() :]  # "Bo says he will"
        if (opens and (row.others or re.fullmatch(any_of("myself"), words[row.start : row.end]))) or (
            _WILL.match(after) and not _AFTER.match(after)
        ):
            return row.names, after if terms(after) else words
        if (apart := _BEFORE.search(before)) and _AFTER.match(after):
            return row.names, f"{before[: apart.start() + 1] if apart.start() else ''}{_GAP}{after}"
    return [], words


def _table_row(raw: str, text: Text, names: list[str], language: str) -> Iterator[Found]:
    cells = [each for each in cells_in(raw, (len(ROW), len(raw)))[1] if not each.value.isdigit()]

    def headed(kind: str) -> str | None:
        return next((each.value for each in cells if re.match(any_of(kind), each.heading)), None)

    def owners_in(value: str) -> list[str]:
        return next((each.names for each in rows_in(value, names) if each.end - each.start == len(value)), [])

    owner = headed("owner") or next((each.value for each in cells if owners_in(each.value)), "")
    dated = [(each.value, found) for each in cells if (found := _deadline(each.value, text, language))]
    day, deadline = next(
        ((value, each) for value, each in dated if 2 * (each.end - each.start) > len(value)), ("", None)
    )
    others = [each.value for each in cells if each.value not in (owner, day, headed("state"))]
    is_over = re.fullmatch(any_of("over"), headed("state") or "")
    if others and not is_over and (headed("actions") or (owner and deadline)):
        owners = [text.author if each == ME else each for each in owners_in(owner) or [owner]]
        yield _found(headed("actions") or max(others, key=len), list(filter(None, owners)), deadline, text)


def _deadline(words: str, text: Text, language: str) -> Deadline | None:
    today = text.written.date()
    tried = dict.fromkeys([language_to_reply_in(words, language), language])
    return next(filter(None, (deadline_in(words, today, each) for each in tried)), None)


def _found(title: str, owners: list[str], deadline: Deadline | None, text: Text) -> Found:
    title = re.sub(rf"[(\[][\W{_GAP}]*[)\]]", _GAP, title)
    title = re.sub(
        rf"[-–—,;:|>→@\s]*{_GAP}[-–—,;:|.\s{_GAP}]*",
        " ",
        title[found.end() if (found := _LEAD_IN.match(title)) else 0 :],
    )
    title = re.sub(r" (?=\))|(?<=\() ", "", flat(title)).rstrip(" .,;:?!-–—")[:LONGEST_TITLE]
    is_unclear = bool(deadline and not deadline.day)
    return Found(title[:1].upper() + title[1:], owners, deadline and deadline.day, is_unclear, text.source)
