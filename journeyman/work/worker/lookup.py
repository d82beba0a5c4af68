"""Makes questions for memory out of a message, and asks them through the gate."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from journeyman.graph.records.conversations import AskedQuestion, Outcome, Room
from journeyman.language.locale_files import any_of
from journeyman.language.passages import is_question
from journeyman.language.questions import (
    completed,
    leans_back,
    own_subject,
    parts_of,
    said_in,
    speaks_of_someone,
    standing_alone,
)
from journeyman.language.terms import as_written, terms
from journeyman.memory.results import Answer, Asked
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.messages import Brief
from journeyman.work.worker import tracing
from journeyman.work.worker.recognising import QUESTION, REMARK, Sentence

if TYPE_CHECKING:
    from journeyman.work.gate.interfaces.workers import WorkerGate

MOST_QUESTIONS, LONGEST_QUESTION = 3, 1000
MOST_CONTEXT, LONGEST_CONTEXT = 2, 200
"""Sentences beside a question that are searched for with it, and the characters of each."""

_ASIDE = re.compile(rf"((?:\S+ ){{3,}}?\S+?)(?: [-–—]|:) ({any_of('question')}.+\?)")
Answers = Sequence[tuple[str, Answer]]


def questions_in(brief: Brief, sentences: Sequence[Sentence]) -> list[Asked]:
    """Give each thing that is asked, with the subject and the statements beside it, which help to find its answer."""
    sentences = [part for each in sentences for part in _without_aside(each, brief)]
    asking = [each for each in sentences if each.label == QUESTION]
    # Beside a clear question, a sentence that only may be one is its background.
    asking = [each for each in asking if is_question(each.text)] or [each for each in asking if each.sure] or asking
    # "Which is it?" asks what the sentence before it has said.
    for at, sentence in enumerate(sentences):
        if at and sentence in asking and len(terms(sentence.text)) < 2 and sentences[at - 1] not in asking:
            asking[asking.index(sentence)] = sentence._replace(text=f"{sentences[at - 1].text} {sentence.text}")
    sentences = [each for each in sentences if not any(each.text in other.text for other in asking)]
    beside = [each.text for each in sentences if each.label in (REMARK, QUESTION)]
    beside = [each for each in beside if " " in each and len(each) <= LONGEST_CONTEXT][:MOST_CONTEXT]
    earlier = [each for each in said_in(brief.asked_before, brief.worker_name, brief.asker_name) if is_question(each)]
    subject, before, found = "" if brief.asked_before else own_subject(brief.subject), earlier[-1:], []
    for sentence in asking:
        for number, part in enumerate(parts_of(sentence.text[:LONGEST_QUESTION])):
            leans = bool(before) and (number > 0 or leans_back(part))
            whole = completed(part, before[0]) if leans else part
            # Once a name in it has been replaced, the earlier question would only mislead.
            context = before if leans and whole.split()[:2] != before[0].split()[:2] else []
            found.append(
                Asked(whole, "" if subject == sentence.text else subject, (*beside, *context), follows_up=leans)
            )
            before = [whole]
    return [each._replace(one_of_several=len(found) > 1) for each in found[:MOST_QUESTIONS]]


def as_fared(questions: Sequence[Asked], answers: Answers, otherwise: Outcome) -> list[AskedQuestion]:
    """Give each question in words that stand alone, with its best answer's outcome, or else the whole reply's."""
    found = []
    for asked in questions:
        outcomes = [answer.standing for question, answer in answers if question == asked.question]
        around = " ".join(each if each[-1] in ".!?" else f"{each}." for each in (asked.subject, *asked.beside) if each)
        outcome = min(outcomes, key=get_args(Outcome).index, default="empty" if answers else otherwise)
        found.append(AskedQuestion(text=standing_alone(asked.question, around)[-LONGEST_QUESTION:], outcome=outcome))
    return found


def _without_aside(sentence: Sentence, brief: Brief) -> list[Sentence]:
    """Part a question from a remark that leads up to it, as in "I am off to Oslo - who has the van?"."""
    found = _ASIDE.fullmatch(sentence.text) if sentence.label == QUESTION else None
    if not found or as_written(brief.places, found[1]) or leans_back(found[2]):
        return [sentence]
    return [Sentence(found[1], REMARK), sentence._replace(text=found[2])]


class Lookup:
    def __init__(self, credential: ActorCredential, gate: "WorkerGate") -> None:
        self._credential = credential
        self._gate = gate

    async def ask_all(
        self, brief: Brief, room: Room, questions: Sequence[Asked], client: str | None
    ) -> tuple[Answers, str | None]:
        """Ask each question. The first answer from a client's material keeps the rest to that client."""
        answers: list[tuple[str, Answer]] = []
        for asked in questions:
            about = client or (brief.about_client if asked.follows_up else None)
            # In "Who makes them, and what do they charge?", the second part means nothing without the first answer.
            if answers and answers[-1][1].outcome == "empty" and asked.follows_up and speaks_of_someone(asked.question):
                continue
            answer = await self._ask(brief, room, asked, about)
            if answer.sources and answer.clients:
                client = answer.clients[0].id
            answers.append((asked.question, answer))
        return answers, client

    async def _ask(self, brief: Brief, room: Room, asked: Asked, client: str | None) -> Answer:
        gate, credential, asked = self._gate, self._credential, asked._replace(language=brief.language)
        with tracing.step("search", asked=asked.question, private=room == "asker") as noted:
            answer = await retry_until_available(
                lambda: gate.ask_for_request(credential.bearer, brief.lease, room, asked, client)
            )
            noted |= {"verdict": answer.standing, "sources": [each.id for each in answer.sources]}
        return answer
