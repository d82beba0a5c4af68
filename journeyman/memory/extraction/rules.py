"""The extractor that needs no model. It would rather miss a record than note a wrong one."""

import re
from collections.abc import Sequence
from datetime import date

from journeyman.language.dates import due_in
from journeyman.language.passages import flat, overlap
from journeyman.memory.extraction.commitments import concluding_promise, promised
from journeyman.memory.extraction.notes import Message, Note
from journeyman.memory.extraction.prose import ProseSentence, is_sincere, is_supposed, sayings, with_context, with_list
from journeyman.memory.extraction.replies import replied
from journeyman.memory.extraction.statements import kind_stated
from journeyman.memory.extraction.topics import about
from journeyman.memory.extraction.votes import vote_result

VERSION = "rules/1"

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
_MAY_PROMISE = re.compile(r"'ll |will |shall |I can |to |: ")
_LONGEST_ASSENT = 80


def note(message: Message, earlier: Sequence[Message]) -> list[Note]:
    """`earlier` is the thread so far, oldest first. A note that rests on one of those points to it with `asked`."""
    said = sayings(message.text)
    notes = list(replied(message, said, earlier))
    if result := vote_result(message, said):
        notes = [Note("decision", result, about(message.text[slice(*result)], message.subject))]
    # An answer may hold a fact or a procedure of its own, but nothing else is noted twice.
    taken = [each.span for each in notes if each.kind != "question"]
    for at, saying in enumerate(said):
        if any(overlap(saying.span, span) for span in taken) or is_supposed(said, at):
            continue
        found = _stated(message, said, at, earlier) if is_sincere(saying) else None
        if found := found or _concluded(message, saying, earlier):
            if notes and notes[-1].kind == found.kind != "commitment" and overlap(notes[-1].span, found.span):
                found = found._replace(span=(notes.pop().span[0], found.span[1]))
            elif (
                notes and found.kind == "fact" and notes[-1].kind == "decision" and overlap(notes[-1].span, found.span)
            ):
                continue  # its quote would keep the decision's words current after the decision is replaced
            notes.append(found)
            taken = [*taken[:1], found.span]  # sentences come in order, so only the last quote can reach ahead
    return sorted(notes, key=lambda each: each.span)


def agrees(text: str) -> bool:
    """The whole message is a yes, with no reservation and no news."""
    plain = flat(text).casefold().replace("’", "'")
    if len(plain) > _LONGEST_ASSENT or re.search(r"-\s?[01]", plain):
        return False
    rest, assents = _ASSENT.subn(" ", plain)
    return bool(assents) and not _COURTESY.sub("", rest)


def _stated(message: Message, said: list[ProseSentence], at: int, earlier: Sequence[Message]) -> Note | None:
    text = said[at].text
    kind = kind_stated(text)
    due = due_in(text, message.time) if kind != "procedure" and _MAY_PROMISE.search(text) else None
    owner = promised(text, message, earlier, dated=bool(due))
    if owner and (kind != "decision" or owner != message.author):
        kind = "commitment"
    # With an owner and a day, a promise is worth listing even if only its source tells who "him" is.
    span = kind and (
        with_context(said, at) or (said[at].span if kind == "commitment" and _has_deadline(text, due) else None)
    )
    span = span and with_list(message.text, span)
    if not kind or not span:
        return None
    found = Note(kind, span, about(text, message.subject))
    return found._replace(owner=owner, due=due) if kind == "commitment" else found


def _has_deadline(text: str, due: date | None) -> bool:
    return bool(due and re.search(r"\b(?:by|before) ", text))


def _concluded(message: Message, saying: ProseSentence, earlier: Sequence[Message]) -> Note | None:
    clause = concluding_promise(message.text, saying)
    found = _stated(message, [clause], 0, earlier) if clause and is_sincere(clause) else None
    return found if found and found.kind == "commitment" else None
