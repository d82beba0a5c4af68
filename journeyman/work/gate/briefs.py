"""Tells a worker what it may know of a request that it has claimed."""

from journeyman.graph.records.conversations import Call, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Person, Place
from journeyman.graph.store import OneOf, Transaction
from journeyman.language.locale_files import ENGLISH
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.feedback import answer_notices
from journeyman.mailbox.hand_overs import hand_overs
from journeyman.mailbox.inbound import overhearing
from journeyman.memory.results import ClientName
from journeyman.memory.sessions import actions
from journeyman.org.people import directory
from journeyman.org.roles import calling, roles
from journeyman.org.workers import leases, worker_state
from journeyman.policy.seeing import Audience
from journeyman.work.ability import abilities_of
from journeyman.work.gate import handing_over, thread_history
from journeyman.work.messages import Brief, ClientChoice
from journeyman.work.turn import Turn


def brief_for(turn: Turn, *, carries_on: bool, offer: Call | None) -> Brief:
    tx, worker, request, audience = turn.tx, turn.worker, turn.request, turn.audience
    among_colleagues = all(reader.is_colleague for reader in audience.readers)
    client = audience.bound_to if among_colleagues and audience.bound_to in audience.clients else None
    asker, master = directory.holder_of(tx, request.sender), worker_state.answering_for(tx, worker)
    name = asker.name if isinstance(asker, Person) else request.sender_name if request.verified else ""
    from_outsider = hand_overs.is_outsiders(tx, request)
    handed_over = (hand_overs.keeping_out if from_outsider else hand_overs.concerning)(tx, request)
    abilities = abilities_of(roles.of(tx, worker))
    return Brief(
        lease=leases.lease_on(request),
        worker_name=worker.name,
        master=f"{master.name} ({master.email})",
        asker_name="" if request.job and request.copied else name,
        subject=request.subject,
        text=request.text,
        may_instruct=request.may_instruct,
        follows_up=among_colleagues and bool(request.parents),
        introduced=request.subject.lower().startswith("re:")
        or bool((request.venue or request.parents) and conversations.last_word(tx, request)),
        others_read=bool(request.copied) and not (request.parent or request.job),
        bound_to=tx.need(Place, client).name if client else None,
        open_choice=_open_choice(tx, request, audience),
        asked_before=next((each.text for each in thread_history.asked(tx, request) if "?" in each.text), ""),
        about_client=conversations.client_of(tx, turn.conversation),
        delegated=request.parent is not None,
        written=turn.written,
        places=[place.name for place in turn.shared_places],
        carries_on=carries_on,
        offer=offer,
        awaits_the_answer=_awaits_the_answer(tx, request, offer),
        language=_language(tx, request),
        has_actions=turn.is_from_a_colleague and not request.dry_run and bool(actions.concerning(tx, turn.asker.id)),
        time_set=job.due.astimezone(turn.zone) if (job := turn.job_confirmed) and job.due else None,
        overheard=request.overheard,
        in_tracked_thread=request.overheard and bool(overhearing.tracker_of(tx, request)),
        may_be_about_else=carries_on and bool(request.venue) and not request.job,
        takes_tasks=calling.names_someone(tx, worker, "task") and (abilities is None or "raise_task" in abilities),
        abilities=abilities,
        from_outsider=from_outsider,
        handed_over=handed_over is not None and not (request.job or request.parent),
        outsider_reads=handing_over.outsider_reads(tx, request),
    )


def _awaits_the_answer(tx: Transaction, request: Request, offer: Call | None) -> bool:
    is_asked_for = offer is not None and offer.ability in ("show_master", "set_answer")
    return is_asked_for or answer_notices.replied_to(tx, request) is not None


def _language(tx: Transaction, request: Request) -> str:
    """A job's run keeps the language that it was asked in, unless it passes a question on in English."""
    earlier = tx.get(Job, request.job) if request.job else conversations.last_word(tx, request)
    keeps = request.ref or not isinstance(earlier, Job) or earlier.is_errand
    return earlier.language if earlier and keeps else ENGLISH


def _open_choice(tx: Transaction, request: Request, audience: Audience) -> ClientChoice | None:
    """Return the choice that the worker last offered here, if it asked "which client?" of all who are reading now."""
    last = conversations.last_word(tx, request)
    if not (last and last.names_clients and {request.sender, *request.copied} <= set(last.recipients)):
        return None
    places = tx.find(Place, client=OneOf(audience.clients & set(last.names_clients)))
    return ClientChoice(last.question, [ClientName(id=place.client or "", name=place.name) for place in places])
