"""Recognises a message that only agrees."""

import re

from journeyman.language.passages import flat

_ASSENT = re.compile(
    r"\+10*\b|[👍✅]|\b(?:(?:i |we )?(?:fully |totally |can )?(?:agreed?|concur|confirm(?:ed)?)|approved"
    r"|seconded|lgtm|sgtm"
    r"|(?:that's |that is )?(?:correct|right)|exactly|indeed|(?:sounds|looks) (?:good|great|right)|makes sense"
    r"|(?:fine|ok|okay|good|works) (?:by|with|for) me|let's do (?:that|it)|go ahead|yes|yep|same here)\b"
)
_COURTESY = re.compile(
    r"\b(?:(?:non[- ]?)?binding|thanks|thank you|cheers|ok|okay|great|good|awesome|absolutely|too|also|as well|all|hi"
    r"|(?:from|to|for) me|(?:with|to|on) (?:that|this|you))\b|[\s.,!()\-–—\ufe0f🏻-🏿]"
)
_LONGEST_ASSENT = 80


def agrees(text: str) -> bool:
    """Tell whether the whole message is a yes, with no reservation and no news."""
    plain = flat(text).casefold().replace("’", "'")
    if len(plain) > _LONGEST_ASSENT or re.search(r"-\s?[01]", plain):
        return False
    rest, assents = _ASSENT.subn(" ", plain)
    return bool(assents) and not _COURTESY.sub("", rest)
