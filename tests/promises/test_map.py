"""The page that pairs each promise with its tests, held to the tests."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
NAMED = re.compile(r"`([\w/]+)::(\w+)`")


def test_each_promise_names_a_test_and_each_of_those_exists():
    rows = [row for row in (ROOT / "docs/promises.md").read_text("utf-8").splitlines() if row.startswith("| ")]
    rows = [row for row in rows if not row.startswith("| promise |")]
    assert [row for row in rows if not NAMED.search(row) and "`make lint`" not in row] == []
    for path, name in NAMED.findall("\n".join(rows)):
        folder, _, file = path.rpartition("/")
        assert f"def test_{name}(" in (ROOT / "tests" / folder / f"test_{file}.py").read_text("utf-8"), (path, name)
