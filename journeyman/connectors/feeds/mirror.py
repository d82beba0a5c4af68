"""A Git repository's commits and documents, read from a private copy."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path, PurePosixPath

from anyio import to_thread

from journeyman import clock
from journeyman.connectors.feeds import git_access
from journeyman.connectors.feeds.platform import ChangePage, Denied, Expired, ListedItem
from journeyman.documents.limits import MAX_BYTES
from journeyman.documents.text import as_line, as_text
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.document_letters import document_letter
from journeyman.memory.feeds.changes import ItemPart, ItemStatus
from journeyman.outcomes import Refused, Unavailable

AT_ONCE, TIME_LIMIT, LONGEST_MESSAGE = 200, 1800, 50_000
HEAD = "refs/heads/synced"
_DOCUMENT = re.compile(
    r"(?:\.(?:md|markdown|rst|adoc|pdf|docx|pptx|xlsx|odt|ods|odp|rtf)"
    r"|(?:^|/)(?:readme(?:\.txt)?|docs?/.*\.(?:txt|html|csv|tsv|xls|ics|msg|zip)))$",
    re.I,
)
_BORROWED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party)/")
_CLOSED = re.compile(
    r"Authentication failed|Permission denied \(|not found|not appear to be a git"
    r"|could not read Username|error: 40[134]"
)


class Mirror:
    """A private bare copy. Nothing that the repository configures is ever run."""

    def __init__(self, folder: Path, source: str, login: str = "") -> None:
        self._folder, self._source, self._login = folder, source, login

    async def update(self, branch: str = "HEAD") -> str | None:
        """Fetch a branch, and return its latest commit, or None if it has none yet."""
        if not await self.refs(branch):
            if branch != "HEAD":
                raise Denied("platform-access", f"The repository has no branch {branch}.", "Name another.")
            return None
        await self._reach("fetch", "-q", "--no-tags", "--update-shallow", "--", self._source, f"+{branch}:{HEAD}")
        return (await self.git("rev-parse", HEAD)).decode().strip()

    async def refs(self, branch: str) -> bytes:
        await self.git("init", "-q", "--bare", "--template=")
        return await self._reach("ls-remote", "--", self._source, branch)

    async def first_commits(self) -> list[str]:
        return sorted((await self.git("rev-list", "--max-parents=0", "--first-parent", HEAD)).decode().split())

    async def changes(self, head: str | None, cursor: str | None) -> AsyncIterator[ChangePage]:
        if head is None or head == cursor:
            return
        if cursor and not await self._is_ancestor(cursor):  # a force push
            await self.git("gc", "-q", "--prune=now")  # what left the history leaves the copy too
            raise Expired
        commits = (await self.git("rev-list", "--reverse", f"{cursor}..{head}" if cursor else head)).decode().split()
        now, before = await self._documents(head), await self._documents(cursor) if cursor else {}
        items = [ListedItem(commit, "commit") for commit in commits]
        items += [ListedItem(f"doc:{path}", blob, head) for path, blob in now.items() if before.get(path) != blob]
        for start in range(0, len(items), AT_ONCE):
            yield ChangePage(items[start : start + AT_ONCE])
        yield ChangePage([ListedItem("head", head)], [f"doc:{path}" for path in before.keys() - now.keys()], head)

    async def fetch(self, item: ListedItem, name: str) -> list[ItemPart]:
        if item.key == "head":
            last = await self._commit(item.stamp)
            about = last.model_copy(update={"ref": "head", "thread": "head", "subject": name, "from_bot": True})
            return [ItemPart(about, status=ItemStatus(f"at commit {item.stamp[:10]}", True, last.time or clock.now()))]
        if not item.key.startswith("doc:"):
            return [ItemPart(await self._commit(item.key))]
        path = item.key.removeprefix("doc:")
        if int(await self.git("cat-file", "-s", item.stamp)) > MAX_BYTES:
            raise Refused("too-large", f"{path} is over {MAX_BYTES >> 20} MB.", "Split it.")
        last = await self._commit(item.data, f":(literal){path}")
        read_as = path if PurePosixPath(path).suffix.lower() not in ("", ".rst", ".adoc") else f"{path}.txt"
        letter = await to_thread.run_sync(
            document_letter, read_as, await self.git("cat-file", "blob", item.stamp), last.time or clock.now()
        )
        subject = PurePosixPath(path).name if letter.subject == PurePosixPath(read_as).name else letter.subject
        return [
            ItemPart(letter.model_copy(update={"ref": path, "thread": path, "sender": last.sender, "subject": subject}))
        ]

    async def _reach(self, *arguments: str) -> bytes:
        async with git_access.variables_for(self._source, self._login) as access:
            return await self.git(*arguments, **access)

    async def git(self, *arguments: str, **access: str) -> bytes:
        await to_thread.run_sync(lambda: self._folder.mkdir(parents=True, exist_ok=True, mode=0o700))
        environment = {
            name: value for name, value in os.environ.items() if re.fullmatch(r"PATH|SSL_\w+|(?i:\w+_proxy)", name)
        }
        environment |= {
            "GIT_DIR": str(self._folder),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "LC_ALL": "C",
            **access,
        }
        pipe = asyncio.subprocess.PIPE
        try:
            git = await asyncio.create_subprocess_exec(
                "git", *arguments, env=environment, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
            )
        except FileNotFoundError as error:
            raise Unavailable("Git is not installed on the server.") from error
        try:
            async with asyncio.timeout(TIME_LIMIT):
                output, errors = await git.communicate()
        except TimeoutError as error:
            raise Unavailable(f"Git took over {TIME_LIMIT // 60} minutes.") from error
        finally:
            if git.returncode is None:
                git.kill()
                await git.wait()
        said = as_line(errors.decode(errors="replace"))[:300]
        if git.returncode and arguments[0] == "ls-remote" and _CLOSED.search(said):
            raise Denied(
                "platform-access",
                f"The repository can't be read. Git said: {said}",
                "Check its address and the secret.",
            )
        if git.returncode:
            raise Unavailable(f"Git failed: {said}")
        return output

    async def _is_ancestor(self, commit: str) -> bool:
        return commit in (await self.git("rev-list", HEAD)).decode().split()

    async def _documents(self, commit: str) -> dict[str, str]:
        listing = (await self.git("ls-tree", "-r", "-z", commit)).decode(errors="replace")
        files = re.findall(r"100\d{3} blob (\w+)\t([^\0]+)\0", listing)
        return {path: blob for blob, path in files if _DOCUMENT.search(path) and not _BORROWED.search(path)}

    async def _commit(self, commit: str, *paths: str) -> Letter:
        shown = await self.git("log", "-1", "--format=%H%x00%an%x00%ae%x00%aI%x00%B", commit, "--", *paths)
        hash, name, email, time, message = shown.decode(errors="replace").split("\0", 4)
        return Letter(
            ref=hash,
            thread=hash,
            sender=Party(email.lower(), as_line(name)),
            subject=as_line(message.strip().partition("\n")[0][:200]),
            time=datetime.fromisoformat(time),
            body=as_text(message[:LONGEST_MESSAGE]).strip(),
            is_mail=False,
            from_bot=name.endswith("[bot]"),
        )
