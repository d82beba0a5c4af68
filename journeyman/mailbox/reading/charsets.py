"""Bytes to text, when the label may be wrong, unknown or missing."""

import codecs
import re
from encodings.aliases import aliases

import charset_normalizer

_BOMS = (
    (codecs.BOM_UTF8, "utf_8_sig"),
    (codecs.BOM_UTF32_LE, "utf_32"),
    (codecs.BOM_UTF32_BE, "utf_32"),
    (codecs.BOM_UTF16_LE, "utf_16"),
    (codecs.BOM_UTF16_BE, "utf_16"),
)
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
_GUESSES = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp932", "euc_jp", "gb18030", "cp950", "cp949", "cp1252"]
_SAMPLE = 2048
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")  # comes along with pasted terminal output
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def _codec_by_bom(data: bytes) -> str | None:
    return next((codec for bom, codec in _BOMS if data.startswith(bom)), None)


def wide_codec(data: bytes) -> str | None:
    """For a file in UTF-16 or UTF-32. Without a BOM, it shows in the zeros between its first letters."""
    if marked := _codec_by_bom(data):
        return None if marked == "utf_8_sig" else marked
    if re.match(rb"(?:[^\0]\0){4}|(?:\0[^\0]){4}", data):
        return "utf_16_le" if data[0] else "utf_16_be"
    return None


def label_in_page(data: bytes) -> str:
    """The charset that an HTML page names for itself, or nothing."""
    named = re.search(rb"charset=[\"']?([\w-]{1,40})", data[:2048], re.I)
    return named[1].decode() if named else ""


def decode(data: bytes, label: str = "", *, guess: bool = True) -> str:
    """`guess` allows statistics, which are slow and need a sentence or more."""
    if marked := _codec_by_bom(data):
        return data.decode(marked, "replace")
    named = _CODECS.get(re.sub(r"^x-|[^a-z0-9]", "", label.lower()), "ascii")
    named = _SUPERSETS.get(named, named)
    if named.startswith(("utf_16", "utf_32")) and b"\0" not in data and data.isascii():
        named = "ascii"
    if named in ("ascii", "utf_8") and b"\x1b$B" in data:
        named = "iso2022_jp_ext"
    # Eight-bit text is hardly ever valid UTF-8 by chance, so that outranks the label.
    for codec in (named, "utf_8") if data.isascii() or b"\0" in data else ("utf_8", named):
        if (text := _strictly(data, codec)) is not None:
            return text
    for codec in ("utf_8", named):
        text = data.decode(codec, "replace")
        damaged = text.count("\ufffd")
        if len(text) - len(text.encode("ascii", "ignore")) - damaged > 2 * damaged:
            return text
    return data.decode(_likeliest(data[:_SAMPLE]) if guess else "cp1252", "replace")


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeError:
        return None


def _likeliest(sample: bytes) -> str:
    # Western text has its accented letters one or two at a time, and statistics often misjudge it.
    if not re.search(rb"[\x80-\xff]{4}", sample):
        return "cp1252"
    whole_lines = sample.rpartition(b"\n")[0] if len(sample) == _SAMPLE else sample
    best = charset_normalizer.from_bytes(
        whole_lines or sample, cp_isolation=_GUESSES, preemptive_behaviour=False
    ).best()
    return best.encoding if best else "cp1252"


def as_text(text: str) -> str:
    """With one kind of line end, and nothing that a store, a terminal or JSON would choke on."""
    return _NOT_TEXT.sub("", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))


def as_line(text: str) -> str:
    """Safe to put in a header of a reply."""
    return " ".join(_INVISIBLE.sub("", as_text(text)).split())
