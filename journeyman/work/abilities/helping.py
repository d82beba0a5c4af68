"""Saying what a worker can do."""

from typing import ClassVar

from journeyman.work.ability import Ability, Said, every_ability
from journeyman.work.turn import Turn


class Help(Ability):
    """List what you can be asked to do."""

    phrase: ClassVar = "help"
    open_to: ClassVar = "anyone"

    def do(self, turn: Turn) -> Said:
        usable = [each for each in every_ability().values() if each.open_to == "anyone" or turn.request.may_instruct]
        usable.sort(key=lambda each: (each.effect != "looks", -len(each.example)))
        examples = "\n".join(f"- {each.example}" for each in usable if each.example)
        return Said(
            text=f"Ask me a question, and I'll answer with my sources. Or write, for example:\n\n{examples}",
            outcome="done",
        )
