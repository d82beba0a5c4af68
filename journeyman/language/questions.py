"""Finding the questions in what someone wrote to a worker."""

import re
from collections.abc import Mapping

from journeyman.language.passages import is_question, sentences
from journeyman.language.sentence_kinds import asks, kind_of, orders_in, sentences_in
from journeyman.language.terms import terms

MOST_QUESTIONS = 3
LONGEST_QUESTION = 1000
MOST_CONTEXT, LONGEST_CONTEXT = 2, 200
"""Sentences, and the characters of each."""

_GREETING = r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|morning)"
_COURTESY = re.compile(
    r"(?:(?:(?:many )?thanks|thank you)(?: a (?:lot|million|bunch)| (?:so|very) much| again| in advance)?"
    r"(?: for (?:that|this|(?:the|your) (?:help|reminder|info|(?:quick )?(?:answer|reply))))?|cheers|thx|"
    r"much appreciated|(?:i )?appreciate (?:it|that)|brilliant|lovely|awesome|excellent|fantastic|wonderful|super|"
    r"cool|nice(?: one)?|good to know|makes sense|sounds good|you['’]re a star|(?:very |really )?helpful|"
    r"(?:that['’]s )?(?:just |exactly )what i needed|have a (?:good|nice|great) \w+|"
    r"danke(?: schön)?|merci(?: beaucoup)?|gracias|grazie|takk|"
    r"(?:that|this)(?:['’]s| is| was) (?:great|perfect|(?:very )?helpful)|hope you had a \w+ (?:weekend|holiday)|"
    r"(?:best|kind) (?:regards|wishes)|regards|best|great|perfect|ok(?:ay)?|got it|that helps|will do|noted|"
    r"(?:i )?hope (?:you are|you're|all is) well|how are you|quick question|one more thing)\b[\s,.!?:]*",
    re.IGNORECASE,
)
_CHOOSING = "hi hello sorry yes oh mean meant one client project thanks thank cheers best regards"
_EMPTY_WORDS = "question query quick small help hi hello hey urgent favour info ask check one thing subject"
_REPLY = re.compile(r"^(?:re|aw|sv):", re.IGNORECASE)
_POINTING = re.compile(r"\b(?:it|its|that|this|these|those|they|them|their|he|she|his|her)\b", re.IGNORECASE)
_CONTINUING = re.compile(r"(?:and|what about|how about)\b", re.IGNORECASE)
_THANKS = r"(?: (?:please|thanks|thank you))*"
_YES = re.compile(
    r"(?:(?:ok |okay )?(?:yes|yeah|yep|sure|ja|oui|sí)(?: please)?(?: do| go ahead| do it| do that)?"
    rf"|please do|go ahead|do it){_THANKS}"
)
_NO = re.compile(rf"(?:no|nope|nein|non|no need|(?:no |please )?don['’]t){_THANKS}")
_DOESNT_KNOW = re.compile(
    r"\W*(?:sorry\W+)?(?:no idea|not sure|no clue|i (?:really )?(?:don['’]t|do not) know|i have no idea|i['’]m not sure"
    r"|not me|i can['’]t (?:help|say))\b",
    re.IGNORECASE,
)
_ORDERING = re.compile(r"(?:please )?(?:can|could|would|will) you\b", re.IGNORECASE)
_URGING = re.compile(
    r"\b(?:(?:can|could|would) you (?:please )?(?:do|set|sort|arrange|manage) (?:that|this|it)(?: up| out)?"
    r"|(?:is|would) (?:that|this)(?: be)? (?:possible|ok|okay|doable))(?: for me)?(?:,? please)?\?",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"^(?:please )?(?:(?:can|could|would) you (?:please )?)?"
    r"(?:tell me|remind me|let me know|find out|(?:do|would) you (?:happen to )?know|(?:i was |just )?wondering"
    r"|i(?: would|'d) like to know)[\s,]+(?=\w)",
    re.IGNORECASE,
)
_CIRCUMSTANCES = re.compile(
    r"^(?:i|we|my|our)\b.*?(?:[,;:]| [-–—]) (?:so |and |but )?(?=(?:wh(?:at|en|ere|o|ich)|how)\b)", re.IGNORECASE
)
_OCCASION = re.compile(
    r" (?:(?:(?:for|as of) )?(?:(?:next|this) (?:week|month|quarter|year)|today|tomorrow|now|these days|nowadays)"
    r"|(?:over|during|at) (?:christmas|easter|new year|the (?:holidays|weekend|summer|break|moment)))(?=\W*$)",
    re.IGNORECASE,
)


def without_greeting(text: str, worker: str) -> str:
    name = re.escape(worker)
    text = re.sub(
        rf"^\s*+(?:{_GREETING}\b(?:[ ,]*+(?:there|all)|[ ,]{{0,20}}))?\s*+@?(?:{name}\b)?[,:!]", "", text, flags=re.I
    )
    return re.sub(rf"^\s*{_GREETING}(?:(?: {name})?\s*\n| {name} )|, {name}(?=[?.!])", "", text, flags=re.I)


def addressed_part(text: str, worker: str) -> str:
    """In a message to several, what comes before the sentence that begins with the worker's name is for the others."""
    turning = re.compile(rf"(?:and )?@?{re.escape(worker)}\b ?[,:]", re.IGNORECASE)
    return text[next((start for start, _ in sentences(text) if turning.match(text, start)), 0) :]


