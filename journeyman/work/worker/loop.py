"""Runs a worker: it takes requests from the gate, and hands back drafts."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from journeyman.graph.records.traces import TraceStep
from journeyman.memory.metering import MeteredChat
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.outcomes import Refused
from journeyman.retry import retry_until_available
from journeyman.work.messages import Brief, Draft
from journeyman.work.worker.ability_client import PutAside
from journeyman.work.worker.drafting import Drafter
from journeyman.work.worker.recognising import (
    Classifying,
)
from journeyman.work.worker.tracing import traced

if TYPE_CHECKING:  # a worker's process stays small by not loading the gate's own code
    from journeyman.work.gate.interfaces.workers import WorkerGate


log = logging.getLogger(__name__)


class WorkerLoop:
    def __init__(
        self, credential: ActorCredential, gate: "WorkerGate", models: Classifying, chat: MeteredChat | None = None
    ) -> None:
        self._credential = credential
        self._gate = gate
        self._giving_way = False
        self.draft = Drafter(credential, gate, models, chat).draft

    def give_way(self) -> None:
        """Another worker needs this one's place, so the request in hand is its last for now."""
        self._giving_way = True

    async def run(self, idle: float) -> None:
        """Returns once there has been nothing to do for `idle` seconds."""
        while brief := await self._credential.wait_for_work(self._gate.claim_request, idle):
            try:
                with traced() as trace:
                    drafts = await self.draft(brief)
                await self.hand_in(brief, drafts, trace)
            except PutAside:
                log.info("Request %s waits for someone else.", brief.lease.work)
            except Refused as refusal:
                if refusal.rule != "stale-lease":
                    raise
                log.info("Request %s was finished or claimed again.", brief.lease.work)
            if self._giving_way:
                return

    async def hand_in(self, brief: Brief, drafts: list[Draft], trace: Sequence[TraceStep] = ()) -> None:
        if refusal := await retry_until_available(
            lambda: self._gate.submit(self._credential.bearer, brief.lease, drafts, trace)
        ):
            log.info("Request %s will be drafted again (%s).", brief.lease.work, refusal.rule)
