"""Saying what a worker can do."""

from typing import ClassVar

from journeyman.work.ability import Ability, Said, every_ability
from journeyman.work.turn import Turn


class Help(Ability):
    """List what you can be asked to do."""

    phrase: ClassVar = (
        r"(?:i need (?:some )?)?help(?: me)?|(?:who|what) are you(?: for| good (?:at|for)| capable of)?"
        r"|(?:tell me )?(?:what|how)(?: else| (?:\w+ of )?(?:things?|stuff|tasks|jobs|questions))?"
        r" (?:(?:can|do|could) you|you can|are you able to)(?: \w+ly)? (?:do|help(?: me)?(?: with)?|handle|answer)"
        r"|what(?: else| (?:\w+ of )?(?:things?|stuff|questions))? can i ask(?: you)?(?: to do| for| about)?"
        r"|how (?:do|can) (?:i use you|you work)"
    )
    wordings: ClassVar = (
        "What kinds of things can you help me with?",
        "Describe what you can help with",
        "What can I use you for?",
        "How does this work, and what are you able to do?",
        "Tell me about yourself and your abilities",
        "I'm new to you, so what should I ask you for?",
        "What tasks can I hand over to you?",
        "What kind of work can you take on for me?",
    )
    open_to: ClassVar = "anyone"

    def do(self, turn: Turn) -> Said:
        usable = [each for each in every_ability().values() if each.open_to == "anyone" or turn.request.may_instruct]
        usable.sort(key=lambda each: (each.effect != "looks", -len(each.example)))
        examples = "\n".join(f"- {each.example}" for each in usable if each.example)
        return Said(text=f"Ask me a question, and I'll answer with my sources. Or write, for example:\n\n{examples}")
