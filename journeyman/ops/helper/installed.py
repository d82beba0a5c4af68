"""The helper's folder in a home: its copy of the hook, its token, and what it has not sent."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused, Unavailable


@dataclass(frozen=True)
class Installed:
    folder: Path

    @classmethod
    def here(cls) -> "Installed":
        return cls(Home.named().folder / "helper")

    @property
    def hook(self) -> Path:
        return self.folder / "hook"

    def command(self, word: str) -> list[str]:
        """Return the command that runs the hook, with the base Python, which outlives a virtual environment."""
        start = "import sys; sys.path.append(sys.argv[1]); from hook.events import main; main(sys.argv[2:])"
        return [getattr(sys, "_base_executable", sys.executable), "-I", "-S", "-c", start, str(self.folder), word]

    def read(self, name: str = "config.json") -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError) as error:
            remedy = "Delete it, and run `journeyman helper install`."
            raise Refused("bad-settings", f"Can't read {self.folder / name}: {error}.", remedy) from error

    def posts(self, kind: str) -> list[Path]:
        return sorted((self.folder / kind).glob("*.json"))

    def token(self) -> str:
        if token := self.read().get("token"):
            return str(token)
        raise Refused("no-helper", "The helper is not installed in this home.", "Run `journeyman helper install`.")

    def url(self) -> str:
        config = self.read()
        if url := config["url"] or Home(Path(config["home"])).url():
            return str(url)
        raise Unavailable(f"No server is running in {config['home']}. Run `journeyman serve`.")
