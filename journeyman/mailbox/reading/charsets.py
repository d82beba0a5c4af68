"""Decodes mail by the charset that it declares, which may be wrong, unknown or missing."""

import re
from contextlib import suppress
from encodings.aliases import aliases

from journeyman.documents import text

# A label picks from this table only: Python also has codecs, such as zlib and punycode, that are no charsets.
_CODECS = {
    re.sub(r"[^a-z0-9]", "", label): codec
    for alias, codec in aliases.items()
    if not codec.endswith("_codec") and codec not in ("rot_13", "mbcs")
    for label in (alias, codec)
} | {"koi8u": "koi8_u", "windows874": "cp874", "cp874": "cp874", "iso88598i": "iso8859_8", "windows31j": "cp932"}
# Mail programs name the older charset, and write the larger one that grew out of it.
_SUPERSETS = {
    "latin_1": "cp1252",
    "iso8859_9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
    "tis_620": "cp874",
    "iso2022_jp": "iso2022_jp_ext",
}


def decode(data: bytes, label: str = "") -> str:
    """Decode by the label. Where there is none, or it doesn't fit, decode as a file would be."""
    named = _CODECS.get(re.sub(r"^x-|[^a-z0-9]", "", label.lower()), "ascii")
    named = _SUPERSETS.get(named, named)
    if named.startswith(("utf_16", "utf_32")) and b"\0" not in data and data.isascii():
        named = "ascii"
    if named in ("ascii", "utf_8") and b"\x1b$B" in data:
        named = "iso2022_jp_ext"
    # Eight-bit text is hardly ever valid UTF-8 by chance, so that outranks the label.
    for codec in (named, "utf_8") if data.isascii() or b"\0" in data else ("utf_8", named):
        with suppress(UnicodeError):
            return data.decode(codec).removeprefix("\ufeff")
    # A gateway that cuts a long line damages a letter or two, and the label is still right.
    damaged = data.decode(named, "replace")
    if len(damaged) - len(damaged.encode("ascii", "ignore")) > 3 * damaged.count("\ufffd"):
        return damaged
    return text.decode(data)


def wide_encoding(head: bytes) -> str | None:
    """Name the encoding of saved mail that an editor has made UTF-16 or UTF-32. Other mail must keep its bytes."""
    encoding = text.encoding_of(head) if b"\0" in head[:64] else ""
    return encoding if encoding.lower().startswith(("utf-16", "utf-32")) else None
