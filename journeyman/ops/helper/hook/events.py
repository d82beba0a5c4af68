"""Handling one of the app's events. It never opens a connection: it queues posts, and a detached child sends them."""

from __future__ import annotations

import fcntl
import json
import os
import select
import sys
import time
from pathlib import Path

from .folder import HERE, Json, State, digest, failures_logged, locked
from .memory_files import app_folder, copy_memory, file_key, is_memory_file
from .posts import catch_up, queued, report
from .sending import deliver, listed, manifest_is_old
from .sightings import ruling_on, sighting
from .transcripts import ANNOUNCEMENT, copy_transcript, runs_in

CHANGING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
ANSWERING_TOOLS = ("space_answer", "session_start")
BRIEF_LIMIT = 0.1  # seconds from the process's start, after which a brief is left for the next event
RETRY_AFTER, SESSION_AGE = 5, 30 * 86400


def touched_by(event: Json) -> Path | None:
    given = {} if str(event.get("tool_name")).startswith("mcp__") else event.get("tool_input") or {}
    named = given.get("file_path") or given.get("notebook_path") or given.get("path")
    return Path(event["cwd"]) / Path(named).expanduser() if isinstance(named, str) else None


def is_the_apps_own(path: Path) -> bool:
    """Tell whether a file is the app's own. That may lie in a repository of dotfiles, which the work is not about."""
    return is_memory_file(path) or Path(os.path.realpath(path)).is_relative_to(app_folder())


def follow(event: Json, run: str) -> tuple[bool, Json | None]:
    """Keep the run's stretch up to date. Return whether a brief is on its way, and where the tool's file lies."""
    name, cwd, file = event["hook_event_name"], event.get("new_cwd") or event["cwd"], touched_by(event)
    answered = name == "PostToolUse" and event["tool_name"].rpartition("__")[2] in ANSWERING_TOOLS
    here = there = None
    if cwd != State()[run].get("cwd"):
        here = sighting(Path(cwd)) or {"path": os.path.realpath(cwd)}
    if file and not is_the_apps_own(file):
        there = sighting(file)
    # Older versions of the app report a fork as a resumption, and the transcript may be written only with a prompt.
    forked = State()[run].get("seeks_parents", event.get("source") not in ("startup", "clear"))
    parents = [each for each in runs_in(event.get("transcript_path")) if each != run] if forked else []
    with locked() as state:
        session, posts = state[run], 0
        session["seeks_parents"] = forked and not parents and name != "Stop"
        if parents:
            session["forked_from"] = parents
        starting = name == "SessionStart" or "cwd" not in session
        if "cwd" not in session:
            session.update(project=here, seen=here, began_in=os.path.realpath(cwd))
        session.update(cwd=cwd, transcript=event.get("transcript_path"))
        if starting:
            session.update(seen=here or session["seen"], greeted=False, told=None, arrival=None)
        if starting or parents:
            report(state, run, "start")
        for seen in filter(None, [here, there]):
            before, session["seen"] = session["seen"], seen
            space = ruling_on(state, seen).get("space")
            if seen != before and not (space and space == ruling_on(state, before).get("space")):
                session["arrival"], posts = None, posts + 1
                report(state, run, "move")
        # The person may have answered in the console, or on another machine.
        held_up = name in ("UserPromptSubmit", "PreToolUse") and ruling_on(state, session["seen"]).get("must_answer")
        if answered or (held_up and not any(run in path.name for path in queued())):
            posts += 1
            report(state, run, "move")
        if starting or answered:
            state["server"]["manifest_read"] = 0
        if file and event["tool_name"] in CHANGING_TOOLS and is_memory_file(file):
            state["files"].setdefault(file_key(file), {}).update(writer=run, seen=session["seen"])
        catch_up(state, run)
    return starting or bool(parents) or posts > 0, there


