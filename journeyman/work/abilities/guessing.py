"""Telling by meaning which ability was wanted, in words that no phrase fits."""

from typing import ClassVar, NamedTuple

from pydantic import Field

from journeyman.work import slips
from journeyman.work.ability import Ability, Said, every_ability
from journeyman.work.turn import Turn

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


class Guess(Ability):
    """Offer the ability that a message comes closest to asking for."""

    private: ClassVar = True
    is_tool: ClassVar = False

    sentences: tuple[str, ...] = Field(min_length=1, max_length=MOST_SENTENCES)

    def do(self, turn: Turn) -> Said | None:
        likeliest = self._likeliest(turn)
        if not (likeliest and (ability := likeliest.kind.guessed(turn, likeliest.sentence))):
            return None
        return Said(text=ability.shall_i() if ability.effect == "acts" else "", offer=ability.call())

    def _likeliest(self, turn: Turn) -> _Fit | None:
        wordings = {wording: kind for kind in every_ability().values() for wording in kind.wordings}
        mended = [slips.mended(each) for each in self.sentences]
        rows = turn.memory.likeness([_of_any_team(turn, each) for each in mended], [*wordings, *_LOOKALIKES])
        fits = [
            _Fit(likeness, kind, sentence)
            for sentence, row in zip(mended, rows, strict=False)  # there are no rows without an embedder
            for likeness, kind in zip(row, wordings.values(), strict=False)
            if likeness > max(LIKE_WITH_A_CUE if kind.is_cued_by(sentence) else LIKE, *row[len(wordings) :])
        ]
        return max(fits, key=lambda fit: fit.likeness, default=None)


def _of_any_team(turn: Turn, sentence: str) -> str:
    """A place's name would draw the meaning toward its trade."""
    for _, written in turn.places_in(sentence):
        sentence = sentence.replace(written, "the team")
    return sentence
