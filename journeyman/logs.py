"""The log's formats. Text and JSON hold no content. Debug withholds nothing."""

import json
import logging
import re
import sys
import threading
import traceback
from datetime import UTC, datetime
from typing import Any, Literal

from journeyman.outcomes import Refused

Format = Literal["text", "json", "debug"]
WITHHELD = "[withheld]"
_RANDOM_ID = re.compile(r"[a-z]{2,4}_[0-9a-f]{16,24}")

log = logging.getLogger(__name__)


class Safe(str):
    """An argument that the log may show, because no user or platform chose its words."""


def set_up(style: Format, debug_line: str) -> None:
    if style == "debug":
        logging.basicConfig(format=debug_line, datefmt="%F %T")
        return
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if style == "json" else TextLines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: log.critical("The process failed", exc_info=error)
    threading.excepthook = lambda thread: log.error("A thread failed", exc_info=thread.exc_value)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "line": record.lineno,
            "pid": record.process,
            "message": _message(record),
        }
        if actor := getattr(record, "actor", None):
            line["actor"] = actor
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _errors(record.exc_info[1])
        return json.dumps(line)


class TextLines(JsonLines):
    def format(self, record: logging.LogRecord) -> str:
        return as_text(super().format(record))


def as_text(json_line: str) -> str:
    line = json.loads(json_line)
    time = datetime.fromisoformat(line["time"]).astimezone()
    origin = f" ({line['logger']}:{line['line']})" if WITHHELD in line["message"] else ""
    errors = ["\n    ".join([f"  {each['type']}", *each["frames"]]) for each in line.get("errors", ())]
    return "\n".join([f"{time:%F %T} {line['level'].upper()} {line['message']}{origin}", *errors])


def is_json_line(line: str) -> bool:
    return line.startswith('{"time": "') and line.endswith("}")


def _message(record: logging.LogRecord) -> str:
    """Return a message without content. Ours are constants, which the linter checks, and a library's is withheld."""
    if record.name.partition(".")[0] != "journeyman" or not isinstance(record.args, tuple):
        return WITHHELD
    return str(record.msg) % tuple(map(_shown, record.args)) if record.args else str(record.msg)


def _shown(argument: object) -> object:
    if isinstance(argument, Refused):
        return f"{type(argument).__name__} ({argument.rule})"
    if isinstance(argument, BaseException):
        return type(argument).__name__
    if isinstance(argument, int | float | Safe) or (isinstance(argument, str) and _RANDOM_ID.fullmatch(argument)):
        return argument
    return WITHHELD


def _errors(error: BaseException) -> list[dict[str, Any]]:
    """Describe an error and its causes by type and frames, since its own words often quote the data."""
    chain, found = [error], []
    for each in chain:
        frames = traceback.walk_tb(each.__traceback__)
        places = [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames]
        found.append({"type": type(each).__name__, "frames": places})
        members = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        chain += [cause for cause in (each.__cause__ or each.__context__, *members) if cause and cause not in chain]
    return found
