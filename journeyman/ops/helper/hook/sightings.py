"""Which repository, marker file or declared folder a path lies in, and which space that is."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .folder import Json, State, digest, locked, log

_URL = r"(?i)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]/]*\]|[^/:?#]*)(?::\d*)?(?P<path>/[^?#]*)?"
_SCP = r"(?:[^/]*@)?(?P<host>[^/\\:@]{2,}):(?P<path>[^?#]*)"
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "altssh.gitlab.com": "gitlab.com",
}


def plain_remote(remote: str) -> str:
    """Spell a remote as the server does in `org/spaces/git_remotes.py`."""
    remote = remote.strip()
    if found := re.match(_URL, remote) or re.match(_SCP, remote):
        host = found["host"].lower().removeprefix("www.")
        remote = f"{_SSH_HOSTS.get(host, host)}/{(found['path'] or '').lstrip('/')}"
    remote = remote.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    return remote if remote.startswith("/") else remote.lower()


def git(top: Path, *words: str, seconds: float) -> str | None:
    import subprocess

    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_COMMON_DIR")}
    try:
        done = subprocess.run(
            ["git", "-C", str(top), *words], capture_output=True, env=env | {"GIT_NO_LAZY_FETCH": "1"}, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        log(f"`git {words[0]}` failed in {top}: {type(error).__name__}.")
        return None
    return None if done.returncode else done.stdout.decode(errors="replace")


def git_folder(top: Path) -> Path | None:
    """Return the Git folder that a repository's worktrees share, following a `.git` that is a file."""
    own = top / ".git"
    if own.is_file():
        own = top / own.read_text("utf-8", "replace").removeprefix("gitdir:").strip()
    if (own / "commondir").is_file():
        own = own / (own / "commondir").read_text("utf-8", "replace").strip()
    return own.resolve() if (own / "HEAD").is_file() else None


def stamp(*paths: Path) -> list[int]:
    return [path.stat().st_mtime_ns if path.exists() else 0 for path in paths]


def remote_of(top: Path, shared: Path) -> str | None:
    """Return a repository's remote. Git knows includes and `insteadOf`, so it is asked when its settings change."""
    settings = [Path.home() / name for name in (".gitconfig", ".config/git/config", ".ssh/config")]
    key = digest(str(shared), stamp(shared / "config", *settings))
    if key in (cached := State()["remotes"]):
        return str(cached[key]) or None
    if (listed := git(top, "remote", "-v", seconds=2)) is None:
        log(f"Git gave no remotes for {top}.")
        return None
    urls = dict(re.findall(r"(?m)^(\S+)\t(.+) \(fetch\)", listed))
    url = urls.get("origin") or (next(iter(urls.values())) if len(urls) == 1 else "")
    remote = safe_remote(top, url) if url else ""
    with locked() as state:
        state.cache("remotes", key, remote)
    return remote or None


def safe_remote(top: Path, url: str) -> str:
    """Return a remote without credentials, or an empty string where they can't be told from the rest."""
    url = re.sub(r"^[\w+.-]+::(?=\w+://)", "", url)  # a transport's name
    if not (found := re.match(_URL, url) or re.match(_SCP, url)):
        return plain_remote(os.path.normpath(top / url))
    if not url.startswith("file:") and ("@" in url[found.end("host") :] or (found["path"] or "").startswith(":")):
        log(f"The remote of {top} may hold credentials in an odd place, and is left out.")
        return ""
    if "://" not in url or "ssh" in url.partition("://")[0]:
        url = url[: found.start("host")] + ssh_host(found["host"]) + url[found.end("host") :]
    return plain_remote(url)


def ssh_host(alias: str) -> str:
    """Resolve an SSH alias such as `work` or `github.com-work`. A full name that leads to a gateway is kept."""
    path, applies = Path.home() / ".ssh/config", False
    text = path.read_text("utf-8", "replace").lower() if path.is_file() else ""
    for word, value in re.findall(r"(?m)^\s*(host|match|hostname)[ \t=]+([^#\n]+)", text):
        if word != "hostname":
            applies = word == "host" and alias.lower() in value.split()
        elif applies:
            host = str(value).strip('" \t').replace("%h", alias)
            return host if "." not in alias or _SSH_HOSTS.get(host, host) in alias.lower() else alias
    return alias


def first_commit(top: Path) -> str | None:
    """Return a repository's first commit, or None for a shallow clone. It can take seconds, so only the child asks."""
    shared = git_folder(top)
    if shared is None or (shared / "shallow").exists():
        return None
    key = digest(str(shared), stamp(shared / "objects/info"))  # another clone may take this one's path
    if found := State()["first-commits"].get(key):
        return str(found)
    for tip in ("refs/remotes/origin/HEAD", "HEAD"):
        if found := (git(top, "rev-list", "--first-parent", "--max-parents=0", tip, "--", seconds=60) or "").strip():
            with locked() as state:
                state.cache("first-commits", key, found)
            return str(found)
    return None


def marker_in(folder: Path) -> str | None:
    if not (path := folder / ".journeyman").is_file():
        return None
    with path.open("rb") as file:
        found = re.fullmatch(r"sp_[\w-]{1,117}", file.readline(200).decode("utf-8-sig", "replace").strip())
    return found[0] if found else None


def sighting(path: Path) -> Json | None:
    """Find the closest repository, marker file or declared folder. `top` is for the child, and is never posted."""
    real, seen = Path(os.path.realpath(path)), None
    for folder in (real, *real.parents):
        if seen is None and (marker := marker_in(folder)):
            seen = {"path": str(folder), "marker": marker}
        if shared := git_folder(folder):
            return {"path": str(folder), "top": str(folder), "remote": remote_of(folder, shared)} | (seen or {})
    return seen or declared(real) or declared(Path(os.path.normpath(path)))


def declared(path: Path) -> Json | None:
    kinds, below = State()["manifest"].get("folders", {}), path
    for folder in (path, *path.parents):
        if kind := kinds.get(str(folder)):
            return {"path": str(below if kind == "group" and below.is_dir() else folder)}
        below = folder
    return None


def ruling_on(state: State, seen: Json) -> Json:
    """Return the server's last word on a sighting, or else the one space with its remote."""
    if ruling := state["rulings"].get(digest(seen)):
        return dict(ruling)
    spaces = state["manifest"].get("spaces", {})
    found = [id for id, space in spaces.items() if seen.get("remote") in space["signs"].get("remote", ())]
    return {"space": found[0]} if len(found) == 1 else {}
