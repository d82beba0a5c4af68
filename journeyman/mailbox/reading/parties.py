"""Address lists, with their groups, comments and unquoted commas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.headers import pieces, words

_TOKEN = re.compile(r"=\?[^?\s]{1,60}\?[bqBQ]\?[^?\s]*+\?=|[<>,;:]|\s++|[^<>,;:\s]++")
_ADDRESS = re.compile(r'(?:[^\s<>()\[\],;:@"\\]{1,128}|"[^"\\<>]{1,128}")@[\w-]++(?:\.[\w-]++)*+')


@dataclass
class _Entry:
    phrase: list[str] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)
    """The phrase with its quotes still on, in case it is itself the address."""
    comments: list[str] = field(default_factory=list)
    angled: list[str] | None = None


def parties(value: str) -> list[Party]:
    return [Party(lower(address), name) for address, name in written(value)]


def lower(address: str) -> str:
    # The Kelvin sign would turn into a plain k, and so into somebody else's address.
    return "\u212a".join(part.lower() for part in address.split("\u212a"))


def written(value: str) -> Iterator[tuple[str, str]]:
    """Yield each address in its own spelling, with its name."""
    surname = ""
    for entry in _entries(value):
        name = words("".join(entry.phrase))
        if entry.angled is not None:
            addresses = ["".join(entry.angled).strip()]
            name = f"{surname}, {name}" if surname and name else name
        elif _is_address(bare := "".join(entry.bare).strip()):
            addresses, name = [bare], ""
        else:
            loose = "".join(entry.bare).split() if '"' not in bare else []
            addresses = [word for word in loose if "@" in word]
            name = words(" ".join(word for word in loose if "@" not in word)) if addresses else name
        surname = "" if addresses else name
        name = (name or words(" ".join(entry.comments))).strip("'\" ")[:200]
        yield from ((address, name) for address in addresses if _is_address(address))


def _is_address(text: str) -> bool:
    return len(text) <= 320 and text.isprintable() and _ADDRESS.fullmatch(text) is not None


def _entries(value: str) -> Iterator[_Entry]:
    entry, inside = _Entry(), False
    for kind, text in _tokens(value):
        spelled = f'"{text}"' if kind == "quoted" else text
        if kind == "comment":
            entry.comments.append(text)
        elif inside and entry.angled is not None:
            if spelled == ">":
                inside = False
            elif spelled == ":":  # a source route or "mailto:"
                entry.angled.clear()
            else:
                entry.angled.append(spelled)
        elif spelled == "<":
            if entry.angled is not None:
                yield entry
                entry = _Entry()
            entry.angled, inside = [], True
        elif spelled in (",", ";"):
            yield entry
            entry = _Entry()
        elif spelled == ":" and entry.angled is None and not any("@" in word for word in entry.bare[-2:]):
            entry = _Entry()  # that was a group's name
        elif entry.angled is not None and kind == "text" and "@" in text:
            yield entry
            entry = _Entry([text], [text])
        elif entry.angled is None:
            entry.phrase.append(text)
            entry.bare.append(spelled)
    yield entry


def _tokens(value: str) -> Iterator[tuple[str, str]]:
    for kind, text in pieces(value):
        if kind in ("text", "unclosed"):
            yield from (("text", token) for token in _TOKEN.findall(text))
        else:
            yield kind, text
