"""How a worker words its replies."""

import re
from collections.abc import Sequence
from typing import get_args

from journeyman.graph.records.conversations import Citation, Outcome, Room
from journeyman.graph.records.roles import Matter
from journeyman.language.messages import say
from journeyman.work.ability import Said
from journeyman.work.messages import Brief, ClientChoice, Draft
from journeyman.work.worker.lookup import Answers


def drafts(brief: Brief, shared: Answers, private: Answers, said: Sequence[Said]) -> list[Draft]:
    """One for the room and one for the asker alone, each if there is something to say."""
    offers = [each for each in said if each.offer]
    # A yes can mean only one thing.
    said = [each for each in said if each not in offers[1:]] + [
        Said(text=say("one_at_a_time"), private=True, outcome="asked")
    ] * bool(offers[1:])
    aside = [each for each in said if each.private and brief.others_read]
    rooms: dict[Room, tuple[Answers, list[Said]]] = {
        "everyone": (shared, [each for each in said if each not in aside]),
        "asker": (private, aside),
    }
    matter = _for_a_person([*shared, *private], said) if brief.from_outsider else None
    return [draft(brief, room, *parts)._replace(hands_over=matter) for room, parts in rooms.items() if any(parts)]


def _for_a_person(answers: Answers, said: Sequence[Said]) -> Matter | None:
    """Tell why an outsider's message needs a person: a part says so, or some of it is left without an answer."""
    asked_for = [part.hands_over for part in said if part.hands_over not in (None, "unanswered")]
    is_open = {question for question, _ in answers} - {
        each for each, answer in answers if answer.standing == "answered"
    }
    # An outsider's yes takes up no offer.
    is_left = any(
        part.offer or part.hands_over or part.outcome in ("empty", "unsure", "not-understood") for part in said
    )
    return next(iter(asked_for), "unanswered" if is_open or is_left else None)


def draft(brief: Brief, room: Room, answers: Answers, said: Sequence[Said] = ()) -> Draft:
    """The answers and all else that is said in one message, with their sources numbered throughout."""
    paragraphs = [] if brief.delegated else [_greeting(brief), *[say("privately")] * bool(room == "asker" and answers)]
    parts: list[Said] = []
    for question, answer in answers:
        if len(answers) + len([each for each in said if not each.offer]) > 1 or (room == "asker" and not brief.subject):
            parts.append(Said(text=say("you_asked", question=question), outcome=answer.standing))
        text = _nothing(brief) if answer.standing == "empty" else answer.text
        parts.append(Said(text=text, citations=tuple(answer.sources), outcome=answer.standing))
    found_nothing = bool(answers) and all(answer.outcome == "empty" for _, answer in answers)
    if found_nothing and not (brief.delegated or brief.from_outsider):
        parts.append(Said(text=_what_next(brief, said), outcome="empty"))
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
        outcome=_outcome([*parts, *(part for part in said if not (answers and part.offer))]),
        language=brief.language,
    )


def not_understood(brief: Brief, text: str) -> Said:
    more = say("what_else", master=brief.master)
    return Said(text=text if brief.delegated else f"{text}\n\n{more}", outcome="not-understood")


def _outcome(parts: Sequence[Said]) -> Outcome:
    outcomes: list[Outcome] = [part.outcome or ("asked" if part.offer else "answered") for part in parts]
    return min(outcomes, key=get_args(Outcome).index)


def introduction(brief: Brief) -> Draft:
    text = say("introduction")
    text += say("write_help")
    return Draft("everyone", f"{_greeting(brief)}\n\n{text}", language=brief.language)


def _greeting(brief: Brief) -> str:
    name = brief.asker_name.partition(",")[2].strip() or brief.asker_name  # some directories write "Lind, Bo"
    first = name.partition(" ")[0]
    return say("greeting", name=first) if re.fullmatch(r"[^\W\d_][\w'’-]*", first) else say("greeting_nameless")


def _nothing(brief: Brief) -> str:
    """The same words whether or not there is something that these readers may not see."""
    return say("nothing_for_everyone" if brief.others_read else "nothing_for_you")


def _what_next(brief: Brief, said: Sequence[Said]) -> str:
    may_be_bound = brief.follows_up or any(part.carries for part in said)
    elsewhere = say("one_client_a_thread") if may_be_bound else ""
    if brief.bound_to:
        elsewhere = say("thread_is_about", client=brief.bound_to)
    return say("try_other_words", elsewhere=elsewhere, master=brief.master)


def _renumbered(part: Said, before: int) -> str:
    """A number inside a quote is its writer's own."""

    def moved(found: re.Match[str]) -> str:
        is_mark = found[1] and 0 < int(found[1]) <= len(part.citations)
        return f"[{int(found[1]) + before}]" if is_mark else found[0]

    return re.sub(r"“[^“”]*”|\[(\d{1,3})\]", moved, part.text)
