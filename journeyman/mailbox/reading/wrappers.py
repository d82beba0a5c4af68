"""Opens the parts that wrap more mail: winmail.dat, an attached `.msg`, and S/MIME that is signed but not encrypted."""

from asn1crypto import cms

from journeyman.documents.limits import unreadable
from journeyman.mailbox.reading.outlook import TNEF, is_msg, msg_as_mime, tnef_as_mime

_TYPES = ("ms-tnef", "ms-outlook", "pkcs7-mime")
_NAMES = ("winmail.dat", ".msg", ".p7m")


def is_wrapper(kind: str, name: str) -> bool:
    return kind.endswith(_TYPES) or name.lower().endswith(_NAMES)


def unwrapped(data: bytes) -> tuple[str, bytes]:
    """Give the type that the part stands for, and what it holds as MIME. Raise `Refused` if it can't be opened."""
    if data.startswith(TNEF):
        return "multipart/mixed", tnef_as_mime(data)
    if is_msg(data):
        return "message/rfc822", msg_as_mime(data)
    return "multipart/mixed", _signed_content(data)


def _signed_content(data: bytes) -> bytes:
    """The signature isn't checked, and so counts for nothing: only the mail server verifies a sender."""
    try:
        info = cms.ContentInfo.load(data)
        if info["content_type"].native != "signed_data":
            raise unreadable("it is encrypted")
        content = info["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise unreadable("it is damaged") from error
    if not isinstance(content, bytes):
        raise unreadable("it holds only certificates")
    return content
