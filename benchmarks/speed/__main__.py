"""Measures each speed row beside its baseline, against a real server.

make bench LOCOMO=FOLDER [ARGS="mail search"]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import answers, fleet, mail, orgs, search, start
from benchmarks.speed.bench import Bench
from journeyman import interpreter

ROWS = {
    "start": start.measure,
    "mail": mail.measure,
    "import": answers.measure_import,
    "answers": answers.measure,
    "nodes": answers.measure_nodes,
    "orgs": orgs.measure,
    "fleet": fleet.measure,
    "search": search.measure,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("locomo", type=Path, help="A folder of conversations, each with `turns` and `questions`")
parser.add_argument("rows", nargs="*", help=f"Some of: {', '.join(ROWS)}")
parser.add_argument("--peer", default=".venv-bench/bin/python", help="A Python that has mem0")
arguments = parser.parse_args()
if unknown := set(arguments.rows) - ROWS.keys():
    parser.error(f"There is no row {unknown.pop()}. Choose among: {', '.join(ROWS)}.")
interpreter.prepare_to_serve()  # or the stops of this process, which also imports and asks, would count as the server's
for name in arguments.rows or ROWS:
    print(f"== {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        ROWS[name](Bench(Path(folder), arguments.locomo, arguments.peer))
