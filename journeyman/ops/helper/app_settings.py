"""Our hooks in Claude Code's settings file. All else in it is the person's."""

import codecs
import json
import os
import re
from pathlib import Path
from typing import Any

from journeyman.files import write_private
from journeyman.ops.helper.hook.events import ANSWERING_TOOLS, CHANGING_TOOLS
from journeyman.ops.helper.hook.memory_files import app_folder
from journeyman.outcomes import Refused

MARK = "# journeyman helper"
TIME_LIMIT = 5
_WATCHED = (*CHANGING_TOOLS, "Read", "Glob", "Grep", "Bash", *(f"mcp__.*__{tool}" for tool in ANSWERING_TOOLS))
EVENTS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "CwdChanged": None,
    "PreToolUse": "|".join(CHANGING_TOOLS),
    "PostToolUse": f"^({'|'.join(_WATCHED)})$",
    "Stop": None,
    "PreCompact": None,
    "SessionEnd": None,
}


class AppSettings:
    def __init__(self) -> None:
        self.path = Path(os.path.realpath(app_folder() / "settings.json"))
        try:
            self._bytes = self.path.read_bytes() if self.path.exists() else b""
            self._held = json.loads(self._bytes.decode("utf-8-sig").strip() or "{}")
            self._without_ours()
        except (OSError, ValueError) as error:
            raise self._unusable(str(error)) from error
        except (AttributeError, TypeError) as error:
            raise self._unusable("it doesn't have the shape of Claude Code's settings") from error

    def hooked(self) -> list[str]:
        held = self._held.get("hooks", {})
        return [event for event in EVENTS if any(map(_is_ours, _hooks_in(held.get(event, []))))]

    def add(self, command: str) -> None:
        # Even with Python or the hook gone, the person's work must go on.
        hook = {"type": "command", "command": f"{command} || true {MARK}", "timeout": TIME_LIMIT}
        hooks = self._without_ours()
        for event, matcher in EVENTS.items():
            ours, held = {"matcher": matcher} if matcher else {}, self._held.get("hooks", {}).get(event, [])
            group = ours | {"hooks": [hook]}
            hooks[event] = held if group in held else [*hooks.get(event, []), group]
        self._write(self._held | {"hooks": hooks})

    def remove(self) -> None:
        if self.hooked():
            hooks = self._without_ours()
            rest = self._held | {"hooks": hooks}
            self._write(rest if hooks else {name: value for name, value in rest.items() if name != "hooks"})

    def _without_ours(self) -> dict[str, list[Any]]:
        kept = {}
        for event, groups in self._held.get("hooks", {}).items():
            if not isinstance(groups, list):
                raise TypeError(event)
            left = [rest for group in groups if (rest := _rest_of(group)) is not None]
            if left or not groups:
                kept[event] = left
        return kept

    def _write(self, settings: dict[str, Any]) -> None:
        if settings == self._held:
            return
        indent = re.search(rb'\n([ \t]+)"', self._bytes)
        text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
        text = text.replace("\n", "\r\n") if b"\r\n" in self._bytes else text
        text = "\ufeff" * self._bytes.startswith(codecs.BOM_UTF8) + text.encode(errors="backslashreplace").decode()
        try:
            mode = self.path.stat().st_mode if self.path.exists() else 0o600
            write_private(self.path, text)
            self.path.chmod(mode)
        except OSError as error:
            raise self._unusable(str(error)) from error

    def _unusable(self, why: str) -> Refused:
        return Refused("bad-settings", f"{self.path} is left as it is: {why}.", "Mend it, and try again.")


def _hooks_in(groups: list[Any]) -> list[Any]:
    return [hook for group in groups for hook in group.get("hooks", [])]


def _is_ours(hook: dict[str, Any]) -> bool:
    return str(hook.get("command")).endswith(MARK)


def _rest_of(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = _hooks_in([group])
    others = [hook for hook in hooks if not _is_ours(hook)]
    return group if others == hooks else group | {"hooks": others} if others else None
