"""A worker's side of using an ability. A refusal becomes words for the asker."""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from journeyman.graph.records.conversations import Call, Room
from journeyman.language.messages import translated
from journeyman.language.passages import is_question
from journeyman.language.questions import doesnt_know, own_words, yes_or_no
from journeyman.language.recurrence import Schedule
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.outcomes import Refused
from journeyman.retry import retry_until_available
from journeyman.work.ability import Said, ability_for
from journeyman.work.messages import AbilityUse, Brief, FollowUp
from journeyman.work.worker import tracing

if TYPE_CHECKING:
    from journeyman.work.gate.interfaces.workers import WorkerGate

NOT_THE_ASKERS_CONCERN = ("stale-lease", "credential", "kill-switch")


class PutAside(Exception):
    """The request waits for another worker or for a person, and will be claimed again."""


class AbilityClient:
    def __init__(self, credential: ActorCredential, gate: "WorkerGate") -> None:
        self._credential = credential
        self._gate = gate

    async def use(
        self, brief: Brief, room: Room, call: Call, by_model: bool = False, client: str | None = None
    ) -> Said | None:
        return await _worded(self._use(brief, AbilityUse(call, room, by_model, client)))

    async def use_for_model(self, brief: Brief, call: Call) -> Said | None:
        """Use an ability for the chat model. A refusal is raised, for the model to read."""
        return await self._use(brief, AbilityUse(call, by_model=True))

    async def call_tool(self, brief: Brief, call: Call) -> Said | None:
        with tracing.step("tool", call.ability, _arguments(call)):
            return await _outcome(lambda: self._gate.call_tool(self._credential.bearer, brief.lease, call))

    async def follow_up(self, brief: Brief) -> Said | None:
        """Carry on the job or the offer that a message belongs to."""
        return await _worded(self._follow_up(brief))

    async def _use(self, brief: Brief, usage: AbilityUse) -> Said | None:
        # Until it has turned out to be for everyone, it counts as the asker's own affair.
        with tracing.step("ability", usage.call.ability, _arguments(usage.call), private=True) as noted:
            # The gate refuses an outsider's act, and that comes before any fault in its wording.
            timed = usage._replace(
                time_meant=_time_in(brief, usage.call) if brief.may_instruct else None, language=brief.language
            )
            said = await _outcome(lambda: self._gate.use(self._credential.bearer, brief.lease, timed))
            if said:
                noted |= {"verdict": said.outcome or "done", "sources": said.sources}
                noted["private"] = said.private or usage.room == "asker"
            else:
                noted["verdict"] = "empty"
        return said

    async def _follow_up(self, brief: Brief) -> Said | None:
        if brief.carries_on:
            words = own_words(brief.text, brief.worker_name, brief.asker_name)
            message = FollowUp(answer="" if is_question(words) else words, knows=not doesnt_know(words))
        elif brief.offer and yes_or_no(brief.text, brief.worker_name):
            message = FollowUp(agrees=True, time_meant=_time_in(brief, brief.offer))
        else:
            message = FollowUp()
        message = message._replace(language=brief.language)
        return await _outcome(lambda: self._gate.follow_up(self._credential.bearer, brief.lease, message))


def as_words(refusal: Refused) -> Said:
    """Turn a refusal into words for the asker, or raise it again if it is none of their concern."""
    if refusal.rule in NOT_THE_ASKERS_CONCERN:
        raise refusal
    refusal = Refused(refusal.rule, translated(refusal.message), translated(refusal.instead))
    return Said(text=refusal.without_commands, private=True, outcome="asked", hands_over="unanswered")


def _arguments(call: Call) -> str:
    given = {name: value for name, value in call.arguments.items() if value}
    return json.dumps(given, ensure_ascii=False) if given else ""


def _time_in(brief: Brief, call: Call) -> Schedule | None:
    return ability_for(call).time_meant(brief.written)


async def _worded(attempt: Awaitable[Said | None]) -> Said | None:
    try:
        return await attempt
    except Refused as refusal:
        return as_words(refusal)


async def _outcome(attempt: Callable[[], Awaitable[Said | None]]) -> Said | None:
    said = await retry_until_available(attempt)
    if said and said.pending:
        raise PutAside
    return said
