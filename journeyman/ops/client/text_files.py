"""Reading the files that people write by hand, as they save them."""

import sys
from pathlib import Path
from typing import IO

from journeyman.documents.text import decode
from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused
from journeyman.settings import Settings, read_settings

LARGEST = 20 * 2**20


def read_bytes(path: Path, largest: int = LARGEST) -> bytes:
    try:
        with path.open("rb") as file:
            return _all_of(file, str(path), largest)
    except OSError as error:
        raise Refused("bad-input", f"Can't read {path}: {error.strerror}.", "Check the path.") from error


def read_text(path: Path) -> str:
    return _as_text(read_bytes(path))


def read_secret(path: Path | None) -> str | None:
    """Read a secret from a file, or from standard input for `-`. An empty one would pass for none, and is refused."""
    if path is None:
        return None
    name = "Standard input" if str(path) == "-" else str(path)
    data = _all_of(sys.stdin.buffer, name, LARGEST) if str(path) == "-" else read_bytes(path)
    if not (secret := _as_text(data).strip()):
        raise Refused("bad-input", f"{name} is empty.", "Put the secret in it.")
    return secret


def settings_of(home: Home) -> Settings:
    return read_settings(read_text(home.settings) if home.settings.exists() else "", home.settings)


def _all_of(file: IO[bytes], name: str, largest: int) -> bytes:
    if len(data := file.read(largest + 1)) > largest:
        raise Refused("too-large", f"{name} is over {largest >> 20} MB.", "Check that it is the right file.")
    return data


def _as_text(data: bytes) -> str:
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")
