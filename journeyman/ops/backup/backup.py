"""Backups: one file, in one format for both engines. It is gzipped JSON Lines, with no secret and no index."""

import gzip
import json
import os
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter

from journeyman import clock
from journeyman.graph.migrations import FORMAT, STEPS
from journeyman.graph.records import all_kinds, all_link_types
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.memory import IndexStamp
from journeyman.graph.records.server import SERVER, Leader, Tenancy
from journeyman.graph.store import Between, Transaction
from journeyman.ops.server.home import Home
from journeyman.ops.server.setup import store_in
from journeyman.org.audit import audit
from journeyman.outcomes import Refused

PAGE = 500
LONGEST_LINE = 64 * 2**20
LEFT_OUT = (Credential, IndexStamp, Leader)
"""A token that is revoked after a backup must not come back with it, and indexes are rebuilt."""

Progress = Callable[[int], None]


def back_up(home: Home, file: Path, progress: Progress) -> dict[str, Any]:
    """Write a backup. Each org is copied in one transaction, and the file appears only once it is whole."""
    counts: Counter[str] = Counter()
    try:
        with closing(store_in(home)) as store, tempfile.TemporaryDirectory(dir=file.parent) as folder:
            orgs = [each.id for each in store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False)]
            draft = Path(folder, "backup")
            with gzip.open(draft, "wt", encoding="ascii", compresslevel=3) as out:
                _line(out, {"journeyman": "backup", "format": FORMAT, "time": clock.now().isoformat(), "orgs": orgs})
                for org in [*orgs, SERVER]:
                    store.transact(org, lambda tx: audit.record(tx, audit.SYSTEM, "backup", "org"), write=True)
                    with tempfile.TemporaryFile("w+", dir=folder) as part:
                        counts += store.snapshot(org, partial(_copy, org, part, progress))
                        part.seek(0)
                        out.writelines(part)
                _line(out, {"end": counts.total()})
            draft.chmod(0o600)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    except OSError as error:
        raise Refused("bad-input", f"Can't write {file}: {error.strerror}.", "Choose another place.") from error
    return {"file": str(file), "orgs": orgs, **counts}


def read_backup(file: Path) -> Iterator[dict[str, Any]]:
    """Yield a backup's heading, then its records and links in today's format. Refuse at the end if it is cut short."""
    try:
        with gzip.open(file, "rt", encoding="ascii") as lines:
            rows = map(_row, iter(partial(lines.readline, LONGEST_LINE + 1), ""))
            heading = next(rows)
            if heading["journeyman"] != "backup" or heading["format"] > FORMAT:
                raise Refused("store-format", f"{file} is from a newer Journeyman.", "Upgrade, and restore it then.")
            orgs = {*TypeAdapter(list[str]).validate_python(heading["orgs"]), SERVER}
            yield heading
            for count, row in enumerate(rows):
                if row.get("end") == count and not lines.read(1):  # reading on reaches gzip's checksum
                    return
                if row["org"] not in orgs or not ("link" in row or {"kind", "fields"} <= row.keys()):
                    raise ValueError(f"line {count + 2} is neither a record nor a link of its orgs")
                for step in STEPS[heading["format"] - 1 :]:
                    if change := step.get(row.get("kind", "")):
                        row["fields"] = change(row["fields"])
                yield row
        raise EOFError("its end is missing")
    except (OSError, EOFError, ValueError, KeyError, TypeError, StopIteration, RecursionError, zlib.error) as error:
        raise Refused("bad-input", f"{file} is not a whole Journeyman backup: {error}.", "Use another.") from error


def _row(line: str) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise ValueError(f"a line is over {LONGEST_LINE >> 20} MB")
    if not isinstance(row := json.loads(line), dict):
        raise ValueError("a line is not a JSON object")
    return row


def _copy(org: str, out: IO[str], progress: Progress, tx: Transaction) -> Counter[str]:
    """Write an org's records, and then its links. An engine may run this again, so it starts its file afresh."""
    out.seek(0)
    out.truncate()
    ids: list[str] = []
    for kind in (kind for kind in all_kinds() if kind not in LEFT_OUT):
        after = None
        while page := tx.find(kind, id=Between(after=after), limit=PAGE):
            for node in page:
                _line(out, {"org": org, "kind": kind.__name__, "fields": node.model_dump(mode="json")})
            ids += [node.id for node in page]
            after = page[-1].id
            progress(len(page))
    links = 0
    for start in range(0, len(ids), PAGE):
        for link in (link for type in all_link_types() for link in tx.neighbours(ids[start : start + PAGE], type)):
            _line(out, {"org": org, "link": link})
            links += 1
    return Counter(records=len(ids), links=links)


def _line(out: IO[str], row: dict[str, Any]) -> None:
    out.write(json.dumps(row, separators=(",", ":")) + "\n")
