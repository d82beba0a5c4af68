"""An asker's own jobs: listing them, and calling them off."""

import re
from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.records.jobs import Job
from journeyman.language.messages import day_and_time, english, say
from journeyman.language.terms import terms
from journeyman.mailbox.jobs import jobs
from journeyman.mailbox.jobs.job_reports import code_of, in_own_words
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

_ALL = re.compile(r"\b(?:all|everything|alle|alles|todos|todas|tous|toutes)\b", re.IGNORECASE)


class Status(Ability):
    """List the jobs that you have open for the asker."""

    phrase: ClassVar = "status"
    example: ClassVar = english("example_status")
    private: ClassVar = True
    in_every_role: ClassVar = True

    def do(self, turn: Turn) -> Said:
        return _listing(turn, say("jobs")) if _own(turn) else Said(text=say("no_jobs"))


class Cancel(Ability):
    """Call off one of the asker's jobs."""

    phrase: ClassVar = r"cancel (?:job |number |#)?(?P<which>[0-9a-f]{4}|all|it|this|that)"
    example: ClassVar = english("example_cancel")
    effect: ClassVar = "acts"
    in_every_role: ClassVar = True

    which: str = Field(default="", max_length=300, description="Its code from the status, words of its title, or 'all'")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        # The kind of job is usual in such a request, and yet tells which one is meant.
        kinds = re.findall(r"(?i)reminder|digest|chase", sentence)
        return cls(
            which=" ".join(["all"] * bool(_ALL.search(sentence)) + [*kinds, topic_in(sentence, cls)]).strip()[:300]
        )

    def proposal(self) -> str:
        if self.which == "all":
            return say("propose_cancel_all")
        return say("propose_cancel_about", which=self.which) if self.which else say("propose_cancel")

    def do(self, turn: Turn) -> Said:
        if not _own(turn):
            return Said(text=say("nothing_to_cancel"))
        chosen = self._meant(turn)
        if not chosen and (near := self._nearest(turn)):
            text = say("shall_i", proposal=say("propose_cancel_about", which=_title(turn, near)))
            return Said(text=text, offer=Cancel(which=code_of(near)).call())
        if not chosen or (len(chosen) > 1 and not _ALL.match(self.which)):
            listing = _listing(turn, say("which_job"))
            return listing.model_copy(update={"outcome": "asked"})
        for job in chosen:
            jobs.end(turn.tx, job, "cancelled", turn.asker.id, turn.request.id)
        return Said(text="\n".join(say("cancelled", title=_title(turn, job)) for job in chosen))

    def _meant(self, turn: Turn) -> list[Job]:
        own, wanted = _own(turn), set(terms(_ALL.sub("", self.which)))
        if coded := [job for job in own if self.which.lower().endswith(code_of(job))]:
            return coded
        # The ability's name stands for the English word, which a title in another language lacks.
        fitting = [job for job in own if wanted <= set(terms(f"{job.title} {job.call.ability.replace('_', ' ')}"))]
        last = None if _ALL.match(self.which) else turn.last_word
        return [job for job in fitting if last and job.id == last.about] or fitting

    def _nearest(self, turn: Turn) -> Job | None:
        """Find the one job that has some of the words, where no other job has them."""
        held = [(job, set(terms(self.which)) & set(terms(job.title))) for job in _own(turn)]
        most = max(len(words) for _, words in held)
        nearest = [job for job, words in held if len(words) == most]
        return nearest[0] if most and len(nearest) == 1 else None


def _own(turn: Turn) -> list[Job]:
    return jobs.open_jobs(turn.tx, worker=turn.worker.id, asker=turn.asker.id)


def _title(turn: Turn, job: Job) -> str:
    """A thread keeps to one client, so a job for another goes without its words."""
    shown = job.client in (None, turn.audience.bound_to) and turn.may_hear(job.client) and in_own_words(job)
    return job.title if shown else say("title_hidden")


def _listing(turn: Turn, heading: str) -> Said:
    def when(job: Job) -> str:
        return say("due", day=day_and_time(job.due.astimezone(turn.zone))) if job.due else say("under_way")

    return Said(text=f"{heading}\n\n" + "\n".join(f"- {code_of(j)}: {_title(turn, j)}, {when(j)}" for j in _own(turn)))
