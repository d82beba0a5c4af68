"""Finding the questions in what someone wrote to a worker."""

import re
from collections.abc import Iterable, Mapping

from journeyman.language.locale_files import any_of
from journeyman.language.passages import flat, sentences
from journeyman.language.terms import as_written, terms

_GREETING = r"(?:hi|hiya|hello|hey|dear|good (?:morning|afternoon|evening)|morning|hallo|hola|bonjour|salut)"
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
_ASKING = re.compile(
    r"^(?:[^.?]{0,60}?\b(?:tell me|remind me(?: of)?|let me know|find out|(?:do|would) you (?:happen to )?know"
    r"|wondering|(?:wants?|needs?|like) to know|any idea))[\s,:]+(?=\w)",
    re.IGNORECASE,
)
_POINTING = re.compile(r"\b(?:it|its|that|this|these|those|they|them|their|he|she|him|his|her|there|one)\b", re.I)
_NAMES = re.compile(
    r"(?:\b(?:in|for|at|on|of|to|with|from) )?(?:the )?(?<=[a-z,] )(?:[A-Z][\w'’-]+|\d+)(?: [A-Z][\w'’-]+)*"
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


def parts_of(question: str) -> list[str]:
    """Split a question that asks for two things, and drop a "could you tell me" from before each."""
    direct = _ASKING.sub("", question)
    joint = (
        rf",? {any_of('continuing')},? (?:separately,? |also,? )?(?=(?:\w{{1,4}} )?{any_of('question')}|the name of)"
    )
    parts = re.split(joint, direct, maxsplit=1)
    return parts if all(terms(each) for each in parts) else [direct]


def leans_back(question: str) -> bool:
    """Tell whether a question makes sense only after something that was said before it."""
    words = len(terms(question))
    return bool(re.match(any_of("continuing"), question) or (words <= 3 and _POINTING.search(question)) or not words)


def speaks_of_someone(question: str) -> bool:
    return bool(re.search(r"\b(?:they|their|he|his|she|her)\b", question))


def completed(question: str, before: str) -> str:
    """Make a whole question of a follow-up, such as "And in Norway?", from the question before it."""
    rest = re.sub(rf"^(?:{any_of('continuing')}[ ,]*)+", "", question).rstrip("?. ")
    old, new = list(_NAMES.finditer(before)), _NAMES.fullmatch(f"a {rest}", 2)
    if old and new:
        kept = "" if rest[0].islower() else re.match(r"(?:[a-z]+ )*", old[-1][0])[0]  # type: ignore[index]
        return f"{before[: old[-1].start()]}{kept}{rest}{before[old[-1].end() :]}"
    asked = rest if re.search(rf"\b{any_of('question')}", rest) or rest == question.rstrip("?. ") else f"What is {rest}"
    if old and not _NAMES.search(f"a {rest}"):
        return f"{re.sub(r' there$', '', asked)} {old[-1][0]}?"
    return f"{asked}?"


def without_places(question: str, names: Iterable[str]) -> str:
    """Take the names of places out of a question, as long as enough of it is left."""
    shorter = question
    for written in as_written(names, question).values():
        shorter = re.sub(
            rf"^For {written}, | (?:for|at|on|of|in) {written}(?!['’])\b".replace(written, re.escape(written)),
            "",
            shorter,
        )
        shorter = re.sub(rf"{re.escape(written)}['’]s", "the", shorter)
    return shorter if len(terms(shorter)) > 1 else question


def standing_alone(question: str, context: str) -> str:
    """Put what was written around a question before it, if it means nothing without that."""
    words = len(terms(question))
    return f"{context} {question}".strip() if words < 2 or (words == 2 and leans_back(question)) else question


def own_subject(subject: str) -> str:
    """On a reply or a forward, someone else wrote it."""
    return "" if re.match(r"\W*\w{1,4} ?:", subject) else subject


def choice_in(text: str, offered: Mapping[str, str], *people: str) -> str | None:
    """Find the one choice that a text names, if it says nothing else. `offered` maps each name to its choice."""
    said = set(terms(text))
    chosen = [name for name in offered if said >= set(terms(name)) and name.casefold() in text.casefold()]
    filler = terms(" ".join([*people, *chosen, _CHOOSING]))
    choices = {offered[name] for name in chosen}
    return choices.pop() if len(choices) == 1 and said <= set(filler) else None


def said_in(text: str, worker: str, asker: str) -> list[str]:
    """List a message's sentences, each on one line, without its greeting, its thanks, and numbers or bullets."""
    text = without_greeting(text, worker)
    said = (re.sub(r"^(?:\(?\d{1,2}[.)]|[-*•]) +", "", flat(text[start:end])) for start, end in sentences(text))
    return [each for each in said if not is_courtesy(each, worker, asker)]
