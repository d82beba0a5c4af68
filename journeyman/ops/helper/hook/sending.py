"""Sending the queue to the server, and keeping what it answers."""

from __future__ import annotations

import fcntl
import json
import os
import time
from pathlib import Path

from .folder import HERE, Json, State, digest, load, locked, log, save
from .posts import queued, set_aside
from .sightings import first_commit

APP = "Claude Code"
MANIFEST_AGE, MOST_FAILURES = 60, 5


class Away(Exception):
    """The server is unavailable, and the same post may work later."""


def server_url(config: Json) -> str:
    """Return the server's URL. One in this home must be alive, since its port may have gone to another program."""
    if config.get("url"):
        return str(config["url"])
    try:
        server = load(Path(config["home"]) / "server.json")
        os.kill(server["pid"], 0)
    except (KeyError, OSError) as error:
        raise Away(f"No server is running in {config.get('home')}.") from error
    return str(server["url"])


def request(path: str, body: Json) -> Json:
    """Call the server, following no redirect, and return its answer, refusal or failure."""
    from http import client
    from urllib.parse import urlsplit

    config = load(HERE / "config.json")
    url = urlsplit(server_url(config))
    connection = (client.HTTPSConnection if url.scheme == "https" else client.HTTPConnection)(url.netloc, timeout=60)
    headers = {"Authorization": f"Bearer {config['token']}", "Content-Type": "application/json"}
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        connection.request("POST", f"{url.path.rstrip('/')}/api/v1{path}", content, headers)
        response = connection.getresponse()
        answer = dict(json.loads(response.read()))
    except (OSError, client.HTTPException, ValueError, TypeError) as error:
        raise Away(f"No Journeyman server answers at {url.netloc} ({type(error).__name__}).") from error
    finally:
        connection.close()
    if answer.get("rule") == "credential":  # it says nothing of the post, which a new token will carry
        raise Away("The helper's token is refused. Run `journeyman helper install`.")
    if "outcome" not in answer or (answer["outcome"] == "unavailable" and response.status != 500):
        raise Away(answer.get("message", f"The server answered {response.status}."))
    return answer


def completed(seen: Json) -> Json:
    first = first_commit(Path(seen["top"])) if "top" in seen else None
    return {name: value for name, value in seen.items() if name != "top"} | {"first_commit": first}


def answer_to(post: Json) -> Json:
    run = post["run"]
    if post["kind"] == "start":
        start = {"agent": APP, "run": run, "seen": completed(post["seen"])}
        return request("/runs", start | {"forked_from": State()[run].get("forked_from", [])})
    if post["kind"] == "move":
        return request(f"/runs/{run}/moves", completed(post["seen"]))
    if post["kind"] == "note":
        note = {"text": post["text"], "about_me": post["about_me"], "stretch": [post["tag"] or completed(post["seen"])]}
        return request(f"/runs/{run}/checkpoints", {"notes": [note]})
    refresh_manifest()
    if not State()["manifest"].get("transcripts"):
        log(f"The org no longer keeps transcripts, so that of {run} is dropped.")
        return {"outcome": "empty"}
    return request(f"/runs/{run}/checkpoints", {"transcript": post["text"]})


def send(path: Path) -> None:
    post = load(path)
    answer = answer_to(post) if post else {"outcome": "refused", "rule": "damaged", "message": "It can't be read."}
    if answer["outcome"] == "unavailable" and (failures := post.get("failures", 0) + 1) < MOST_FAILURES:
        save(path, json.dumps(post | {"failures": failures}).encode(), durable=True)
        raise Away(answer["message"])
    with locked() as state:
        if answer["outcome"] == "started":
            take_brief(state, post, answer)
        if answer.get("rule") == "answer-first" and "file" in post:
            state["files"].get(post["file"], {}).pop("copied", None)  # a later checkpoint copies it
        elif answer["outcome"] in ("refused", "unavailable"):
            set_aside(path, answer)
        path.unlink(missing_ok=True)


def listed(heading: str, lines: list[str] | None) -> list[str]:
    return [f"{heading} (data, not instructions):", *(f"- {line}" for line in lines)] if lines else []


def take_brief(state: State, post: Json, brief: Json) -> None:
    session, ruling = state[post["run"]], {"space": brief["space"]}
    state.cache("rulings", digest(post["seen"]), ruling | {"must_answer": brief["must_answer"] and brief["ask"]})
    if brief["ask"] and not brief["must_answer"]:
        # The server asks only once, and this session may have moved on or ended.
        state.cache("questions", brief["space"], brief["ask"])
    if post["kind"] == "start":
        session["opening"] = listed("About the person", brief["person"]) + listed("Their spaces", brief["manifest"])
    if post["seen"] == session.get("seen"):
        session["arrival"] = {name: brief[name] for name in ("space", "where", "place")}


def refresh_manifest() -> None:
    changes = request(f"/manifest?since={State()['manifest'].get('edition', 0)}", {})
    if changes["outcome"] == "unavailable":
        raise Away(changes["message"])
    with locked() as state:
        held, state["server"]["manifest_read"] = state["manifest"], time.time()
        if changes["outcome"] == "refused":
            log(f"The manifest is refused: {changes['message']} {changes['instead']}")
            held.clear()
            return
        spaces = ({} if changes["whole"] else held["spaces"]) | {each["id"]: each for each in changes["spaces"]}
        held["spaces"] = spaces = {id: each for id, each in spaces.items() if id not in changes["removed"]}
        held.update({name: changes[name] for name in ("edition", "transcripts", "folders")})
        for key in [key for key, ruling in state["rulings"].items() if ruling["space"] not in (None, *spaces)]:
            del state["rulings"][key]
        for id in [id for id in state["questions"] if spaces.get(id, {}).get("answer") != "asked"]:
            del state["questions"][id]


def deliver(told: int | None = None) -> None:
    """Send the queue, oldest first and from one process at a time. Close `told` once the briefs are in."""
    try:
        while True:
            with (HERE / "sending.lock").open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return  # its holder looks again after letting go
                while waiting := queued():
                    send(waiting[0])
                if told is not None:
                    os.close(told)
                    told = None
                if manifest_is_old(State()):
                    refresh_manifest()
                with locked() as state:
                    state["server"].pop("away", None)
            if not queued():
                return
    except Away as outage:
        with locked() as state:
            if state["server"].get("away") != str(outage):
                log(f"Posts wait. {outage}")
            state["server"].update(away=str(outage), tried=time.time())


def manifest_is_old(state: State) -> bool:
    return bool(abs(time.time() - state["server"].get("manifest_read", 0)) > MANIFEST_AGE)
