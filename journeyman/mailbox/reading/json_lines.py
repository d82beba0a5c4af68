"""One line of JSON Lines as a letter."""

import json
import re
from datetime import datetime

from journeyman.documents.limits import MAX_BODY_CHARS, MAX_BYTES, MAX_JSON_VALUES, has_too_many_values, within
from journeyman.documents.text import as_line, as_text, decode
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.parsing import made_ref
from journeyman.mailbox.reading.parties import parties
from journeyman.outcomes import Refused


def read_note(line: bytes) -> Letter:
    """Read a line of JSON as a letter. Only `text` is required."""
    within(len(line), MAX_BYTES, "bytes")
    fields = _fields(line)
    if fields.get("text") is None:
        raise _bad('It has no "text".')
    text = _string(fields, "text")
    within(len(text), MAX_BODY_CHARS, "characters of text")
    return Letter(
        ref=_label(fields, "id") or made_ref(json.dumps(fields, sort_keys=True).encode()),
        sender=_author(_label(fields, "author")),
        time=_time(_label(fields, "time")),
        thread=_label(fields, "thread") or None,
        body=as_text(text),
        is_mail=False,
    )


def _bad(message: str) -> Refused:
    return Refused("bad-line", message, "Write one object on each line, with id, thread, author, time and text.")


def _fields(line: bytes) -> dict[str, object]:
    text = decode(line.strip())
    if has_too_many_values(text):
        raise _bad(f"It has more than {MAX_JSON_VALUES:,} values.")
    try:
        # Numbers stay as they were written, so a long or decimal ID loses no digit.
        value = json.loads(text, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        raise _bad(f"It isn't valid JSON at column {error.colno}: {error.msg}.") from error
    except RecursionError as error:
        raise _bad("It is nested too deeply.") from error
    if not isinstance(value, dict):
        raise _bad("It isn't a JSON object.")
    fields = {key.strip().lower(): item for key, item in value.items()}
    return {key: fields[key] for key in ("id", "thread", "author", "time", "text") if key in fields}


def _string(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise _bad(f'Its "{key}" is neither text nor a number.')
    return value or ""


def _label(fields: dict[str, object], key: str) -> str:
    value = _string(fields, key)
    within(len(value), 900, f'characters in "{key}"')
    return as_line(value)


def _author(value: str) -> Party:
    found = parties(value)
    return found[0] if found else Party("", value)


def _time(value: str) -> datetime | None:
    if not value:
        return None
    refusal = Refused("bad-line", f'Its time "{value[:60]}" isn\'t ISO 8601.', "Write it like 2026-03-11T09:30:00Z.")
    if re.fullmatch(r"\d{9,}(?:\.\d+)?", value):  # seconds since 1970 could pass for a date without dashes
        raise refusal
    try:
        return datetime.fromisoformat(re.sub(r" ?(?:UTC|GMT|Z)$", "Z", value.upper()))
    except ValueError as error:
        raise refusal from error
