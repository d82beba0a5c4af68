"""Writes `shapes.json` from the rules that Kingfisher publishes. `make shapes` runs it, and the product never does.

Kingfisher's own scanner is made for source code. It misses a key before a comma, and one half of a pair.
"""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from kingfisher_sdk import Rules

END_IN_CODE, END_IN_PROSE = r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)""", r"(?:[^\w-]|$)"
PUBLIC = re.compile(r"-id$|-pub-|-public-key")
LEFT_TO_CUES = re.compile(
    r"\.(?:curl-.*|private-key|generic-credential-uri|mongodb-connection-.*|alibaba-.*secret.*|aws-session-token)$"
)
"""These would take the words around a secret too, or any hash after "key". The last is not written for RE2."""
WHOLE_MATCH = re.compile(r"\.(?:jwt-base64|microsoft-teams-webhook)$")


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(branch)


def shape(rule: dict[str, Any]) -> dict[str, Any]:
    floors = [
        float(node["right"]["value"])
        for node in nodes(rule["betterleaks_filter"])
        if node.get("operator") in ("<", "<=") and node["left"].get("callee", {}).get("value") == "entropy"
    ]
    return {
        "id": rule["id"],
        "pattern": rule["pattern"].replace(END_IN_CODE, END_IN_PROSE),
        "group": 0 if WHOLE_MATCH.search(rule["id"]) else rule["betterleaks_secret_group"] or 1,
        "entropy": min(floors, default=0),
    }


def main() -> None:
    folder, package, rules = Path(__file__).parent, distribution("kingfisher-secret-scanner"), Rules(cache=False)
    shapes = [
        json.dumps(shape(rule))
        for rule in (rules.detail(each["id"]) for each in rules.metadata())
        if rule["visible"] and not (rule["path"] or PUBLIC.search(rule["id"]) or LEFT_TO_CUES.search(rule["id"]))
    ]
    (folder / "shapes.json").write_text("[\n" + ",\n".join(shapes) + "\n]\n")
    origin = f"shapes.json is adapted by export.py from the rules of Kingfisher's Python SDK {package.version}.\n\n"
    (folder / "NOTICE").write_text(origin + str(package.read_text("licenses/NOTICE")))
    (folder / "LICENSE").write_text(str(package.read_text("licenses/LICENSE")))


if __name__ == "__main__":
    main()
