"""Telling by meaning which ability was wanted, in words that no phrase fits."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from journeyman.language import typos
from journeyman.language.terms import as_written
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.retry import retry_until_available
from journeyman.work.ability import Ability, every_ability
from journeyman.work.messages import Brief

LIKE, LIKE_WITH_A_CUE = 0.53, 0.33
"""How close in meaning a sentence must come to one of an ability's wordings."""
MOST_SENTENCES = 5
_LOOKALIKES = (
    "What did we decide about the supplier?",
    "Why did we decide against it?",
    "When is the deadline for the report?",
    "What is the new price?",
    "Thanks, your answer was very helpful",
    "Is the invoice still outstanding?",
    "Has the delivery date changed?",
    "Who is our contact person there?",
    "Who do I call about it?",
    "What is the procedure for this?",
    "What am I supposed to do?",
    "Can you help me find it?",
    "Send a mail to the customer and tell them",
    "Cancel the order",
    "Cancel my meeting",
    "Book a room for Friday at 9",
    "Remind me what the rate is",
    "What is on the schedule for Monday?",
    "Something has gone wrong with the order",
    "Did that ever get sorted?",
    "Any news on that?",
    "Do you have it for me?",
    "Can you send me the figures?",
    "Can you set that up?",
    "I was away last week",
    "I'm planning next month",
)
"""A sentence that is nearer to one of these is for no ability."""


class _Fit(NamedTuple):
    likeness: float
    kind: type[Ability]
    sentence: str


class Comparer(Protocol):
    async def likeness(self, worker: Bearer, texts: Sequence[str], wordings: Sequence[str]) -> list[list[float]]: ...


async def guess(models: Comparer, card: ActorCredential, brief: Brief, sentences: Sequence[str]) -> Ability | None:
    """Find the ability that one of these sentences comes closest to asking for."""
    wordings = {wording: kind for kind in every_ability().values() for wording in kind.wordings}
    mended = [typos.mended(each) for each in sentences[:MOST_SENTENCES]]
    general = [_of_any_team(brief, each) for each in mended]
    rows = await retry_until_available(lambda: models.likeness(card.bearer, general, [*wordings, *_LOOKALIKES]))
    fits = [
        _Fit(likeness, kind, sentence)
        for sentence, row in zip(mended, rows, strict=False)  # there are no rows without an embedder
        for likeness, kind in zip(row, wordings.values(), strict=False)
        if likeness > max(LIKE_WITH_A_CUE if kind.is_cued_by(sentence) else LIKE, *row[len(wordings) :])
    ]
    best = max(fits, key=lambda fit: fit.likeness, default=None)
    return best.kind.guessed(brief, best.sentence) if best else None


def _of_any_team(brief: Brief, sentence: str) -> str:
    """Replace the names of places, which would draw the meaning toward their trade."""
    for written in as_written(brief.places, sentence).values():
        sentence = sentence.replace(written, "the team")
    return sentence
