"""Keeps the mail just ahead of the replies, so that a fault strikes among the mails that it was planned for."""

from tests.chaos import company
from tests.chaos.stage import wait_for


class Pace:
    def __init__(self, stage, messages):
        self.stage, self.most_waiting = stage, min(max(messages // 20, 12), 24)

    def post(self, questions):
        for question in questions:
            wait_for("replies to make room for more mail", lambda: self._waiting() < self.most_waiting)
            self.stage.post(question)

    def _waiting(self):
        """Without those that get no reply, and those that the spend limit may be holding."""
        outcome, answered = self.stage.outcome, self.stage.mail.answered
        held = None if self.stage.limit_is_raised else company.THRIFTY
        return sum(each.is_verified and each.worker != held and each.id not in answered for each in outcome.questions)
