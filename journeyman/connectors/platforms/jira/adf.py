"""Atlassian Document Format as plain text."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from journeyman.documents.limits import MAX_BODY_CHARS, broken, within
from journeyman.documents.text import as_text

DEEPEST = 60
Node = Mapping[str, Any]


def text_of(document: Node | None) -> str:
    try:
        text = as_text(_text(document, 0)).strip() if document else ""
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise broken("it isn't in Atlassian's format") from error
    within(len(text), MAX_BODY_CHARS, "characters of text")
    return text


def _text(node: Node, depth: int) -> str:
    """Return a node as plain text. One of an unknown type gives the text inside it."""
    within(depth, DEEPEST, "levels of nesting")
    attrs, inner = node.get("attrs") or {}, [_text(child, depth + 1) for child in node.get("content") or ()]
    match node["type"]:
        case "text":
            return _marked(node["text"], node.get("marks") or [])
        case "hardBreak":
            return "\n"
        case "mention" | "status" | "emoji":
            return str(attrs.get("text") or attrs.get("shortName", ""))
        case "date":
            return datetime.fromtimestamp(int(attrs["timestamp"]) / 1000, UTC).date().isoformat()
        case "inlineCard" | "blockCard" | "embedCard":
            return str(attrs.get("url", ""))
        case "paragraph" | "heading" | "codeBlock" | "caption":
            return "".join(inner)
        case "taskItem" | "blockTaskItem":
            joiner = "" if node["type"] == "taskItem" else "\n"
            return f"- [{'x' if attrs.get('state') == 'DONE' else ' '}] {joiner.join(inner)}"
        case "decisionItem":
            return f"Decision: {''.join(inner)}"
        case "bulletList":
            return "\n".join(_hung("- ", item) for item in inner)
        case "orderedList":
            return "\n".join(
                _hung(f"{number}. ", item) for number, item in enumerate(inner, int(attrs.get("order", 1)))
            )
        case "blockquote":
            return "\n".join(f"> {line}" for line in "\n".join(inner).split("\n"))
        case "tableRow":
            return " | ".join(" ".join(cell.split()) for cell in inner)
        case "table" | "listItem" | "taskList" | "decisionList":
            return "\n".join(inner)
    return "\n\n".join(filter(None, [attrs.get("title"), *inner]))


def _marked(text: str, marks: list[Node]) -> str:
    for mark in marks:
        if mark["type"] == "strike":  # it was taken back
            return ""
        if mark["type"] == "link" and mark["attrs"]["href"].removeprefix("mailto:") != text:
            text = f"{text} ({mark['attrs']['href']})"
    return text


def _hung(bullet: str, item: str) -> str:
    return bullet + item.replace("\n", "\n" + " " * len(bullet))
