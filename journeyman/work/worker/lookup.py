"""A worker's side of asking memory: what it sends with a question, and what it tries when nothing is found."""

from typing import TYPE_CHECKING

from journeyman.graph.records.conversations import Room
from journeyman.language.questions import context_of, core_of, leans_back, questions_in
from journeyman.language.sentence_kinds import is_sought
from journeyman.memory.answering.phrasing import phrased
from journeyman.memory.metering import MeteredChat
from journeyman.memory.results import Answer, Asked
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.messages import Brief
from journeyman.work.worker import reply_text
from journeyman.work.worker.reply_text import Answers
from journeyman.work.worker.understanding import understand

if TYPE_CHECKING:
    from journeyman.work.gate.interfaces.workers import WorkerGate


class Lookup:
    def __init__(self, card: ActorCredential, gate: "WorkerGate", chat: MeteredChat | None) -> None:
        self._card = card
        self._gate = gate
        self._chat = chat

    async def ask_all(
        self, brief: Brief, room: Room, questions: list[str], client: str | None, phrase: bool = True
    ) -> tuple[Answers, str | None]:
        """The first answer from a client's material keeps the rest to that client."""
        answers = []
        for question in questions:
            asked = _asked(brief, question, alone=len(questions) == 1)
            answer = await self._ask(brief, room, asked, client, phrase)
            if answer.outcome == "answered" and answer.clients:
                client = answer.clients[0].id
            answers.append((question, answer))
        return answers, client

    async def _ask(self, brief: Brief, room: Room, asked: Asked, client: str | None, phrase: bool) -> Answer:
        question = asked.question
        if brief.asked_before and leans_back(question):
            before = questions_in("", brief.asked_before, brief.worker_name, brief.asker_name)[-1:]
            asked, client = asked._replace(question=" ".join([*before, question])), client or brief.about_client
        answer = await self._look_up(brief, room, asked, client, phrase)
        # With others reading, the room would get a loose answer while the asker gets the exact one.
        may_loosen = answer.outcome == "empty" and asked.question == question and not brief.others_read
        if may_loosen and (core := core_of(question)):
            loose = await self._look_up(brief, room, Asked(core), client, phrase)
            # The words that were left out may have named another client.
            if loose.outcome == "answered" and not loose.clients:
                return loose.model_copy(update={"text": reply_text.loosely(core, loose.text)})
        return answer

    async def _look_up(self, brief: Brief, room: Room, asked: Asked, client: str | None, phrase: bool) -> Answer:
        gate, lease = self._gate, brief.lease
        answer = await retry_until_available(
            lambda: gate.ask_for_request(self._card.bearer, lease, room, asked, client)
        )
        return await phrased(self._chat if phrase else None, asked.question, answer)


def _asked(brief: Brief, question: str, *, alone: bool) -> Asked:
    subject = "" if brief.asked_before else brief.subject  # then it is an earlier question's
    rest = understand(brief.text, brief.worker_name, brief.asker_name).rest
    asked = Asked(question, *context_of(question, subject, rest, brief.worker_name, brief.asker_name))
    return asked._replace(nearly=alone and brief.one_to_one and is_sought(question))
