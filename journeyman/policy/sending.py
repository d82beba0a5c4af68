"""Whether a worker's message may go out. Asked when it is drafted, and again for each permit."""

from dataclasses import dataclass

from journeyman.outcomes import Refused
from journeyman.policy.seeing import Material, Reader, all_may_see
from journeyman.policy.tool_use import may_hear_tools


@dataclass(frozen=True)
class Send:
    worker: Reader
    worker_state: str
    recipients: tuple[Reader, ...]
    materials: tuple[Material | None, ...]
    """None stands for a source that no longer exists."""
    names_clients: frozenset[str]
    bound_to: str | None
    carries: frozenset[str] = frozenset()
    """Clients whose words it holds without citing a source."""
    tool_places: tuple[tuple[str, ...], ...] = ()
    opens_thread: bool = False
    """The worker writes first, so no recipient has seen what the thread is about."""
    for_colleagues: bool = False

    @property
    def clients(self) -> frozenset[str]:
        return (
            frozenset(client for material in self.materials if material for client in material.clients) | self.carries
        )


def worker_is_active(send: Send) -> Refused | None:
    """Nothing leaves a worker that is paused, stopped or retired."""
    if send.worker_state == "active":
        return None
    return Refused("kill-switch", f"The worker is {send.worker_state}.", "Ask its master to resume it.")


def one_client_a_thread(send: Send) -> Refused | None:
    """A message carries the material of one client at most: its conversation's."""
    if len(send.clients | {send.bound_to} - {None}) <= 1:
        return None
    return Refused("client-wall", "This would put two clients in one thread.", "Start a thread for each client.")


def everyone_may_see(send: Send) -> Refused | None:
    """The worker and every recipient may see every source, and know of every client that is named."""
    readers = (send.worker, *send.recipients)
    sees_sources = all(material and all_may_see(readers, material) for material in send.materials)
    sees_results = may_hear_tools(readers, send.tool_places)
    if sees_sources and sees_results and all(send.names_clients | send.carries <= reader.clients for reader in readers):
        return None
    return Refused("everyone-may-see", "Not every recipient may see what this was made from.", "Draft it again.")


def opens_inside_the_wall(send: Send) -> Refused | None:
    """A worker begins a client's thread only with those who are assigned to that client."""
    if not send.opens_thread or all(send.bound_to in {None, *reader.clients} for reader in send.recipients):
        return None
    return Refused("everyone-may-see", "Not every recipient may see what this is about.", "Draft it again.")


def stays_among_colleagues(send: Send) -> Refused | None:
    """Words that were meant for a colleague don't follow someone who has left the org."""
    if not send.for_colleagues or all(reader.is_colleague for reader in send.recipients):
        return None
    return Refused("colleagues-only", "Its recipient is no longer in the org.", "Write to someone else.")


SENDING = (worker_is_active, one_client_a_thread, everyone_may_see, opens_inside_the_wall, stays_among_colleagues)
