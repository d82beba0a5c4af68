"""A worker's tool loop. After a restart or a wait it runs again from the top, and the gate's record answers it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import TypeAdapter
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters

from journeyman.graph.records.conversations import Call, Citation
from journeyman.memory.metering import MeteredChat
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.abilities.reading import Open, Search
from journeyman.work.ability import Said, ability_for, every_ability
from journeyman.work.messages import AgentSetup, Brief
from journeyman.work.worker import tracing
from journeyman.work.worker.ability_client import AbilityClient
from journeyman.work.worker.agent import RULES, AgentRun, as_data, in_words, spec_of
from journeyman.work.worker.citation_checks import ShownToModel
from journeyman.work.worker.lookup import questions_in
from journeyman.work.worker.recognising import Sentence

if TYPE_CHECKING:
    from journeyman.work.gate.interfaces.workers import WorkerGate

TOLD = "The asker will be told the outcome in other words than yours, or asked to confirm it. Say nothing about it."
_RESPONSE = TypeAdapter(ModelResponse)


class ToolLoop:
    """One run of the loop for one request."""

    def __init__(
        self, credential: ActorCredential, gate: "WorkerGate", chat: MeteredChat, brief: Brief, setup: AgentSetup
    ) -> None:
        self._credential = credential
        self._gate = gate
        self._chat = chat
        self._brief = brief
        self._setup = setup
        self._abilities = AbilityClient(credential, gate)
        given = [setup.purpose, setup.instructions, setup.subject, brief.text, brief.asker_name, brief.master]
        given += [brief.worker_name.title(), in_words(brief.written), *brief.places]
        self._run = AgentRun(self._respond, ShownToModel("\n".join(given), brief.language), chat.longest_prompt)
        self._steps = 0
        self.verified: list[Citation] = []
        """The verified answers to the message's questions, which the reply must give."""
        self.for_the_asker: list[Said] = []
        """What abilities said of the asker's own affairs. The model never sees it, so it can't tell the room."""

    @property
    def called_a_tool(self) -> bool:
        return self._run.called_a_tool

    async def run(self, sentences: Sequence[Sentence]) -> Said:
        """Return the model's reply. It raises a `ModelFailure`, or `Refused` where the model may not go on."""
        brief, setup = self._brief, self._setup
        standing = f"Your master's standing instructions:\n{setup.instructions}" if setup.instructions else ""
        system = f"You are {brief.worker_name}, an AI colleague. Your purpose: {setup.purpose}\n\n{RULES}\n\n{standing}"
        sender = "a colleague" if brief.may_instruct else "someone outside the company"
        message = {
            "written": in_words(brief.written),
            "from": f"{brief.asker_name} ({sender})".strip(),
            "read_by": "the sender, and others on the message" if brief.others_read else "the sender alone",
            "your_master": brief.master,
            "subject": setup.subject,
            "message": brief.text.strip() or setup.subject,
            "attachments": str(setup.attachments or ""),
        }
        tools = [
            *((spec_of(name), self._use_ability) for name in setup.abilities),
            *((each, self._use_outside_tool) for each in setup.outside),
        ]
        message |= await self._background(sentences)
        return await self._run.run(system.strip(), message, tools, is_a_question="?" in message["message"])

    async def _background(self, sentences: Sequence[Sentence]) -> dict[str, str]:
        """Fetch the thread and a first search. Before a likely act nothing is, since an act then needs a yes."""
        brief, found = self._brief, {}
        if any(kind.effect == "acts" for each in sentences if (kind := every_ability().get(each.label))):
            return {}
        asked = questions_in(brief, sentences)
        if brief.follows_up and (asked or not self._setup.outside):
            thread = await self._abilities.use_for_model(brief, Open(item="thread").call())
            found["thread_so_far"] = self._run.read(thread)
        for number, each in enumerate(asked):
            query = "\n\n".join(filter(None, [each.subject, *each.beside, each.question]))[-1000:]
            passages = await self._abilities.use_for_model(brief, Search(query=query).call())
            self.verified += [source for source in (passages.citations if passages else ()) if source.verified]
            found["passages" + f"_{number + 1}" * bool(number)] = self._run.read(passages, is_result=False)
        return found

    async def _respond(self, messages: list[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        self._steps += 1
        gate, credential, prompt = self._gate, self._credential, _written_out(messages, parameters)
        step = (self._brief.lease, self._steps, hashlib.sha256(prompt.encode()).hexdigest())
        with tracing.step("model", self._chat.name) as noted:
            kept, client = await retry_until_available(lambda: gate.recall_step(credential.bearer, *step))
            if kept:
                response = _RESPONSE.validate_json(kept)
            else:  # its cost is kept with it, so that the trace is whole after a restart
                reply = await self._chat.respond(messages, parameters, client)
                response = replace(reply.response, metadata=tracing.usage_of(reply))
                await retry_until_available(
                    lambda: gate.record_step(credential.bearer, *step, _RESPONSE.dump_json(response).decode())
                )
            noted |= response.metadata or {}
        return response

    async def _use_ability(self, call: Call) -> str:
        ability = ability_for(call)
        if ability.effect != "acts" and not ability.private:
            said = await self._abilities.use_for_model(self._brief, call)
            return as_data(self._run.read(said, is_result=not isinstance(ability, Search)))
        said = await self._abilities.use(self._brief, "everyone", call, by_model=True)
        if said and said not in self.for_the_asker:
            self.for_the_asker.append(said)
        return TOLD if said else as_data(self._run.read(None))

    async def _use_outside_tool(self, call: Call) -> str:
        return as_data(self._run.read(await self._abilities.call_tool(self._brief, call)))


def _written_out(messages: list[ModelMessage], parameters: ModelRequestParameters) -> str:
    """All that the model is sent, without the times and IDs that differ from run to run."""
    said = [
        [getattr(part, key, None) for key in ("tool_name", "args", "content")] for m in messages for part in m.parts
    ]
    tools = [(each.name, each.description, each.parameters_json_schema) for each in parameters.function_tools]
    return json.dumps([said, tools], sort_keys=True, default=str)