def is_courtesy(sentence: str, *people: str) -> bool:
    """It holds only pleasantries and these people's names."""
    names = "|".join(re.escape(word) for name in people for word in (name, *name.split()) if word)
    return not re.search(r"\w", re.sub(rf"\b(?:{names})\b", "", _COURTESY.sub("", sentence), flags=re.I))


def own_words(text: str, worker: str, writer: str) -> str:
    """Without the greeting before them and the thanks after."""
    text = without_greeting(text, worker)
    spans = [span for span in sentences(text) if not is_courtesy(text[slice(*span)], worker, writer)]
    return text[spans[0][0] : spans[-1][1]] if spans else ""


def yes_or_no(text: str, worker: str) -> bool | None:
    """Only for a message that says nothing else, but for thanks and a name below it."""
    first, _, below = without_greeting(text, worker).strip().partition("\n")
    words = " ".join(re.findall(r"[\w'’]+", re.sub(rf"\b{re.escape(worker)}\b", "", first, flags=re.I))).lower()
    if len(_COURTESY.sub("", below).split()) > 2:
        return None
    return True if _YES.fullmatch(words) else False if _NO.fullmatch(words) else None


def doesnt_know(words: str) -> bool:
    """Tell whether an answer begins by saying that its writer has none."""
    return bool(_DOESNT_KNOW.match(words))


def without_urging(text: str) -> str:
    """After a request, "Can you set that up?" is no second one."""
    return _URGING.sub("", text)


def leans_back(question: str) -> bool:
    """It makes sense only after an earlier question."""
    words = len(terms(question))
    return bool(_CONTINUING.match(question) or (words <= 3 and _POINTING.search(question)) or not words)


def questions_in(subject: str, text: str, worker: str, asker: str) -> list[str]:
    """Empty for a message that only says hello or thanks."""
    said = said_in(text, worker, asker)
    asked = [_in_context(said, position, subject) for position, each in enumerate(said) if is_question(each)]
    usable = not _REPLY.match(subject) and terms(subject) and not is_courtesy(subject, worker, asker)
    if not asked and usable and (not said or (asks(subject) and kind_of(" ".join(said)) == "remark")):
        asked = [subject]
    elif not asked and said:
        asked = [" ".join(said)]
    return [_direct(question)[:LONGEST_QUESTION] for question in asked[:MOST_QUESTIONS]]


def context_of(question: str, subject: str, text: str, worker: str, asker: str) -> tuple[str, tuple[str, ...]]:
    """Pick the subject and the statements beside a question, if they hold words that its answer may be found by."""
    said, wanted = said_in(text, worker, asker), set(terms(question))
    questions = [each for each in said if is_question(each)]
    # Nothing tells which question a statement is for.
    if len(questions) > 1 or any(terms(each) and wanted.isdisjoint(terms(each)) for each in questions):
        return "", ()
    known = wanted | set(terms(f"{worker} {asker} {_EMPTY_WORDS}"))

    def tells(words: str) -> bool:
        return len(words) <= LONGEST_CONTEXT and not known.issuperset(terms(words))

    beside = [each for each in said if " " in each and each not in questions and not orders_in(each)][-MOST_CONTEXT:]
    subject = _REPLY.sub("", subject).strip()
    return subject if tells(subject) else "", tuple(filter(tells, beside))


def own_subject(subject: str) -> str:
    """On a reply or a forward, someone else wrote it."""
    return "" if re.match(r"\W*\w{1,4} ?:", subject) else subject


def core_of(question: str) -> str | None:
    """Without the asker's circumstances before it and the time after it, which its answer seldom repeats."""
    core = _OCCASION.sub("", _CIRCUMSTANCES.sub("", question))
    return core if core != question and kind_of(core) == "question" and not _POINTING.search(core) else None


def only_asks(text: str, worker: str, asker: str) -> bool:
    """Every sentence is a question, and none a polite order such as "Could you open a ticket?"."""
    said = said_in(text, worker, asker)
    return all(_ASKING.match(each) or (is_question(each) and not _ORDERING.match(each)) for each in said)


def choice_in(text: str, offered: Mapping[str, str], *people: str) -> str | None:
    """Find the one choice that a text names, if it says nothing else. `offered` maps each name to its choice."""
    said = set(terms(text))
    chosen = [name for name in offered if said >= set(terms(name)) and name.casefold() in text.casefold()]
    filler = terms(" ".join([*people, *chosen, _CHOOSING]))
    choices = {offered[name] for name in chosen}
    return choices.pop() if len(choices) == 1 and said <= set(filler) else None


def said_in(text: str, worker: str, asker: str) -> list[str]:
    return [each for each in sentences_in(without_greeting(text, worker)) if not is_courtesy(each, worker, asker)]


def _direct(question: str) -> str:
    """Once "tell me" is gone, only a question mark shows that "the door code" was asked for."""
    if not (asking := _ASKING.match(question)):
        return question
    rest = question[asking.end() :]
    return f"{rest.rstrip('.!')}?" if kind_of(rest) == "remark" and "remind" not in asking[0].lower() else rest


def _in_context(said: list[str], position: int, subject: str) -> str:
    """A question such as "When is it?" needs the sentence before it, or the subject."""
    question = said[position]
    words = len(terms(_ASKING.sub("", question)))
    if words > 2 or (words and not _POINTING.search(question)) or orders_in(question):
        return question
    return f"{said[position - 1] if position else _REPLY.sub('', subject)} {question}".strip()
