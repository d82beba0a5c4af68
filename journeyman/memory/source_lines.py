"""Writes out a source for a chat model, on one line, so that its text can't pass for another source."""

import re

from journeyman.graph.records.conversations import Citation


def line_for(number: int, source: Citation, note: str = "") -> str:
    day = f"{source.time:%A} {source.time.day} {source.time:%B %Y}" if source.time else ""
    about = [source.author, day, f"“{source.subject}”", source.location, f"in {source.space_name}", f"item {source.id}"]
    line = f"{', '.join(filter(None, [*about, note]))}: {source.quote}"
    return f"[{number}] " + " | ".join(filter(None, re.sub(r"\[(\d+)\]", r"(\1)", line).splitlines()))
