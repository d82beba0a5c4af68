"""The shape of history.yaml."""

from journeyman.graph.records.values import Value
from journeyman.ops.demo import company


class Spawn(Value):
    name: str
    purpose: str
    master: str
    backup: str
    places: list[str]
    days: int
    spend_limit: int
    call_limit: int


class ShareEvent(Value):
    by: str
    space: str
    client: str


class PauseEvent(Value):
    by: str
    worker: str
    reason: str


class Backing(Value):
    """The confirmations and approval of the record in `place` whose quote has the words `saying`."""

    place: str
    saying: str
    confirmed_by: list[str] = []
    approved_by: str | None = None


class MailEvent(Value):
    by: str
    to: str = "wren"
    cc: list[str] = []
    subject: str
    text: str
    answering: str = ""
    """Words in the mail that it replies to."""
    pasted_lines: int = 0
    """How long a scanner's log is pasted below the text."""


class QuestionEvent(MailEvent):
    answer: str
    """Words that a right reply has. The tests hold the replies to them."""
    good: bool | None = None
    comment: str = ""
    approved_by: str | None = None
    adding: str = ""
    """A paragraph that the approver adds to the draft."""


class AppRun(Value):
    """A session of someone's own AI app, in a project, a repository or nowhere."""

    by: str
    place: str | None = None
    remote: str | None = None
    notes: list[str]


class Day(Value):
    """One day of the history, whose parts happen in this order."""

    spawn: list[Spawn] = []
    share: list[ShareEvent] = []
    back: list[Backing] = []
    pause: list[PauseEvent] = []
    apps: list[AppRun] = []
    unanswered: list[MailEvent] = []
    ask: list[QuestionEvent] = []
    talk: list[QuestionEvent] = []
    """Each waits for the reply to the one before, which must have its `answer`."""


def days() -> dict[int, Day]:
    """Return the history's days by how many days ago they were, the earliest first."""
    return {ago: Day(**day) for ago, day in sorted(company.data("history.yaml").items(), reverse=True)}
