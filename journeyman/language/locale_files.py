"""Loads the words of a language from its folder in `locales/`. Adding a language takes one more folder."""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

_LOCALES = files("journeyman.language") / "locales"
ENGLISH = "en"


@cache
def languages() -> list[str]:
    """List the ISO 639 codes of the languages that a worker can be written to in, English first."""
    return sorted((each.name for each in _LOCALES.iterdir() if each.is_dir()), key=lambda code: (code != ENGLISH, code))


@cache
def load(language: str, name: str) -> dict[str, Any]:
    return tomllib.loads((_LOCALES / language / f"{name}.toml").read_text("utf-8"))


def folded(text: str) -> str:
    """Remove capitals and accents."""
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


@cache
def any_of(kind: str) -> str:
    """Give a pattern for any word of one kind in `requests.toml`, in any language."""
    entries = {entry.replace("_", " ") for code in languages() for entry in load(code, "requests")[kind].split()}
    return f"(?i:{'|'.join(sorted(entries, key=lambda each: (-len(each), each)))})\\b"


@cache
def table_words(kind: str, group: str = "") -> str:
    """Give a pattern of `tables.toml`, for all languages together."""
    files = (load(code, "tables") for code in languages())
    return "|".join((each[group] if group else each)[kind] for each in files)
