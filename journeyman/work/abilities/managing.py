"""An asker's own jobs: listing them, and calling them off."""

import re
from typing import ClassVar

from pydantic import Field

from journeyman import clock
from journeyman.graph.records.jobs import Job
from journeyman.language.terms import terms
from journeyman.mailbox.jobs import jobs
from journeyman.mailbox.jobs.job_reports import code_of, in_own_words
from journeyman.work.abilities.projects import DIGEST
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

_KINDS = r"(?:job|task|reminder|digest|chase|question)s?"
_FILLER = terms("job jobs task send sending weekly one")


class Status(Ability):
    """List the jobs that you have open for the asker."""

    phrase: ClassVar = (
        rf"(?:what(?:'s| is) (?:the |your )?)?status(?: update)?|(?:list|show)(?: me)?(?: my| your| all)* {_KINDS}"
        rf"|what are you (?:doing|working on)|what {_KINDS} (?:do (?:i|you) have|have (?:i|you)(?: got)?)"
        rf"(?: open| set)?|my {_KINDS}"
        rf"|(?:do i have|have i got|are there) any (?:open |pending )?reminders(?: set| open| coming up)?"
        r"|what(?:'s| is| have i(?: got)?| do i have)(?: \w+){1,2} with you"
        r"|what (?:have|did) i ask(?:ed)? you (?:to do|for)|what are you (?:\w+ing) (?:for )?me(?: (?:of|about))?"
    )
    wordings: ClassVar = (
        "Which reminders have I asked you for?",
        "What do you have scheduled for me?",
        "Which jobs are you running for me?",
        "Show me the tasks that I have given you",
        "What have I got set up with you?",
    )
    example: ClassVar = "Status"
    cue: ClassVar = r"reminders\b|my (?:jobs|digests)"
    private: ClassVar = True

    def do(self, turn: Turn) -> Said:
        return _listing(turn, "I have these jobs for you:") if _own(turn) else Said(text="I have no jobs open for you.")


class Cancel(Ability):
    """Call off one of the asker's jobs."""

    phrase: ClassVar = (
        r"(?:cancel|stop|call off|(?:delete|remove|drop|scrap|scratch|bin|ditch|kill|forget(?: about)?|turn off"
        r"|i (?:don'?t|no longer) (?:need|want))"
        r"(?= (?:all )?(?:my|the|that) (?:[\w-]+ ){0,3}(?:reminders?|digests?|chases?|one)\b)"
        r"|unsubscribe(?: me)?(?: from)?|never ?mind)(?: sending(?: me)?| "
        r"reminding me| chasing)?"
        rf"(?: (?P<which>it|that|this|all|everything|(?:job |number |#)?[0-9a-f]{{4}}|(?:the|that) [^,;]+ one"
        rf"|[^,;]*\b{_KINDS}\b[^,;]*?)(?: any ?more)?(?:(?:[,;]| -| because) .*)?)?"
    )
    cue: ClassVar = (
        rf"unsubscribe|stop (?:send|remind)|(?:turn|switch) off|don['’]?t need|"
        rf"(?:cancel|no (?:longer )?need|no more)\b[^.?!]{{0,80}}\b(?:{_KINDS}|remind)"
    )
    wordings: ClassVar = (
        "I don't need that reminder any more",
        "Turn off the weekly digest",
        "Stop sending me those updates",
        "Cancel all my reminders",
        "No more Monday summary for me",
        "Take me off the weekly round-up",
    )
    example: ClassVar = "Cancel the reminder"
    effect: ClassVar = "acts"

    which: str = Field(default="", max_length=300, description="Its code from the status, words of its title, or 'all'")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Ability:
        every = re.search(rf"\ball (?:of )?(?:my |the |your |those )?{_KINDS}|\beverything\b", sentence, re.IGNORECASE)
        return FindJob(words=re.sub(DIGEST, "digest", sentence, flags=re.IGNORECASE), every=bool(every))

    def proposal(self) -> str:
        return f"cancel {'all your jobs' if self.which == 'all' else self.which or 'that job'}"

    def do(self, turn: Turn) -> Said:
        if not _own(turn):
            return Said(text="I have no jobs open for you, so there is nothing to cancel.")
        chosen, every = self._meant(turn), re.match(r"all\b|everything", self.which, re.IGNORECASE)
        if not chosen or (len(chosen) > 1 and not every):
            return _listing(turn, "I can't tell which you mean. Write “cancel” and its code:")
        for job in chosen:
            jobs.end(turn.tx, job, "cancelled", turn.asker.id, turn.request.id)
        return Said(text="\n".join(f"Cancelled: {_title(turn, job)}." for job in chosen))

    def _meant(self, turn: Turn) -> list[Job]:
        own, wanted = _own(turn), set(terms(self.which.lower().replace("everything", ""))) - set(_FILLER)
        if coded := [job for job in own if self.which.lower().endswith(code_of(job))]:
            return coded
        fitting = [job for job in own if wanted <= set(terms(job.title))]
        if self.which.lower().startswith(("all", "everything")):
            return fitting
        last = turn.last_word
        return [job for job in fitting if last and job.id == last.about] or fitting


class FindJob(Ability):
    """Offer to cancel the job whose title fits some words best. If none stands out, list the jobs with their codes."""

    private: ClassVar = True
    is_tool: ClassVar = False

    words: str
    every: bool

    def do(self, turn: Turn) -> Said:
        own, wanted = _own(turn), set(terms(self.words))
        if own and self.every:
            return Cancel(which="all").offered()
        fits = {job.id: len(wanted & set(terms(_title(turn, job)))) for job in own}
        best = [job for job in own if fits[job.id] == max(fits.values()) > 0]
        if len(best) != 1:
            return Status().do(turn)
        return Cancel(which=f"“{_title(turn, best[0])[:200]}”, job {code_of(best[0])}").offered()


def _own(turn: Turn) -> list[Job]:
    return jobs.open_jobs(turn.tx, worker=turn.worker.id, asker=turn.asker.id)


def _title(turn: Turn, job: Job) -> str:
    """A thread keeps to one client, so a job for another goes without its words."""
    shown = job.client in (None, turn.audience.bound_to) and turn.may_hear(job.client) and in_own_words(job)
    return job.title if shown else "A job from another thread"


def _listing(turn: Turn, heading: str) -> Said:
    def when(job: Job) -> str:
        return f"due {clock.day_and_time(job.due.astimezone(turn.zone))}" if job.due else "under way"

    return Said(text=f"{heading}\n\n" + "\n".join(f"- {code_of(j)}: {_title(turn, j)}, {when(j)}" for j in _own(turn)))
