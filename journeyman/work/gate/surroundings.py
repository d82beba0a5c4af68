"""Gives a worker the texts around a colleague's request, and the names that they may mention."""

import re

from journeyman.graph.records.conversations import QUOTED
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.org import Person
from journeyman.graph.store import Transaction
from journeyman.language.locale_files import folded
from journeyman.mailbox.conversations import conversations
from journeyman.memory.sessions import actions
from journeyman.org.people import directory
from journeyman.policy.authority import Caller
from journeyman.work.gate import ability_calls, thread_history
from journeyman.work.messages import Surroundings, Text


def of_request(tx: Transaction, caller: Caller, lease: Lease) -> Surroundings:
    """Gather what everyone on the message has seen. For an outsider's message, that is nothing."""
    turn = ability_calls.turn_for(tx, caller, lease, alone=False)
    request = turn.request
    if not turn.is_from_a_colleague:
        return Surroundings([], [], [])
    texts = [Text("message", request.text, turn.written, turn.asker.name)]
    texts += [Text("quoted" if e.name == QUOTED else "attachment", e.text, turn.written) for e in request.enclosed]
    if turn.may_hear(conversations.client_of(tx, turn.conversation)):
        texts += [
            Text("thread", each.text, each.time.astimezone(turn.zone), each.author, min(each.sources, default=None))
            for each in thread_history.turns(tx, request, turn.known, in_full=False)
            if not each.by_worker
        ]
    words = set(_words(" ".join([request.subject, *(f"{each.author} {each.words}" for each in texts)])))
    people = [each for each in tx.find(Person, left=None) if words & {*_words(each.name), *_words(each.email)[:1]}]
    others = [email for email in request.copied if not isinstance(directory.holder_of(tx, email), Person)]
    names = [name for each in people for name in (each.name, each.email)]
    own = actions.seen(
        ability_calls.turn_for(tx, caller, lease, alone=True).known, actions.concerning(tx, turn.asker.id)
    )
    return Surroundings([*names, *others, *map(directory.name_from, others)], texts, [each.now.title for each in own])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))
