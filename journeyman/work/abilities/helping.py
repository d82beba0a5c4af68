"""Saying what a worker can do."""

from typing import ClassVar

from journeyman.language.messages import say, translated
from journeyman.org.roles import roles
from journeyman.work.ability import Ability, Said, abilities_of, every_ability
from journeyman.work.turn import Turn


class Help(Ability):
    """List what you can be asked to do."""

    phrase: ClassVar = "help"
    open_to: ClassVar = "anyone"
    in_every_role: ClassVar = True

    def do(self, turn: Turn) -> Said:
        usable = [each for each in every_ability().values() if each.open_to == "anyone" or turn.request.may_instruct]
        if own := abilities_of(roles.of(turn.tx, turn.worker)):
            usable = [each for each in usable if each.name() in own]
        usable.sort(key=lambda each: (each.effect != "looks", -len(each.example)))
        examples = "\n".join(f"- {translated(each.example)}" for each in usable if each.example)
        return Said(
            text=say("help", examples=examples),
            outcome="done",
        )
