"""Tells what a colleague says about a handed-over thread: that they take it, close it, pass it on or hand it back."""

from pathlib import Path

from journeyman.graph.records.hand_overs import HandOverAct
from journeyman.language.addressing import addresses
from journeyman.language.questions import addressed_part, said_in
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.abilities.handing_over import TendHandOver
from journeyman.work.messages import Brief
from journeyman.work.worker.recognising import CLEAR_MARGIN, LIKELY, LONGEST_SENTENCE, MOST_SENTENCES, SURE, Classifying
from journeyman.work.worker.slots import examples_with_slots, filling

ACTS = Path(__file__).parent / "examples" / "hand_overs"
BY_WEIGHT: tuple[HandOverAct, ...] = ("hand-back", "pass-on", "close", "take")
"""Where a message says several, as "Sorted. Back to you." does, the first of these counts."""


def is_for_the_worker(brief: Brief) -> bool:
    """With an outsider on it, a message is for them, unless it speaks to the worker by name."""
    return not brief.outsider_reads or addresses(brief.text, brief.worker_name, "")


async def meant(models: Classifying, credential: ActorCredential, brief: Brief) -> tuple[TendHandOver, bool] | None:
    """Return what the message asks for, and whether that is sure. None leaves it to be read as any other."""
    text = addressed_part(brief.text, brief.worker_name) if brief.others_read else brief.text
    said = [each[:LONGEST_SENTENCE] for each in said_in(text, brief.worker_name, brief.asker_name)[:MOST_SENTENCES]]
    if not said:
        return None
    rows = await retry_until_available(lambda: models.classify(credential.bearer, examples_with_slots(ACTS), said))
    found = {}
    for sentence, row in zip(said, rows, strict=True):
        (top, label), (second, _) = sorted(((score, label) for label, score in row.items()), reverse=True)[:2]
        if top >= LIKELY:
            is_sure = top >= SURE and top - second >= CLEAR_MARGIN
            found[label, is_sure] = sentence
    for is_sure in (True, False):
        for act in (each for each in BY_WEIGHT if (each, is_sure) in found):
            to = filling(found[act, is_sure], ACTS, [act]) if act == "pass-on" else ""
            return TendHandOver(act=act, to=to), is_sure
    return None
