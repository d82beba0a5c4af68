"""Platform secrets. They live in the environment or in files, never in the catalog."""

import os
from pathlib import Path

from journeyman.files import write_private
from journeyman.graph.ids import slug


class Secrets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, org: str, holder: str, login: str) -> str | None:
        file = self._folder / org / holder
        return os.environ.get(variable_for(org, login)) or (
            file.read_text("utf-8").rstrip("\r\n") if file.exists() else None
        )

    def save(self, org: str, holder: str, secret: str) -> None:
        write_private(self._folder / org / holder, secret)

    def discard(self, org: str, holder: str) -> None:
        (self._folder / org / holder).unlink(missing_ok=True)


def variable_for(org: str, login: str) -> str:
    """Name a secret's variable. The org is part of the name, so that one org's admin can't use another's secret."""
    return f"JOURNEYMAN_SECRET_{org}_{slug(login)}".upper()
