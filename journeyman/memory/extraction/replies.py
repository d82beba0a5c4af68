"""What a message means only after those before it: an answer, a yes to a proposal, a request taken on."""

import re
from collections.abc import Iterator, Sequence

from journeyman.language.dates import due_in
from journeyman.language.passages import Span, is_question
from journeyman.language.terms import terms
from journeyman.memory.extraction.notes import Message, Note
from journeyman.memory.extraction.prose import (
    LINK,
    LONGEST_QUOTE,
    ProseSentence,
    is_conditional,
    is_sincere,
    sayings,
    stands_alone,
    with_context,
    with_list,
)
from journeyman.memory.extraction.statements import kind_stated
from journeyman.memory.extraction.topics import phrase_of

_LOOK_BACK = 3
_TELLING = 4
_REQUEST = re.compile(
    r"(?:@?(?P<whom>\w+)[,:]? )?(?:(?:can|could|would|will) (?:you|someone|somebody|anyone)|please"
    r"|who (?:can|will|wants to))\b",
    re.I,
)
_PROPOSAL = re.compile(
    r"(?:(?:I|we)(?:'d| would)? (?:propose|suggest|recommend)|proposal:|(?:shall|should) we|let's|how about|what about"
    r"|why don't we|(?:I think )?we should|(?:is it )?ok(?:ay)? (?:if|to)|any objections? (?:if|to))(?!\w)",
    re.I,
)
_YES = r"(?:(?:yes|yep|ok|okay|sure|great|good|fine|good idea|sounds good|no problem|of course|\+1)[,.! ]+){0,2}"
_SETTLES = re.compile(
    rf"{_YES}(?:agreed|approved|go ahead|go for it|do it|make it so|let's (?:do (?:that|it|this|so)"
    rf"|go with (?:that|it|this)))(?:[,.!]|$)",
    re.I,
)
_TAKES_ON = re.compile(
    rf"{_YES}(?:will do|(?:I'm )?on it|leave it (?:with|to) me|consider it done"
    r"|I(?:'ll| will| can) (?:do|take|handle|send|sort|take care of) (?:it|that|this|them))\b",
    re.I,
)
_FULFILS = re.compile(r"(?:done|created|filed|sent|booked|here it is|here you go)(?:[,.!:]| [-–—]|$)", re.I)
_RESERVATION = re.compile(
    r"\b(?:but|however|though|although|except|not|never|instead|kidding|maybe|probably)\b|n't\b|\?|(?<!\S)-1\b", re.I
)
_POLAR = re.compile(r"(?:is|are|was|were|do|does|did|can|may|must|has|have|will)(?:n't)? ", re.I)
_OPEN = re.compile(r"(?:what|when|where|which|who|why|how)\b(?! about| do you think| if| not|'s up)", re.I)
_SOCIAL = re.compile(r"\b(?:you|your|any(?:one|body)|some(?:one|body)|thoughts|sense|missing|objections?)\b", re.I)
_VERDICT = re.compile(r"(?:yes|no|yep|nope)(?:[,.!:;]| [-–—]|$)", re.I)
_NO_ANSWER = re.compile(
    r"\b(?:no idea|good question|let me|I'll|I will|will check|ask|thanks|thank you|sorry|same question)\b", re.I
)
_WHEN = re.compile(r"\d|day\b|\b(?:week|month|year|noon|tomorrow|morning|afternoon)", re.I)


def replied(message: Message, said: list[ProseSentence], earlier: Sequence[Message]) -> Iterator[Note]:
    for distance, other in enumerate(reversed(earlier[-_LOOK_BACK:])):
        if other.author == message.author or not said:
            return
        theirs = sayings(other.text)
        # Mail is read in the order of time, so only words in common can tie a reply to any but the last message.
        found = (not distance and _accepted(message, said, other, theirs)) or _answer(
            message, said, other, theirs, distance
        )
        if found:
            yield found
            return


def is_assent(text: str) -> bool:
    """It opens with a yes to a proposal or a request, and so is about whatever that was."""
    return bool(_SETTLES.match(text) or _TAKES_ON.match(text))


