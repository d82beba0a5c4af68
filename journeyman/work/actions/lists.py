"""Picks the actions for a list or a report, and writes each as a line."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from journeyman.graph.records.org import Person, Place
from journeyman.graph.store import Transaction
from journeyman.language.messages import day, say, weekday
from journeyman.language.terms import terms
from journeyman.memory.knowledge.knowledge import Knowledge, Standing
from journeyman.memory.sessions import actions
from journeyman.memory.sessions.actions import Action
from journeyman.work.turn import Turn

KINDS = Path(__file__).parent / "examples/lists"


def in_places(turn: Turn, places: Sequence[Place]) -> list[Action]:
    """List the actions of some places of one client, as far as the audience may see them."""
    known = Knowledge.of(turn.tx, turn.kept_to(places[0].client))
    return actions.seen(known, actions.of_places(turn.tx, [each.id for each in places]))


def of_asker(turn: Turn) -> list[Action]:
    """List the actions that the asker owns or asked for, as far as the audience may see them."""
    return actions.seen(turn.known, actions.concerning(turn.tx, turn.asker.id))


def in_order(found: Sequence[Action]) -> list[Action]:
    return sorted(found, key=lambda each: each.now.due or date.max)


def of_one_client(found: Sequence[Action]) -> list[Action]:
    """Keep the company's own, and those of the first client."""
    client = next((each.client for each in found if each.client), None)
    return [each for each in found if each.client in (None, client)]


def about(tx: Transaction, found: Sequence[Action], words: str) -> list[Action]:
    """Keep a person's actions where the words name an owner, or else those that share a word with them."""
    wanted = set(terms(words))
    held = {each.memo.id: len(wanted & set(terms(owner_of(tx, each)))) for each in found}
    if most := max(held.values(), default=0):
        return [
            each
            for each in found
            if held[each.memo.id] == most and (most > 1 or len(wanted) == 1 or _has(each, wanted))
        ]
    return [each for each in found if not wanted or _has(each, wanted)]


def untracked(standings: list[Standing], found: Sequence[Action]) -> list[Standing]:
    """Leave out the promises that an action has been made of, since the action knows what became of them."""
    titles = [set(terms(each.now.title)) for each in found]
    return [
        each
        for each in standings
        if each.record.kind != "commitment" or not any(title <= set(terms(each.record.quote)) for title in titles)
    ]


def is_late(action: Action, today: date) -> bool:
    return action.is_open and action.now.due is not None and action.now.due < today


def owner_of(tx: Transaction, action: Action) -> str:
    return tx.need(Person, action.now.owner).name if action.now.owner else ""


def line_for(tx: Transaction, action: Action) -> str:
    now = action.now
    when = say("due_on", weekday=weekday(now.due), day=day(now.due)) if now.due else say("no_date")
    state = when if action.is_open else say("is_done" if now.state == "done" else "is_dropped")
    return f"{now.title} ({', '.join(filter(None, [owner_of(tx, action), state]))})"


def _has(action: Action, wanted: set[str]) -> bool:
    return bool(wanted & set(terms(action.now.title)))
