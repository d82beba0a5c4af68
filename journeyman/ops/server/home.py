"""The home folder: settings, embedded data, the saved sign-in, and the address of the running server."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from journeyman.files import write_private
from journeyman.outcomes import Refused


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def named(cls) -> "Home":
        import platformdirs

        named = os.environ.get("JOURNEYMAN_HOME") or platformdirs.user_data_dir("journeyman")
        return cls(Path(named).expanduser().absolute())

    @classmethod
    def in_use(cls) -> "Home":
        """Return the home to use. A running demo stands in for a home that has no org of its own."""
        home = cls.named()
        return home.demo if not home.sign_in.exists() and home.demo.url() else home

    @property
    def demo(self) -> "Home":
        return Home(self.folder / "demo")

    @property
    def settings(self) -> Path:
        return self.folder / "journeyman.toml"

    @property
    def sign_in(self) -> Path:
        return self.folder / "sign-in.json"

    @property
    def operator(self) -> Path:
        return self.folder / "operator.token"

    @property
    def server(self) -> Path:
        return self.folder / "server.json"

    def saved(self, name: str) -> str | None:
        try:
            value = json.loads(self.sign_in.read_text("utf-8")).get(name)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise Refused("credential", f"Can't read {self.sign_in}: {error}.", "Sign in again.") from error
        return str(value) if value else None

    def save_sign_in(self, token: str, url: str | None = None) -> None:
        write_private(self.sign_in, json.dumps({"token": token, "url": url}))

    def announce(self, url: str) -> None:
        write_private(self.server, json.dumps({"url": url, "pid": os.getpid()}))

    def url(self) -> str | None:
        """Return the server's URL if it is alive. A killed one leaves its file, and its port may be reused."""
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            server = json.loads(self.server.read_text("utf-8"))
            os.kill(server["pid"], 0)
            return str(server["url"])
        return None
