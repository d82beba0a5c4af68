"""What the gate's interfaces have in common."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from journeyman.graph.store import Store
from journeyman.inference.tokens import Tokens
from journeyman.org.audit.audit_batch import AuditBatch
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.chat_models.local_only import Contents
from journeyman.policy.verdict import enforce
from journeyman.settings import ChatModel
from journeyman.work.gate import model_calls
from journeyman.work.gate.wakeups import Wakeups

if TYPE_CHECKING:
    from journeyman.memory.service import MemoryService
    from journeyman.work.gate.spans import SpanExporter


@dataclass(frozen=True)
class Shared:
    """All that one gate holds. Its interfaces keep no state of their own."""

    credential: ActorCredential
    store: Store
    memory: "MemoryService"
    audit: AuditBatch
    wakeups: Wakeups
    per_minute: int
    model: ChatModel | None
    public_url: str
    spans: "SpanExporter | None"


class Interface:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._wakeups = shared.wakeups

    def _session(self, bearer: Bearer) -> Session:
        return Session(self._shared.store, bearer)


class ModelCallers(Interface):
    """An interface whose callers may use the chat model. The gate reserves and settles each call's cost."""

    async def reserve_call(
        self,
        bearer: Bearer,
        call: str,
        client: str | None,
        most: Tokens,
        model: str | None = None,
        contents: Contents = Contents(),  # noqa: B008  it can't be changed
    ) -> None:
        """`model` is the ID of one of the caller's models. Left out, it is the first."""
        session, server = self._session(bearer), self._shared.model
        enforce(await session.write(model_calls.reserve, server, call, client, most, model, contents))

    async def settle_call(
        self, bearer: Bearer, call: str, used: Tokens | None, model: str | None = None, cause: str = ""
    ) -> int:
        return await self._session(bearer).write(model_calls.settle, self._shared.model, call, used, model, cause)
