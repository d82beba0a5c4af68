"""Errands, in which a worker writes to someone for its asker. Each is a small job, with its recipient as audience."""

from collections.abc import Collection, Iterable
from typing import Any

from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Request, Venue
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.memory import DERIVED_FROM
from journeyman.graph.records.org import Person
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.graph.store import Link
from journeyman.language.messages import reply_language, say
from journeyman.mailbox.conversations import conversations, named_clients
from journeyman.mailbox.jobs import job_reports, jobs
from journeyman.org.access import materials
from journeyman.org.access.readers import readers_at
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.policy.tool_use import may_hear_tools
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn


def clients_of(turn: Turn, *texts: str, enclosed: bool = False) -> set[str]:
    """Return all clients that words for someone else may belong to. `enclosed` counts what came with the request."""
    clients = turn.clients_behind(*texts) | named_clients.in_thread(turn.tx, turn.origin)
    clients |= named_clients.in_enclosed(turn.tx, turn.origin) if enclosed else set()
    if len(clients & turn.audience.clients) > 1:
        raise Refused("client-wall", say("two_clients"), say("thread_for_each"))
    return clients


def reaches(turn: Turn, email: str, clients: set[str]) -> bool:
    """Tell whether words of these clients, and all that a model has read for them, may go to this address."""
    readers, request = readers_at(turn.tx, [email]), turn.request
    return (
        bool(turn.worker.mailbox or _chat_with(turn, email))
        and len(clients) <= 1
        and all(clients <= reader.clients for reader in (*readers, *turn.audience.readers))
        and all(materials.sees_all(turn.tx, reader, request.read) for reader in readers)
        and may_hear_tools(readers, request.tool_places)
    )


def client_for(turn: Turn, recipients: dict[str, str], *texts: str) -> str | None:
    """Return the client of words that are to reach all these recipients, or refuse to write to any of them."""
    clients = clients_of(turn, *texts)
    if walled := [name for email, name in recipients.items() if not reaches(turn, email, clients)]:
        raise Refused("cannot-write", say("cannot_write_to", name=joined(walled)), say("nothing_sent"))
    return min(clients, default=None)


def send(
    turn: Turn,
    errand: Ability,
    email: str,
    subject: str,
    client: str | None,
    *,
    made_of: Request | Job | Collection[str],
    like: Request | None = None,
    by_mail: bool = False,
    **more: Any,
) -> Job:
    """Have `errand.when_due` write to someone, once. It goes by the same channel as `like`, where it can.

    `made_of` is the request or job whose words it passes on, or else the sources that it tells of.
    """
    tx, request, call = turn.tx, turn.request, errand.call()
    basis = made_of.read if isinstance(made_of, Request) else made_of.basis if isinstance(made_of, Job) else made_of
    if sent := tx.get(Job, id := stable_id("jb", request.id, call.model_dump(), email, sorted(basis))):
        return sent
    in_chat = not by_mail and ((like or request).venue or not turn.worker.mailbox)
    if chat := _chat_with(turn, email) if in_chat else None:
        thread = conversations.carry_on(tx, conversations.in_chat(tx, chat.id), client)
    else:
        conversations.bind(tx, thread := conversations.start(tx, subject), client)
    conversations.enter(tx, thread, turn.worker, [email])
    job = Job(
        id=id,
        worker=turn.worker.id,
        asker=turn.asker.id,
        request=request.id,
        call=call,
        title=say("title_errand", name=name_at(turn, email)),
        client=client,
        basis=tuple(basis),
        tool_places=made_of.tool_places if isinstance(made_of, Request | Job) else (),
        state="running",
        due=None,
        listens_in=thread.id if more.get("awaits") else None,
        is_errand=True,
        language=reply_language.get(),
        **more,
    )
    job = job_reports.change(tx, job, turn.asker.id, request.id)
    tx.link(Link(id, DERIVED_FROM, source) for source in turn.known.sources(basis))
    venue = Venue(connector=chat.bot, chat=chat.id, aside=chat.id) if chat else None
    jobs.write_to(tx, job, email, subject, thread, venue)
    return job


def delivered(turn: Turn, job: Job, text: str, **more: Any) -> Said | None:
    """Give an errand's message. If its recipient may no longer hear it, the errand fails, and its asker is told."""
    has_left = turn.request.for_colleagues and not all(reader.is_colleague for reader in turn.audience.readers)
    if has_left or not turn.may_hear(job.client, job.basis, job.tool_places):
        job_reports.fail(turn.tx, job, "It can no longer go to its recipient.")
        return None
    if not job.awaits:
        turn.finish(job)
    return Said(text=text, basis=job.basis, carries=job.client, tool_places=job.tool_places, **more)


def name_at(turn: Turn, email: str) -> str:
    holder = directory.holder_of(turn.tx, email)
    return holder.name if isinstance(holder, Person) else email


def joined(names: Iterable[str]) -> str:
    *others, last = names
    return say("and").join(filter(None, [", ".join(others), last]))


def _chat_with(turn: Turn, email: str) -> Chat | None:
    """Find a colleague's own chat with the worker. They have one once they have its app."""
    holder = directory.holder_of(turn.tx, email)
    bots = [bot.id for bot in turn.tx.find(TeamsBot, worker=turn.worker.id)]
    return next((chat for chat in turn.tx.find(Chat, person=holder.id) if chat.bot in bots), None) if holder else None
