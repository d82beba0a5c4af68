"""Turns the bytes of a file into text, and takes out of a text what isn't text."""

import re

import chardet

# Among all the encodings that have ever been, a file with one accented letter fits too many.
_IN_USE = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "koi8-r", "cp932", "euc_jp", "iso2022_jp", "gb18030", "cp950", "cp949"),
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")  # comes along with pasted terminal output
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def encoding_of(data: bytes) -> str:
    """Name the likeliest encoding. Of two that are equally likely, the Western one is far more common."""
    found = chardet.detect_all(data, prefer_superset=True, include_encodings=_IN_USE, max_bytes=len(data) + 1)
    return max(found, key=lambda each: (each["confidence"], each["encoding"] == "Windows-1252"))["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")


def as_text(text: str) -> str:
    """Give a text one kind of line end, and remove the characters that a store, a terminal or JSON can't take."""
    return _NOT_TEXT.sub("", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))


def as_line(text: str) -> str:
    """Make a text one line that is safe in a header."""
    return " ".join(_INVISIBLE.sub("", as_text(text)).split())
