"""Which cards and syntheses are due to be drawn again."""

from collections.abc import Iterable

from journeyman import clock
from journeyman.graph.records.knowledge import Redraw
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Transaction
from journeyman.org.spaces import spaces
from journeyman.policy.authority import Caller


def id_for(subject: str) -> str:
    return f"rd_{subject}"


def after_change(tx: Transaction, space_id: str, author: str | None = None) -> None:
    space = tx.need(Space, space_id)
    if space.is_listed:  # a conversation, and what is a person's own, count toward no card
        soon(tx, [space.id, *spaces.linked_places(space), *tx.get_many(Person, [author or ""])])


def soon(tx: Transaction, subjects: Iterable[str]) -> None:
    now = clock.now()
    redraws = [tx.get(Redraw, id_for(id)) or Redraw(id=id_for(id), about=id, due=now) for id in set(subjects)]
    tx.put_many([each.but(due=now) for each in redraws if each.due > now or not each.version])


def relink(tx: Transaction, caller: Caller, name: str, place: str, *, linked: bool) -> spaces.SpaceView:
    """Change a space's links, and queue the pages of its old and new places to be drawn again."""
    after_change(tx, spaces.named(tx, caller, name).id)
    view = spaces.relink(tx, caller, name, place, linked=linked)
    after_change(tx, view.id)
    return view
