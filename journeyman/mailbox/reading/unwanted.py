"""Telling the drafts, spam and trash in a mail export from what was really sent or received."""

import re

from journeyman.mailbox.reading.headers import Headers, words

# Exports name these folders and labels in the account's language.
_NAMES = {
    "draft": "draft|drafts|outbox|entwurf|entwürfe|brouillon|brouillons|borrador|borradores|bozza|bozze|concepten"
    "|rascunho|rascunhos|utkast|kladder",
    "spam": "spam|junk|junk e-?mail|junk-e-mail|bulk mail|courrier indésirable|correo no deseado|posta indesiderata"
    "|ongewenste e-mail|lixo eletrônico|skräppost|søppelpost",
    "trash": "trash|bin|deleted (?:items|messages)|papierkorb|gelöschte elemente|corbeille|éléments supprimés|papelera"
    "|elementos eliminados|cestino|posta eliminata|prullenbak|verwijderde items|lixeira|papperskorg(?:en)?|papirkurv",
}
_NAME = re.compile("|".join(f"(?P<{rule}>{names})" for rule, names in _NAMES.items()), re.I)
_ABOVE = re.compile(r"\.?(?:(?:inbox|\[gmail\]|\[google mail\])\.)?", re.I)
_SHIFTED = re.compile(r"&([A-Za-z0-9+,]+)-")
_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")


def by_mailbox(name: str) -> str | None:
    """Return the rule that leaves out a Maildir folder such as `.INBOX.Trash`, or an mbox such as `Drafts.mbox`."""
    name = _SHIFTED.sub(lambda run: f"+{run[1].replace(',', '/')}-".encode().decode("utf_7", "replace"), name)
    return _named(_ABOVE.sub("", name, count=1).partition(".")[0])


def by_flags(name: str) -> str | None:
    """Return the rule that leaves out a Maildir message, by the flags at the end of its file's name."""
    flags = found[1] if (found := _FLAGS.search(name)) else ""
    return "trash" if "T" in flags else "draft" if "D" in flags else None


def by_headers(headers: Headers) -> str | None:
    """Return the rule that leaves out a message, by Google Takeout's labels or Outlook's and Thunderbird's marks."""
    labels = re.sub(r'"[^"]*"', "", words(headers.first("x-gmail-labels"))).split(",")
    if rule := next(filter(None, map(_named, labels)), None):
        return rule
    if headers.first("x-unsent") == "1":
        return "draft"
    return "trash" if re.fullmatch(r"[0-9a-f]{3}[89a-f]", headers.first("x-mozilla-status"), re.I) else None


def _named(name: str) -> str | None:
    return found.lastgroup if (found := _NAME.fullmatch(name.strip())) else None
