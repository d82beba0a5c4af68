"""How a worker words its replies."""

import re
from collections.abc import Sequence

from journeyman.graph.records.conversations import Citation, Room
from journeyman.language import typos
from journeyman.language.detection import ENGLISH_PLEASE, lacks_english, other_language
from journeyman.language.questions import LONGEST_QUESTION
from journeyman.language.sentence_kinds import is_prose, kind_of
from journeyman.memory.results import Answer
from journeyman.work.ability import Said, hinted_at
from journeyman.work.messages import Brief, ClientChoice, Draft

PRIVATELY = "I'm writing to you alone, because not everyone on your message may see this."
ONE_AT_A_TIME = "I have left the rest of your message for now. Please ask for it again after this."
NOT_UNDERSTOOD = {
    "order": "I haven't done that: it isn't a request that I understand.",
    "foreign": "I only understand English, so I have done nothing with that. Please write it in English.",
    "remark": "I can't tell what you'd like me to do with that, so I have done nothing.",
    "vague": "I can't tell what that refers to. Please ask again, and name the subject.",
}
BEFORE_A_QUOTE = {
    "order": f"{NOT_UNDERSTOOD['order']} This may bear on it:\n\n",
    "foreign": "I only understand English, so all that I have done is search for your words. I found this:\n\n",
    "remark": "All that I have done is search for your words. This may bear on them:\n\n",
}
NEAREST = "I found no clear answer. This is the nearest that I have:"
MOST_HINTS = 2
Answers = Sequence[tuple[str, Answer]]


def drafts(brief: Brief, shared: Answers, private: Answers, said: Sequence[Said]) -> list[Draft]:
    """One for the room and one for the asker alone, each if there is something to say."""
    offers = [each for each in said if each.offer]
    # A yes can mean only one thing.
    said = [each for each in said if each not in offers[1:]] + [Said(text=ONE_AT_A_TIME, private=True)] * bool(
        offers[1:]
    )
    aside = [each for each in said if each.private and brief.others_read]
    rooms: dict[Room, tuple[Answers, list[Said]]] = {
        "everyone": (shared, [each for each in said if each not in aside]),
        "asker": (private, aside),
    }
    return [draft(brief, room, *parts) for room, parts in rooms.items() if any(parts)]


def draft(brief: Brief, room: Room, answers: Answers, said: Sequence[Said] = ()) -> Draft:
    """The answers and all else that is said in one message, with their sources numbered throughout."""
    paragraphs = [] if brief.delegated else [_greeting(brief), *[PRIVATELY] * bool(room == "asker" and answers)]
    parts: list[Said] = []
    for question, answer in answers:
        kind = kind_of(question)
        if len(answers) + len([each for each in said if not each.offer]) > 1 or (room == "asker" and not brief.subject):
            parts.append(Said(text=f"You {'wrote' if kind == 'remark' else 'asked'}: {question}"))
        if answer.outcome == "empty" and answer.sources:
            parts.append(Said(text=f"{NEAREST}\n\n{answer.text}", citations=tuple(answer.sources)))
        elif answer.outcome == "empty":
            parts.append(Said(text=_unanswered(brief, question)))
        else:
            caveat = BEFORE_A_QUOTE.get(kind, "") if kind != "remark" or is_prose(question) else ""
            parts.append(Said(text=caveat + answer.text, citations=tuple(answer.sources)))
    found_nothing = bool(answers) and all(answer.outcome == "empty" for _, answer in answers)
    missed = found_nothing or any(kind_of(question) == "order" or is_prose(question) for question, _ in answers)
    if missed and not brief.delegated and all(part.offer for part in said):
        parts.append(Said(text=_hints(brief)))
    if found_nothing and not brief.delegated:
        searched = any(kind_of(question) == "question" for question, _ in answers)
        parts.append(Said(text=_what_next(brief, said) if searched else _what_i_take(brief)))
    citations: list[Citation] = []
    first = [part for part in said if found_nothing and not part.offer]  # what was done, before what wasn't
    for part in (*first, *parts, *(part for part in said if part not in first)):
        paragraphs.append(_renumbered(part, len(citations)))
        citations += part.citations
    choices = [ClientChoice(question, answer.clients) for question, answer in answers if answer.outcome == "ambiguous"]
    offering = next((part for part in said if part.offer), None)
    return Draft(
        room=room,
        text="\n\n".join(filter(None, paragraphs)),
        citations=citations,
        choice=choices[0] if choices else None,
        basis=[id for part in said for id in part.basis],
        carries=next((part.carries for part in said if part.carries), None),
        offer=offering.offer if offering else None,
        about=next((part.about for part in reversed(said) if part.about), None),
        found_nothing=found_nothing and not any(part.citations for part in said),
    )


def loosely(core: str, answer: str) -> str:
    return f"Nothing fits all of your question. This is for “{core}” alone:\n\n{answer}"


def introduction(brief: Brief) -> Draft:
    text = "Send me a question about our work, and I'll answer from what we have written down, with my sources."
    text += " Write “help” to see what else I can do."
    return Draft("everyone", f"{_greeting(brief)}\n\n{text}")


def _greeting(brief: Brief) -> str:
    name = brief.asker_name.partition(",")[2].strip() or brief.asker_name  # some directories write "Lind, Bo"
    first = name.partition(" ")[0]
    return f"Hi {first}," if re.fullmatch(r"[^\W\d_][\w'’-]*", first) else "Hello,"


def _unanswered(brief: Brief, question: str) -> str:
    kind = kind_of(question)
    searched = kind == "question" or (kind == "vague" and brief.asked_before)  # then the thread gave its subject
    words = _nothing(brief) if searched else NOT_UNDERSTOOD[kind]
    if language := other_language(question):
        return f"{words} {ENGLISH_PLEASE.get(language, '')}".strip()
    return f"{words} If that wasn't English, please ask again in English." if lacks_english(question) else words


def _hints(brief: Brief) -> str:
    """The rules can't know every wording, so one that they missed is shown the nearest that they do know."""
    examples = hinted_at(typos.mended(brief.text[:LONGEST_QUESTION]))[:MOST_HINTS]
    if not (examples and brief.may_instruct) or brief.others_read or other_language(brief.text[:LONGEST_QUESTION]):
        return ""
    return f"If it is what you meant, I do understand {' and '.join(f'“{each}”' for each in examples)}."


def _nothing(brief: Brief) -> str:
    """The same words whether or not there is something that these readers may not see."""
    return f"I found nothing on that in what I can share with {'everyone here' if brief.others_read else 'you'}."


def _what_i_take(brief: Brief) -> str:
    return f"Ask me a question, or write “help” to see what else I can do. Or you can turn to {brief.master}."


def _what_next(brief: Brief, said: Sequence[Said]) -> str:
    may_be_bound = brief.follows_up or any(part.carries for part in said)
    elsewhere = "A thread keeps to one client, so a new one may help. " if may_be_bound else ""
    if brief.bound_to:
        elsewhere = f"This thread is about {brief.bound_to}, so ask about other clients in a new one. "
    return f"{elsewhere}Other words may find more, or you can turn to {brief.master}."


def _renumbered(part: Said, before: int) -> str:
    """A number inside a quote is its writer's own."""

    def moved(found: re.Match[str]) -> str:
        is_mark = found[1] and 0 < int(found[1]) <= len(part.citations)
        return f"[{int(found[1]) + before}]" if is_mark else found[0]

    return re.sub(r"“[^“”]*”|\[(\d{1,3})\]", moved, part.text)