def _accepted(message: Message, said: list[ProseSentence], other: Message, theirs: list[ProseSentence]) -> Note | None:
    opening = said[:2]
    reply = " ".join(saying.text for saying in opening)
    if _RESERVATION.search(reply) or is_conditional(reply) or any(saying.joking for saying in opening):
        return None
    span = opening[0].span[0], opening[-1].span[1]
    if _TAKES_ON.match(reply) and (request := _only(theirs, _REQUEST)):
        words = other.text[slice(*request)]
        due = due_in(reply, message.time) or due_in(words, other.time)
        return Note("commitment", span, phrase_of(words), message.author, due, (other.id, request))
    if _FULFILS.match(reply) and LINK.search(reply) and (request := _only(theirs, _REQUEST)):
        return Note("question", span, phrase_of(other.text[slice(*request)]), asked=(other.id, request))
    decided = any(is_sincere(saying) and kind_stated(saying.text) == "decision" for saying in theirs)
    if _SETTLES.match(reply) and not decided and (proposal := _only(theirs, _PROPOSAL)):
        return Note("decision", span, phrase_of(other.text[slice(*proposal)]), asked=(other.id, proposal))
    return None


def _only(theirs: list[ProseSentence], form: re.Pattern[str]) -> Span | None:
    """After two requests or proposals, a yes could mean either."""
    found = [at for at, saying in enumerate(theirs) if form.match(saying.text) and not saying.joking]
    return _in_context(theirs, found[0]) if len(found) == 1 and len(terms(theirs[found[0]].text)) > 1 else None


def _in_context(theirs: list[ProseSentence], at: int) -> Span | None:
    """What is asked claims nothing, so a guess may lead up to it, and it may name enough in spite of a "this"."""
    saying = theirs[at]
    if span := with_context(theirs, at):
        return span
    return saying.span if is_question(saying.text) and len(set(terms(saying.text))) >= _TELLING else None


def _answer(
    message: Message, said: list[ProseSentence], other: Message, theirs: list[ProseSentence], distance: int
) -> Note | None:
    first = said[0]
    questions = [at for at, saying in enumerate(theirs) if is_question(saying.text)]
    if not is_sincere(first) or _NO_ANSWER.search(first.text):
        return None
    # A short message with one question leaves no doubt about what the next one answers.
    direct = not distance and len(questions) == 1 and len(theirs) <= 3
    for at in questions:
        asked = _question(theirs, at)
        if asked and _fits(theirs[at].text, other.text[slice(*asked)], first.text, direct=direct):
            span = with_list(message.text, (first.span[0], _end_of_answer(said)))
            return span and Note("question", span, phrase_of(other.text[slice(*asked)]), asked=(other.id, asked))
    return None


def _question(theirs: list[ProseSentence], at: int) -> Span | None:
    """ "Is there a trick?" and "Where did we land?" need the sentence before them."""
    saying, before = theirs[at], theirs[at - 1]
    if saying.joking or _SOCIAL.search(saying.text) or not (_POLAR.match(saying.text) or _OPEN.match(saying.text)):
        return None
    if len(terms(saying.text)) > 1:
        return _in_context(theirs, at)
    leans = at and before.block == saying.block and stands_alone(before.text)
    return (before.span[0], saying.span[1]) if leans else None


def _fits(question: str, in_context: str, answer: str, *, direct: bool) -> bool:
    wanted, given = set(terms(in_context)), set(terms(LINK.sub("", answer)))
    shared = len(wanted & given)
    if _POLAR.match(question) and " or " in question:  # the answer to a choice repeats one side of it
        return shared >= 2 and shared >= 0.6 * len(given)
    if _VERDICT.match(answer):
        return bool(_POLAR.match(question)) and (direct or shared >= 2)
    if not given - wanted and not LINK.search(answer):
        return False
    if re.match(r"when|what time|how (?:much|many|long|often)", question, re.I):
        return bool(_WHEN.search(answer)) and (direct or shared >= 2)
    stated = kind_stated(answer) is not None
    if _POLAR.match(question):
        return stated and shared >= 2
    brief = (
        len(given) <= 6
        and not re.search(r"\b(?:I|you|me|my)\b", answer)
        and not question.lower().startswith(("why", "how"))
    )
    return (direct and (stated or brief or shared >= 2)) or (shared >= 2 and shared >= 0.6 * len(wanted))


def _end_of_answer(said: list[ProseSentence]) -> int:
    """An answer runs on through its paragraph, for as long as it is plainly meant."""
    first, end = said[0], said[0].span[1]
    for saying in said[1:3]:
        if saying.block != first.block or not is_sincere(saying) or saying.span[1] - first.span[0] > LONGEST_QUOTE:
            break
        end = saying.span[1]
    return end
