"""Keeps the mails that a message quotes as sources of their own, unless the space has them already.

A quoted mail has its carrier's thread, parties and limits, so it has the same audience and wall. Its author and date
are a claim: it is stored under no person, and is never later than its carrier.
"""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache

from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Claim, Quoted, Source
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Condition, OneOf, Transaction
from journeyman.language import locale_files
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.quoted_history import QuotedMail, mails_in
from journeyman.memory.erasure import erased_names, erased_words, forgetting
from journeyman.memory.pipeline.identities import claimed_author
from journeyman.memory.pipeline.loose_replies import topic_in
from journeyman.memory.pipeline.quoted_copies import Copies
from journeyman.memory.queues import to_index
from journeyman.org.people import directory

NEAREST = 100


def keep(tx: Transaction, sources: Sequence[Source]) -> None:
    """Store what these mails quote, and discard stored quotes of which they are the originals. Safe to repeat."""
    mails = sorted((each for each in sources if each.is_mail and not each.quoted), key=lambda each: each.time)
    copies = Copies(tx)
    for quoted in _near(tx, mails, is_quoted=True):
        beside = (each for each in mails if each.thread == quoted.thread or (each.topic and each.topic == quoted.topic))
        if any(copies.holds(each, quoted) for each in beside):
            forgetting.discard(tx, quoted)
    for carrier in mails:
        found = enumerate(mails_in(carrier.body, carrier.written), 1)
        wanted = [each for n, mail in found if _is_wanted(tx, each := _source(carrier, n, mail), mail)]
        if wanted:
            _keep_unknown(tx, copies, carrier, wanted)


def _keep_unknown(tx: Transaction, copies: Copies, carrier: Source, wanted: list[Source]) -> None:
    sides = {"-time": Between(until=carrier.time), "time": Between(after=carrier.time)}
    near = [each for order, time in sides.items() for each in _near(tx, [carrier, *wanted], order, NEAREST, time=time)]
    space = tx.need(Space, carrier.space)
    requests = tx.find(Request, conversation=space.key) if space.kind == "thread" else []
    for source in wanted:
        # What was written to a worker is kept as a request. Of an erased one, nothing is left to know a quote by.
        if any(each.erased or copies.is_in(each.text, source) for each in requests):
            continue
        if any(copies.holds(each, source) for each in near) or copies.have_all(near, source):
            continue
        for part in [each for each in near if each.quoted and copies.completes(source, each)]:
            forgetting.discard(tx, part)
            near.remove(part)
        near.append(tx.put(source))
        to_index.queue(tx, [source])


def _near(
    tx: Transaction, sources: Sequence[Source], order: str = "id", limit: int | None = None, **where: Condition
) -> list[Source]:
    """Find the sources that share a thread or a topic with any of these."""
    shared = {"thread": {each.thread for each in sources}, "topic": {each.topic for each in sources if each.topic}}
    found = (
        each
        for name, values in shared.items()
        if values
        for each in tx.find(Source, order=order, limit=limit, **where, **{name: OneOf(values)})
    )
    return list({each.id: each for each in found}.values())


def _source(carrier: Source, number: int, mail: QuotedMail) -> Source:
    author, latest = claimed_author(mail.sender), carrier.time - timedelta(seconds=number)
    subject = mail.subject or carrier.subject
    return Source(
        id=stable_id("src", carrier.id, "quoted", number),
        address=carrier.address.model_copy(update={"made_by": carrier.author}),
        space=carrier.space,
        thread=carrier.thread,
        ref=f"{carrier.ref}#quoted-{number}",
        author=author,
        author_name=f"{mail.sender.name or mail.sender.email or 'Someone'} (quoted)",
        claim=Claim(email=mail.sender.email, name=mail.sender.name, by=carrier.author),
        quoted=Quoted(carried=carrier.time, number=number, time=mail.time),
        parties=carrier.parties,
        circles=carrier.circles,
        time=min(mail.time or latest, latest),
        dated=mail.time is not None,
        subject=subject,
        topic=topic_in(carrier.space, subject),
        body=mail.body,
        is_mail=True,
        digest=stable_id("dg", carrier.space, author, mail.body.split()),
        attached_to=carrier.id,
    )


def _is_wanted(tx: Transaction, source: Source, mail: QuotedMail) -> bool:
    """Leave out what is stored or was erased, and what a worker wrote, which is never a source."""
    email, name = mail.sender
    erased = [source.id, forgetting.digest_of(email), *(() if email else erased_names.digests([name]))]
    if tx.get(Source, source.id) or forgetting.is_barred(tx, *erased):
        return False
    if isinstance(directory.holder_of(tx, email), Worker) or email == tx.need(Org, ORG).system_address:
        return False
    if not email and _is_a_workers(tx, name):
        return False
    text = " ".join(mail.body.split())
    has_words = any(map(str.isalnum, clean(mail.body, mail.sender).text.replace(erased_words.CUT, "")))
    return has_words and not any(label in text for label in _ai_labels())


@cache
def _ai_labels() -> list[str]:
    return [locale_files.load(language, "messages")["ai_label"] for language in locale_files.languages()]


def _is_a_workers(tx: Transaction, shown: str) -> bool:
    """Tell whether a sender's name is a worker's, alone or before a bracket. A worker's own name has none."""
    name = shown.partition(" (")[0]
    return any(each.name == name for each in tx.find(Worker, key=name_key(name)))
