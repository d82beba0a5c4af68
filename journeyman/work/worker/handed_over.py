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
MOST_CLAUSES = 4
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
    clauses = {each: each.split(", ")[:MOST_CLAUSES] for each in said}
    texts = list(dict.fromkeys(text for each in said for text in (each, *clauses[each])))
    rows = await retry_until_available(lambda: models.classify(credential.bearer, examples_with_slots(ACTS), texts))
    best, found = {text: _best(row) for text, row in zip(texts, rows, strict=True)}, {}
    for sentence in said:
        label, is_sure = best[sentence]
        # What else a sentence says may blur it. A clause can confirm the whole, and never overrule it.
        found[label, is_sure or any(best[each] == (label, True) for each in clauses[sentence])] = sentence
    for is_sure in (True, False):
        for act in (each for each in BY_WEIGHT if (each, is_sure) in found):
            to = filling(found[act, is_sure], ACTS, [act]) if act == "pass-on" else ""
            return TendHandOver(act=act, to=to), is_sure
    return None


def _best(scores: dict[str, float]) -> tuple[str | None, bool]:
    (top, label), (second, _) = sorted(((score, label) for label, score in scores.items()), reverse=True)[:2]
    return label if top >= LIKELY else None, top >= SURE and top - second >= CLEAR_MARGIN
