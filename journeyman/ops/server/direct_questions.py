"""Has a chat model answer a question that a person asks over HTTP, MCP or the console."""

from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters

from journeyman import clock
from journeyman.graph.records.conversations import Call
from journeyman.inference.chat_failures import ModelFailure
from journeyman.language.detection import known_language_of
from journeyman.memory.metering import MeteredChat
from journeyman.memory.results import Answer, ClientName, Wanted
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused
from journeyman.work.abilities.reading import Search
from journeyman.work.ability import Said, ability_for
from journeyman.work.gate.interfaces.people import PeopleGate
from journeyman.work.worker import tracing
from journeyman.work.worker.agent import RULES, AgentRun, as_data, in_words, spec_of
from journeyman.work.worker.citation_checks import ShownToModel, agrees


class DirectQuestion:
    def __init__(self, gate: PeopleGate, chat: MeteredChat, bearer: Bearer, question: str, client: str | None) -> None:
        self._gate = gate
        self._chat = chat
        self._bearer = bearer
        self._question = question
        self._client = client
        self._read: ClientName | None = None
        self._now = in_words(clock.now())
        self._shown = ShownToModel(f"{question}\n{self._now}", known_language_of(question))
        self._run = AgentRun(self._respond, self._shown, chat.longest_prompt)

    async def answer(self, quoted: Answer) -> Answer:
        """Return the model's answer, or the `quoted` one where the model is refused, fails or fails the checks."""
        message = {"written": self._now, "message": self._question}
        message["passages"] = await self._passages(Wanted(query=self._question[:1000]))
        system = f"You answer a colleague's question from the company's memory.\n\n{RULES}"
        try:
            reply = await self._run.run(system, message, [(spec_of(Search.name()), self._search)], is_a_question=True)
        except ModelFailure:  # it is in the log
            return quoted
        except Refused as refusal:
            if refusal.rule == "credential":
                raise
            return quoted
        language = known_language_of(self._question)
        if not (reply.text and (self._run.called_a_tool or agrees(reply, quoted, self._question, language))):
            return quoted
        is_sure, sources = reply.outcome == "answered", list(reply.citations)
        return Answer(
            outcome="answered" if is_sure else "empty",
            text=reply.text,
            sources=sources,
            clients=[self._read] if self._read and sources else [],
            unsure=bool(sources) and not is_sure,
        )

    async def _search(self, call: Call) -> str:
        return as_data(await self._passages(Wanted(**dict(ability_for(call)))))

    async def _passages(self, wanted: Wanted) -> str:
        """Search. Once a client's material has been read, later searches keep to that client."""
        with tracing.step("ability", Search.name(), wanted.model_dump_json(exclude_defaults=True)) as noted:
            found = await self._gate.gather(self._bearer, wanted, self._read.id if self._read else self._client)
            noted["sources"] = [each.id for each in found.sources]
        self._read = self._read or found.client
        return self._run.read(Said(text=found.text, citations=tuple(found.sources)), is_result=False)

    async def _respond(self, messages: list[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        client = self._read.id if self._read else None
        with tracing.step("model", self._chat.name) as noted:
            reply = await self._chat.respond(messages, parameters, client, self._shown.sources)
            noted |= tracing.usage_of(reply)
        return reply.response
