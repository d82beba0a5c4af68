"""A worker's own memory, for a chat model to use."""

from typing import ClassVar

from pydantic import Field

from journeyman.language.messages import say
from journeyman.memory.knowledge import lessons
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn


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
