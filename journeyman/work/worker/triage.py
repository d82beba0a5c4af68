"""Tells whether an outsider's message needs a person at once: it is urgent, a complaint, or about cancelling."""

from pathlib import Path
from typing import NamedTuple

from journeyman.graph.records.roles import PRESSING, Matter
from journeyman.inference.examples import examples_in
from journeyman.language.questions import own_subject, said_in
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.messages import Brief
from journeyman.work.worker.recognising import LONGEST_SENTENCE, MOST_SENTENCES, SURE, Classifying

TONES = Path(__file__).parent / "examples" / "tones"
CALM, THANKS = "calm", "thanks"

LIKELY = 0.4
"""The score at which a matter counts. A missed one costs more than a needless call, so it need not be the best."""
CLEAR_SUBJECT = 0.55
"""A subject's few words say less than a sentence does."""


class Judged(NamedTuple):
    matter: Matter | None
    only_thanks: bool


async def judge(models: Classifying, credential: ActorCredential, brief: Brief) -> Judged:
    """Judge each sentence, the whole, and the subject of a new thread. The most pressing matter counts."""
    said = said_in(brief.text, brief.worker_name, brief.asker_name)[:MOST_SENTENCES]
    subject = "" if brief.handed_over else own_subject(brief.subject).strip()
    # Sentences that are mild one by one may not be so together.
    beside = [*[" ".join(said)] * (len(said) > 1), *[subject] * bool(subject)]
    texts = [each[:LONGEST_SENTENCE] for each in (*said, *beside)]
    rows = []
    if texts:
        rows = await retry_until_available(lambda: models.classify(credential.bearer, examples_in(TONES), texts))
    least = [LIKELY] * (len(texts) - bool(subject)) + [CLEAR_SUBJECT] * bool(subject)
    found = {
        best
        for row, needed in zip(rows, least, strict=True)
        if sum(max(row[each], 0) for each in PRESSING) > max(row[CALM], row[THANKS])
        if row[best := max(PRESSING, key=row.__getitem__)] >= needed
    }
    only_thanks = bool(brief.text.strip()) and all(row[THANKS] >= SURE for row in rows[: len(said)])
    return Judged(next((each for each in PRESSING if each in found), None), only_thanks)
