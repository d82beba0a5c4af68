"""One spelling for a Git remote, whichever way it is reached."""

import re

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]/]*\]|[^/:?#]*)(?::\d*)?(?P<path>/[^?#]*)?", re.I)
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/\\:@]{2,}):(?P<path>[^?#]*)")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "altssh.gitlab.com": "gitlab.com",
}


def plain_remote(remote: str) -> str:
    """Spell a remote as `host/owner/name` in lower case, without credentials or port. A local path keeps its case."""
    remote = remote.strip()
    if found := _URL.match(remote) or _SCP.match(remote):
        host = found["host"].lower().removeprefix("www.")
        remote = f"{_SSH_HOSTS.get(host, host)}/{(found['path'] or '').lstrip('/')}"
    remote = remote.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    return remote if remote.startswith("/") else remote.lower()


def name_of(remote: str) -> str:
    return remote.rpartition("/")[2]
