"""A worker's own memory, for a chat model to use."""

from typing import ClassVar

from pydantic import Field

from journeyman.graph.records.memory import Lesson
from journeyman.language.messages import say
from journeyman.memory.knowledge import lessons
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn

MOST_RECALLED = 12


class RecallLessons(Ability):
    """Recall what you have learned about doing your job."""

    def do(self, turn: Turn) -> Said:
        known = Knowledge.of(turn.tx, turn.kept_to(turn.audience.bound_to))
        own = sorted(turn.tx.find(Lesson, keeper=turn.worker.id), key=lambda each: each.address.time, reverse=True)
        shown = [each for each in own if known.sees(each.address.origin.sources)][:MOST_RECALLED]
        text = "\n".join(f"- {each.text}" for each in shown) or say("no_lessons")
        return Said(text=text, basis=tuple(id for each in shown for id in each.address.origin.sources))


class KeepLesson(Ability):
    """Keep something that the sources you have just read taught you about doing your job."""

    effect: ClassVar = "acts"

    text: str = Field(min_length=1, max_length=500)

    def proposal(self) -> str:
        return say("propose_lesson", text=self.text)

    def do(self, turn: Turn) -> Said:
        request = turn.request
        if request.tool_places:  # a lesson is seen by whoever sees its sources, and a tool's result is none
            raise Refused("tool-places", say("no_lesson_from_tool"), say("remember_instead"))
        lessons.learn(
            turn.tx, Caller("worker", turn.worker.id, ""), self.text, request.read, request.id, request.carries
        )
        return Said(text=say("lesson_kept"))