def news(state: State, run: str, at_prompt: bool) -> list[str]:
    """List what the model has not been told yet."""
    session, lines = state[run], []
    ruling, arrival = ruling_on(state, session["seen"]), session.pop("arrival", None)
    if not session["greeted"]:
        lines.append(f"{ANNOUNCEMENT}{run}. Don't start another.")
    space = arrival["space"] if arrival else ruling.get("space")
    where = arrival["where"] if arrival else space or "A space that the server has not confirmed yet."
    told = session["told"] or {}
    moved = not told or told["space"] != space
    if moved or (arrival and told["where"] != where):
        tag = f"Tag this stretch's notes with {space}." if space else "Leave this stretch's notes untagged."
        lines += [f"You are working in: {where}", tag, *listed("Known here", arrival and arrival["place"])]
        if arrival and not space and not told.get("space"):
            lines.append("If the person wants this folder remembered, `session_start` with its path tells how.")
        session["told"] = {"space": space, "where": where}
    lines += session.pop("opening", [])
    if demand := ruling.get("must_answer"):
        lines += [demand] * (at_prompt or bool(lines))
    elif question := state["questions"].pop(space or "", None):
        lines.append(question)
    session["greeted"] = True
    return lines


def detach(name: str, run: str, wait: float) -> None:
    """Leave the slow work to a child, and wait a moment for its briefs."""
    listening, told = os.pipe()
    with (HERE / "busy.lock").open("a") as busy:
        fcntl.flock(busy, fcntl.LOCK_SH)  # the child inherits it, so that `send` can wait for the child
        if os.fork() == 0:
            try:
                os.setsid()
                for stream in range(3):  # the app waits for as long as these are open
                    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
                with failures_logged():
                    checkpoint(name, run)
                with failures_logged():
                    deliver(told)
            finally:
                os._exit(0)
    os.close(told)
    select.select([listening], [], [], max(wait, 0))


def checkpoint(name: str, run: str) -> None:
    if name in ("Stop", "PreCompact", "SessionEnd"):
        copy_memory(run)
    if name in ("PreCompact", "SessionEnd"):
        copy_transcript(run)
    if name == "SessionEnd":
        forget_old_sessions()


def forget_old_sessions() -> None:
    with locked():
        for path in (HERE / "state").glob("run_*.json"):
            if time.time() - path.stat().st_mtime > SESSION_AGE:
                path.unlink()


def handle(event: Json, deadline: float) -> Json | None:
    name, run = event["hook_event_name"], f"run_{digest(event['session_id'])}"
    expecting, there = follow(event, run)
    speaks, state = name in ("SessionStart", "UserPromptSubmit", "PostToolUse"), State()
    resting = "away" in state["server"] and abs(time.time() - state["server"]["tried"]) < RETRY_AFTER
    due = not resting and (queued() or manifest_is_old(state))
    if expecting or due or name in ("Stop", "PreCompact", "SessionEnd"):
        detach(name, run, deadline - time.monotonic() if expecting and (speaks or name == "PreToolUse") else 0)
    if name == "PreToolUse" and there and event["tool_name"] in CHANGING_TOOLS:
        demand = ruling_on(State(), there).get("must_answer")
        return {"permissionDecision": "deny", "permissionDecisionReason": f"Journeyman: {demand}"} if demand else None
    if not speaks or event.get("agent_id"):  # a subagent can't ask the person, and would use up the news
        return None
    with locked() as state:
        lines = news(state, run, at_prompt=name != "PostToolUse")
    return {"additionalContext": "\n".join(["Journeyman helper:", *lines])} if lines else None


def main(command: list[str]) -> None:
    """Handle the event on standard input or, for `send`, send what is queued and wait until that is done."""
    deadline = time.monotonic() - time.process_time() + BRIEF_LIMIT
    os.umask(0o077)
    with failures_logged():
        if command == ["send"]:
            with (HERE / "busy.lock").open("a") as busy:
                fcntl.flock(busy, fcntl.LOCK_EX)
            deliver()
        elif said := handle(event := json.loads(sys.stdin.buffer.read()), deadline):
            print(json.dumps({"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **said}}), flush=True)
