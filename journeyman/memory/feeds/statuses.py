"""An issue's or pull request's status: a source that can be cited, and a record that needs no extractor."""

from journeyman.clock import day
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.memory.feeds.changes import ItemStatus
from journeyman.memory.queues import to_redraw
from journeyman.memory.queues.to_extract import AS_KEPT


def letter_for(about: Letter, status: ItemStatus) -> Letter:
    details = [f"assigned to {status.owner}"] * bool(status.owner) + ([f"due {day(status.due)}"] if status.due else [])
    words = ", ".join([f"{about.subject.rstrip('.')}: the status is {status.state}", *details]) + "."
    fields = {"ref": f"{about.ref}#status", "body": words, "time": status.changed, "enclosures": (), "from_bot": False}
    return about.model_copy(update=fields)


def record(tx: Transaction, source: Source, status: ItemStatus) -> None:
    source, id = tx.put(source.but(noted_by=AS_KEPT, time=status.changed)), f"rc_{source.id}"
    tx.delete([id])
    shared = source.model_dump(include={"address", "thread", "space", "author", "author_name", "time", "subject"})
    tx.put(
        Record(
            **shared,
            id=id,
            kind="status",
            source=source.id,
            basis=(source.id,),
            by_colleague=True,
            about=source.subject,
            statement=source.body,
            quote=source.body,
            span=(0, len(source.body)),
            lines=(1, 1),
            owner=status.owner,
            due=status.due,
            closed=status.closed,
            extractor=AS_KEPT,
        )
    )
    tx.link([Link(id, DERIVED_FROM, source.id)])
    to_redraw.after_change(tx, source.space)
