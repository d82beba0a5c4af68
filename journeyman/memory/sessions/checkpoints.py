"""Taking in an app's notes and facts. Posting the same thing twice changes nothing."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from journeyman.graph.ids import stable_id
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Origin, Source
from journeyman.graph.records.sessions import Memo, Run
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.graph.store import Transaction
from journeyman.memory.erasure import forgetting
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.queues.to_extract import AS_KEPT
from journeyman.memory.sessions import app_rules, briefing, kept_items, matching, runs
from journeyman.memory.sessions.kept_items import Placed
from journeyman.memory.sessions.matching import Sighting
from journeyman.memory.sessions.reach import AppReach
from journeyman.memory.sessions.routing import Route, Router
from journeyman.memory.sessions.splitting import LONGEST_ITEM, split
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.seeing import Audience
from journeyman.redacting import without_secrets

MOST_ITEMS = 300
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40_000)]
Statement = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_ITEM)]
_LOCATOR = re.compile(
    r"https?://\S{4}|\b(?=[a-f]*\d)[0-9a-f]{7,64}\b|\w\.[a-z]\w{0,7}\b|\w/\w|\w:\d+\b|\b[A-Z]{2,}-\d+"
)


class AppNote(Value):
    text: Text
    stretch: list[Name | Sighting] = Field(default=[], max_length=10, description="The spaces that the work was in")
    about_me: bool = Field(default=False, description="It is about the person, and for them alone")


class Checkpoint(Value):
    notes: list[AppNote] = Field(default=[], max_length=100)
    transcript: Annotated[str, StringConstraints(max_length=2_000_000)] | None = None


class Fact(Value):
    text: Statement
    evidence: list[Sentence] = Field(default=[], max_length=20, description="Item IDs, URLs, files or commits")
    stretch: list[Name] = Field(default=[], max_length=10)


class Kept(Value):
    outcome: Literal["kept"] = "kept"
    items: list[Placed]
    transcript_kept: bool = False
    memory: list[str] = Field(description="Of the space that the run is in")
    manifest_changes: list[str]


def remember(tx: Transaction, caller: Caller, id: str, text: str, about_me: bool) -> Kept:
    reach = AppReach(tx, caller)
    space = runs.current(reach, runs.own(reach, id))
    return post(
        tx, caller, id, Checkpoint(notes=[AppNote(text=text, stretch=[space.id] if space else [], about_me=about_me)])
    )


def post(tx: Transaction, caller: Caller, id: str, checkpoint: Checkpoint) -> Kept:
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    texts, pieces = [], []
    for note in checkpoint.notes:  # counted as they are split, since the org's other writes wait for this one
        texts.append(without_secrets(note.text))
        pieces.append(split(texts[-1], reach.person.name))
        if sum(map(len, pieces)) > MOST_ITEMS:
            raise Refused("too-many-items", f"These notes hold over {MOST_ITEMS} items.", "Post them a few at a time.")
    tags = [tagged(reach, run, note.stretch) for note in checkpoint.notes]
    run = runs.meet(reach, run, (client for each in tags for space in each for client in reach.facts(space).clients))
    router, kept = Router(reach, run), []
    for note, text, parts, spaces in zip(checkpoint.notes, texts, pieces, tags, strict=True):
        copy = _copy(reach, run, "Notes", text)
        for part in parts if copy else ():
            route = (
                router.to_own_memory(part.text) if note.about_me or part.personal else router.route(part.text, spaces)
            )
            kept.append(kept_items.keep(reach, run, "memory", part.text, route, copy=copy))
    wanted = checkpoint.transcript if app_rules.of(tx).transcripts else None
    transcript = _copy(reach, run, "Transcript", without_secrets(wanted)) if wanted else None
    return _told(reach, run, kept).model_copy(update={"transcript_kept": transcript is not None})


def record_fact(tx: Transaction, caller: Caller, id: str, fact: Fact) -> Kept:
    reach = AppReach(tx, caller)
    run, known = runs.working(reach, id), Knowledge.of(tx, Audience((reach.reader,)))
    if not fact.evidence:
        remedy = "Give an item's ID, a URL, a file or a commit. Without any, use `remember`."
        raise Refused("needs-evidence", "A fact must link to evidence.", remedy)
    cited = {each: _sources_of(tx, known, each) for each in map(without_secrets, fact.evidence)}
    behind = sorted({id for ids in cited.values() for id in ids})
    run = runs.bind(reach, run, known.clients(behind))
    outside = [each for each, ids in cited.items() if not ids]
    text = without_secrets(fact.text) + f" (Evidence: {'; '.join(outside)})" * bool(outside)
    route = Router(reach, run).route(text, tagged(reach, run, fact.stretch, here=True))
    memo = kept_items.keep(reach, run, "fact", text, route, rests_on=behind)
    return _told(reach, run, [memo and tx.put(memo.but(evidence=memo.evidence or tuple(cited)))])


def tagged(reach: AppReach, run: Run, stretch: Sequence[str | Sighting], *, here: bool = False) -> list[Space]:
    """Return the spaces that a note is tagged with. An untagged one gets none if its run has been in several."""
    if not stretch:
        space = runs.current(reach, run)
        return [space] if space and (here or not run.roamed) else []
    found = [matching.space_for(reach, tag) if isinstance(tag, Sighting) else reach.space(tag) for tag in stretch]
    return [matching.successor(reach, space) for space in found if space]


def _sources_of(tx: Transaction, known: Knowledge, evidence: str) -> list[str]:
    """Return the sources behind a fact's evidence, or none for evidence outside memory, which can't be checked."""
    if not re.fullmatch(r"(?:src|rc)_\w+", evidence):
        if _LOCATOR.search(evidence):
            return []
        remedy = "Give an item's ID, a URL, a file or a commit."
        raise Refused("needs-evidence", f"{evidence[:80]!r} doesn't point to anything.", remedy)
    record = tx.get(Record, evidence)
    if not known.sees(ids := record.basis if record else [evidence]):
        raise Refused("unknown-item", f"You know of no item {evidence}.", "Use an ID from `recall`.")
    return [id for source, _ in known.sources(ids).values() for id in (source.id, *source.rests_on)]


def _copy(reach: AppReach, run: Run, subject: str, text: str) -> str | None:
    """Keep a posted text as its person's own unsearchable source. Return its ID, or None if it was erased."""
    id = stable_id("src", run.id, subject, text)
    if forgetting.is_barred(reach.tx, id):
        return None
    if not reach.tx.get(Source, id):
        route = Route([reach.own("journal")], run.clients)
        copy = kept_items.source_for(reach, id, text, route, Origin(app=run.app, run=run.id))
        reach.tx.put(copy.but(subject=subject, text=text, noted_by=AS_KEPT))
    return id


def _told(reach: AppReach, run: Run, kept: Sequence[Memo | None]) -> Kept:
    items = [kept_items.view(reach, memo) for memo in {memo.id: memo for memo in kept if memo}.values()]
    return Kept(
        items=items, memory=briefing.memory_here(reach, run), manifest_changes=briefing.manifest_news(reach, run)
    )
