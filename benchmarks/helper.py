"""Times the helper for each kind of event, from starting its shell until its output closes.

python -m benchmarks.helper [--repeats 40]
"""

import argparse
import asyncio
import socket
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from harness.machines import Chat, Machine
from harness.office import Office
from harness.web_service import WebService
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.ops.api.app import make_app

MEMORY_FILES = 50


def sessions(machine, repeats, title, settle):
    """Each starts in a repository that this machine has never seen, so nothing about it is cached."""
    times, briefed = defaultdict(list), 0

    def timed(label, name, **fields):
        start = time.perf_counter()
        said = chat.fire(name, **fields)
        times[label].append(1000 * (time.perf_counter() - start))
        settle()
        return said

    for number in range(repeats):
        names = [f"{title}-{number}-{side}" for side in "ab"]
        here, there = (machine.repository(name, f"git@git.acme.example:{name}/code.git") for name in names)
        chat = Chat(machine, here)
        for each in range(MEMORY_FILES if number == 0 else 1):
            (chat.memory / f"{each}.md").write_text(f"Shelf {each} holds the large boxes.")
        briefed += "Ask the person" in timed("SessionStart", "SessionStart")["additionalContext"]
        timed("UserPromptSubmit", "UserPromptSubmit", prompt="Go on.")
        for name in ("PreToolUse", "PostToolUse"):
            timed(f"{name}, same repository", name, tool_name="Edit", tool_input={"file_path": here / "a.py"})
        timed("PostToolUse, new repository", "PostToolUse", tool_name="Read", tool_input={"file_path": there / "a.py"})
        timed("CwdChanged", "CwdChanged", old_cwd=here, new_cwd=machine.folder)
        for name in ("Stop", "SessionEnd"):
            timed(name, name)
    print(f"\nThe server is {title}. The brief came with {briefed} of {repeats} starts.")
    for label, each in times.items():
        print(f"{label:30} median {statistics.median(each):4.0f} ms, longest {max(each):4.0f} ms", flush=True)


async def measure(store, folder, repeats):
    office = await Office(store, folder).open()
    front = WebService(office, folder / "secrets", make_app(None))
    with front.listening() as url:
        machine = Machine(folder / "machine", url, await front.token("mia")).install()
        sessions(machine, repeats, "up", machine.settle)
        with socket.create_server(("127.0.0.1", 0)) as silent:
            machine.configure(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
            sessions(machine, repeats, "hung", lambda: None)
        sessions(machine, repeats, "down", machine.settle)
    office.indexes.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=40)
    with tempfile.TemporaryDirectory() as folder, closing(open_store(f"{folder}/catalog.db", all_kinds())) as store:
        asyncio.run(measure(store, Path(folder), parser.parse_args().repeats))
