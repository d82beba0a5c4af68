"""The app's memory files: finding them, tagging them with a space, and queuing their notes."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from .folder import Json, State, digest, failures_logged, locked, log, save, without_credentials
from .posts import catch_up, enqueue
from .sightings import git_folder, ruling_on

TAG, PERSONAL, INDEX = "journeyman-space", "personal", "MEMORY.md"
LONGEST_NOTE, LONGEST_FILE = 6000, 1 << 20


def app_folder() -> Path:
    return Path(os.path.realpath(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"))


def memory_folders(session: Json) -> list[Path]:
    """List the app's memory folders. A repository's worktrees share one, which is named after the main one."""
    top = Path(session["project"].get("top", session["began_in"]))
    shared = git_folder(top)
    name = re.sub(r"[^A-Za-z0-9]", "-", str(shared.parent if shared and shared.name == ".git" else top))
    beside = [Path(session["transcript"]).parent / "memory"] if session["transcript"] else []
    return [app_folder() / "projects" / name / "memory", *beside]


def is_memory_file(path: Path) -> bool:
    if path.suffix != ".md":
        return False
    if path.parent.name == "memory" and Path(os.path.realpath(path.parent.parent.parent)) == app_folder() / "projects":
        return True
    with suppress(OSError, ValueError, KeyError, TypeError):  # most people have no such setting
        chosen = json.loads((app_folder() / "settings.json").read_bytes())["autoMemoryDirectory"]
        return Path(chosen).expanduser().resolve() == path.parent.resolve()
    return False


def file_key(path: Path) -> str:
    return str(Path(os.path.realpath(path.parent)) / path.name)


def front_matter(content: bytes) -> re.Match[bytes] | None:
    return re.match(rb"(?s)(?:\xef\xbb\xbf)?---[ \t]*\r?\n(?P<fields>(?:[^\n]*\n)*?)---[ \t]*(?:\r?\n|\Z)", content)


def field(content: bytes, name: str) -> str | None:
    head = front_matter(content)
    found = head and re.search(rf"""(?m)^[ \t]*{name}:[ \t]*["']?([\w-]+)""", head["fields"].decode(errors="replace"))
    return found[1] if found else None


def write_tag(path: Path, content: bytes, tag: str) -> None:
    end = b"\r\n" if content.partition(b"\n")[0].endswith(b"\r") else b"\n"
    line = f"{TAG}: {tag}".encode() + end
    if head := front_matter(content):
        at = head.end("fields")
    else:
        at, line = 3 * content.startswith(b"\xef\xbb\xbf"), b"---" + end + line + b"---" + end
    if path.read_bytes() == content:  # another session may be writing it
        save(path, content[:at] + line + content[at:], path.stat().st_mode & 0o777, durable=True)


def notes_in(path: Path, content: bytes) -> list[str]:
    """Split a memory file into parts that the server takes, each with its heading, which may mark it as personal."""
    head = front_matter(content)
    lines = without_credentials(content[head.end() if head else 0 :].decode("utf-8-sig", "replace")).splitlines()
    if path.name == INDEX:  # its links sum up other files, personal ones too
        lines = [line for line in lines if not re.search(r"\]\([^):]*\.md\)|^\W*[\w-]+\.md\b", line)]
    parts, heading = [""], ""
    for line in lines:
        if len(parts[-1]) > LONGEST_NOTE and (not line.strip() or line.startswith(("#", "- ", "* "))):
            parts.append(heading)
        heading = f"{line}\n" if re.match(r"#{1,6} |\*\*[^*]+\*\*:?$", line) else heading
        parts[-1] += f"{line}\n"
    return [part.strip() for part in parts if re.search(r"(?m)^(?!#).*\w", part)]


def copy_memory_file(state: State, run: str, path: Path) -> None:
    """Queue a memory file's notes under the run that wrote it, whose walls they must stay behind."""
    if path.is_symlink() or not path.is_file():
        state["files"].pop(str(path), None)
        return
    if path.stat().st_size > LONGEST_FILE:
        log(f"{path} is too large to copy.")
        return
    known, content = state["files"].setdefault(str(path), {"seen": state[run]["project"]}), path.read_bytes()
    run, tag = known.get("writer", run), field(content, TAG)
    about_me = tag == PERSONAL or field(content, "type") in ("user", "feedback")
    if tag:
        known["tag"], known["copied"] = tag, known.get("tag") == tag and known.get("copied")
    elif path.name != INDEX:
        tag = known["tag"] = PERSONAL if about_me else known.get("tag") or ruling_on(state, known["seen"]).get("space")
        if tag:
            write_tag(path, content, tag)
    notes = notes_in(path, content)
    if known.get("copied") != (now := digest(notes, about_me)) and catch_up(state, run):
        post = {"kind": "note", "file": str(path), "about_me": about_me, "seen": known["seen"]}
        if all(enqueue(run, post | {"text": note, "tag": tag}) for note in notes):
            known["copied"] = now


def copy_memory(run: str) -> None:
    state = State()
    written = [path for path, known in state["files"].items() if known.get("writer") == run]
    present = [file_key(path) for folder in memory_folders(state[run]) for path in folder.glob("*.md")]
    for path in sorted({*written, *present}):
        with failures_logged(), locked() as state:
            copy_memory_file(state, run, Path(path))
